"""New PDFs from old: some of the pages, or all of them without the encryption."""

from __future__ import annotations

import ctypes
import io
import re

from ...blob import Blob
from ...errors import DamagedFileError, InvalidInputError, InvalidTypeError, LockedFileError, shown
from ..pdfium import Document, is_encrypted, lock
from ..pdfium.bindings import Handle, api
from . import forms

_RANGE = re.compile(r"([0-9]{1,9})?\s*(?:([-–])\s*([0-9]{1,9})?)?")
_NO_INCREMENTAL, _REMOVE_SECURITY = 2, 4
_HEAD_BYTES = 1024**2  # the date follows the lists of fields and of pages
_WriteBlock = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_ulong)
_FILE_ID = re.compile(rb"/ID\s*\[[^\n]*\]")
_CREATION_DATE = re.compile(rb"/CreationDate\([^)]*\)(?=/Creator\(PDFium\))")


class _Writer(ctypes.Structure):
    _fields_ = (("version", ctypes.c_int), ("write_block", _WriteBlock))


def select_pages(blob: Blob, pages: str) -> bytes:
    """A PDF of these pages, such as "1-5,9" or "10-", in the order given."""
    with Document(blob.payload.data) as document:
        indices = _indices(pages, document.page_count)
        fields = [forms.on_page(document, index) for index in indices]
        with lock:
            selection = api.FPDF_CreateNewDocument()
            try:
                array = (ctypes.c_int * len(indices))(*indices)
                count = ctypes.c_ulong(len(indices))
                if not api.FPDF_ImportPagesByIndex(selection, document.handle, array, count, 0):
                    raise DamagedFileError("it is damaged: its pages cannot be copied")
                if not any(fields):
                    return _saved(selection, _NO_INCREMENTAL)
                forms.reserve(selection, fields)
                return forms.filled_in(_saved(selection, _NO_INCREMENTAL))
            finally:
                api.FPDF_CloseDocument(selection)


def unlock(blob: Blob, password: str) -> bytes:
    """The PDF without encryption. One that opens without a password needs none here."""
    if not isinstance(password, str):
        raise InvalidTypeError(f"password must be a str, not {type(password).__name__}")
    try:
        if not is_encrypted(blob):
            return blob.payload.data
        password = ""
    except LockedFileError:
        pass
    with Document(blob.payload.data, password) as document, lock:
        return _saved(document.handle, _REMOVE_SECURITY)


def _indices(pages: str, count: int) -> list[int]:
    if not isinstance(pages, str):
        raise InvalidTypeError(f'pages must be a str such as "1-5,9", not {type(pages).__name__}')
    indices: dict[int, None] = {}
    for item in map(str.strip, pages.split(",")):
        match = _RANGE.fullmatch(item)
        if not match or not (match[1] or match[3]):
            raise InvalidInputError(f'{shown(pages)} is no list of pages like "1-5,9" or "10-"')
        first = int(match[1] or 1)
        last = int(match[3] or count) if match[2] else first
        for number in (first, last):
            if not 1 <= number <= count:
                raise InvalidInputError(f"There is no page {number}: the PDF has pages 1-{count}")
        if first > last:
            raise InvalidInputError(f"The pages {shown(item)} run backwards")
        indices.update(dict.fromkeys(range(first - 1, last)))
    return list(indices)


def _saved(document: Handle, flags: int) -> bytes:
    output = io.BytesIO()

    def write_block(_writer: int, block: int, size: int) -> int:
        output.write(ctypes.string_at(block, size))
        return 1

    writer = _Writer(1, _WriteBlock(write_block))
    if not api.FPDF_SaveAsCopy(document, ctypes.byref(writer), ctypes.c_ulong(flags)):
        raise DamagedFileError("it is damaged: no copy of it can be written")
    # Providers cache by content, so the random ID and the time go. Spaces keep the offsets right.
    with output.getbuffer() as saved:
        tail = max(len(saved) - 1024, 0)
        for found in (_CREATION_DATE.search(saved, 0, _HEAD_BYTES), _FILE_ID.search(saved, tail)):
            if found:
                saved[found.start() : found.end()] = b" " * len(found[0])
    return output.getvalue()
