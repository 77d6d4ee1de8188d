"""Taking the password off a PDF or an Office file."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from .. import workers
from ..data.blob import Blob
from ..data.media_types import OLE_SIGNATURE, detect, names
from ..data.payload import Payload
from ..errors import (
    DamagedFileError,
    InvalidTypeError,
    LockedFileError,
    MissingExtraError,
    UnsupportedFileError,
)
from ..messages.files import FileContent
from . import pdfs
from .blobs import blob_of, naming

_EXCEL = {names.XLS, names.XLSB, names.XLSM, names.XLSX, names.LOCKED_OFFICE}
# Not PPT, whose records msoffcrypto can garble and whose pictures it leaves encrypted.
OFFICE = {*_EXCEL, names.DOC, names.DOCX, names.PPTX, names.VSDX}
LOCKABLE = {*OFFICE, names.PDF}
"""The types that `unlock` takes."""


def unlock(file: FileContent, password: str) -> FileContent:
    """A copy of a PDF or of a Word, Excel or PPTX file that opens without a password."""
    blob = blob_of(file)
    with naming(blob.name):
        if blob.mime_type not in LOCKABLE:
            kind = blob.mime_type or "of an unknown type"
            raise UnsupportedFileError(
                f"can only unlock a PDF, Word, Excel or PPTX file, and this is {kind}"
            )
        if not isinstance(password, str):
            raise InvalidTypeError(f"password must be a str, not {type(password).__name__}")
        payload = blob.payload
        if blob.mime_type == names.PDF:
            payload = pdfs.without_password(blob, password)
        elif may_be_locked_office(blob):
            payload = Payload(workers.run(partial(_decrypted, blob, password)), was_locked=True)
    mime_type = detect(payload, file.filename, blob.mime_type)
    return FileContent.from_payload(payload, mime_type, file.filename, dict(file.extra))


def may_be_locked_office(blob: Blob) -> bool:
    """A password turns even the zipped formats into OLE files."""
    return blob.mime_type in OFFICE and blob.payload.head(len(OLE_SIGNATURE)) == OLE_SIGNATURE


def without_default_password(blob: Blob) -> Blob:
    """A locked Office file as Excel opens it unasked. It runs in a worker."""
    from ..readers.office.encryption import EXCEL_DEFAULT_PASSWORD

    try:
        with suppress(LockedFileError, DamagedFileError):  # or locked in a way that is unknown
            is_excel = blob.mime_type in _EXCEL
            data = _decrypted(blob, EXCEL_DEFAULT_PASSWORD) if is_excel else blob.payload.data
            if data != blob.payload.data:
                return Blob.of(Payload(data), blob.name)
    except MissingExtraError as error:
        raise LockedFileError(f"it may need a password, and {error.reason}") from None
    raise LockedFileError(
        "it needs a password: use unlock(file, password), or FILECONTENT_PASSWORD"
    )


def _decrypted(blob: Blob, password: str) -> bytes:
    from ..readers.office.encryption import decrypted

    return decrypted(blob.payload.data, password)
