"""An open PDF. This and all that imports it loads PDFium, and so runs only in a worker."""

from __future__ import annotations

import ctypes
import io
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeAlias

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw

from ... import limits
from ...data.blob import Blob
from ...errors import DamagedFileError, FileError, LimitError, LockedFileError
from .facts import check_end

Handle: TypeAlias = Any
"""One of the pointers of `pypdfium2.raw`."""


class Pdf:
    """It is closed when nothing refers to it any more."""

    def __init__(self, data: bytes, password: str = "", *, to_draw: bool = False) -> None:
        check_end(data)
        # Given a file without pages, PdfDocument would report the error of an earlier file.
        handle = raw.FPDF_LoadMemDocument64(data, len(data), password.encode(errors="replace"))
        if not handle:
            raise _refusal(raw.FPDF_GetLastError(), bool(password))
        self.data = data
        self.document = PdfDocument(handle)
        self.page_count = len(self.document)
        self.is_encrypted: bool = raw.FPDF_GetSecurityHandlerRevision(handle) != -1
        self.has_fields: bool = self.document.get_formtype() != raw.FORMTYPE_NONE
        if not self.page_count:
            raise DamagedFileError("it is damaged: it has no pages")
        if self.page_count > limits.MAX_PAGES:
            most = limits.MAX_PAGES
            raise LimitError(
                f"it has {self.page_count:,} pages; limits.MAX_PAGES is {most:,}",
                limit="MAX_PAGES",
                needed=self.page_count,
                allowed=limits.MAX_PAGES,
            )
        # Widgets are only drawn as part of a form, and init_forms skips a file that lost its own.
        self.form: Handle = None
        settings = raw.FPDF_FORMFILLINFO(version=2)
        if to_draw or self.has_fields:
            self.form = raw.FPDFDOC_InitFormFillEnvironment(handle, settings)
        weakref.finalize(self, _close, self.document, self.form, (data, settings)).atexit = False

    @contextmanager
    def page(self, index: int) -> Iterator[PdfPage]:
        """The page with its form fields."""
        try:
            page = self.document[index]
        except PdfiumError:
            raise DamagedFileError(f"page {index + 1} of {self.page_count} is damaged") from None
        with closing(page):
            if self.form:
                raw.FORM_OnAfterLoadPage(page, self.form)
            try:
                yield page
            finally:
                if self.form:
                    raw.FORM_OnBeforeClosePage(page, self.form)


def opened(blob: Blob, *, to_draw: bool = False) -> Pdf:
    """The file, kept open for the jobs that follow."""
    payload = blob.payload
    key = ("open pdf", to_draw, limits.MAX_PAGES)
    pdf = payload.remember(key, lambda: Pdf(payload.data, to_draw=to_draw))
    # Loading a page adds its stray fields to the form, and no job may depend on those before it.
    return Pdf(pdf.data) if pdf.has_fields else pdf


def saved(document: PdfDocument, flags: int) -> io.BytesIO:
    output = io.BytesIO()
    try:
        document.save(output, flags=flags)
    except PdfiumError:
        raise DamagedFileError("it is damaged: no copy of it can be written") from None
    return output


def string_from(getter: Callable[..., int], *arguments: object, encoding: str = "utf-16-le") -> str:
    """The result of a function that tells its size when it is first called without a buffer."""
    size = getter(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return ctypes.string_at(buffer, size).decode(encoding, errors="replace").rstrip("\0")


def _close(document: PdfDocument, form: Handle, _read_in_place: object) -> None:
    if form:
        raw.FPDFDOC_ExitFormFillEnvironment(form)
    document.close()


def _refusal(code: int, had_password: bool) -> FileError:
    if code == raw.FPDF_ERR_PASSWORD and had_password:
        return LockedFileError("the password is wrong")
    if code == raw.FPDF_ERR_PASSWORD:
        return LockedFileError(
            "it needs a password: use unlock(file, password), or FILECONTENT_PASSWORD"
        )
    if code == raw.FPDF_ERR_SECURITY:
        return LockedFileError("it is locked with a certificate or DRM: save an unprotected copy")
    return DamagedFileError("it is damaged or not really a PDF")
