"""Opening PDFs, and the one lock around PDFium, which is not thread-safe.

Every native send of a PDF comes through here, so this module imports next to nothing.
"""

from __future__ import annotations

import ctypes
import os
from _thread import allocate_lock
from collections.abc import Iterator
from contextlib import contextmanager

from ... import limits
from ...blob import Blob
from ...errors import DamagedFileError, FileError, LimitError, LockedFileError
from .bindings import Handle, api

_WRONG_PASSWORD, _UNKNOWN_ENCRYPTION = 4, 5
_FORM_CALLBACKS = 64  # more than FPDF_FORMFILLINFO has; all stay null


class _FairLock:
    """A thread that asks again after each page cannot overtake one that is already waiting."""

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self._next_in_line, self._held = allocate_lock(), allocate_lock()

    def __enter__(self) -> None:
        with self._next_in_line:
            self._held.acquire()

    def __exit__(self, *_: object) -> None:
        self._held.release()


lock = _FairLock()
if hasattr(os, "register_at_fork"):
    # A child must inherit neither a held lock nor PDFium in the middle of a call.
    os.register_at_fork(
        before=lock.__enter__, after_in_parent=lock.__exit__, after_in_child=lock.renew
    )


def page_count(blob: Blob) -> int:
    return _facts(blob)[0]


def is_encrypted(blob: Blob) -> bool:
    """Whether a file that opens without a password still has an owner's restrictions."""
    return _facts(blob)[1]


def _facts(blob: Blob) -> tuple[int, bool]:
    def find() -> tuple[int, bool]:
        with Document(blob.payload.data) as document:
            return document.page_count, document.is_encrypted

    return blob.payload.remember("pdf facts", find)


class Document:
    """An open PDF, for a `with` block. It takes the lock itself, a page at a time."""

    def __init__(self, data: bytes, password: str = "") -> None:
        self.data = data  # PDFium reads these bytes in place for as long as it is open
        self.form: Handle | None = None
        if _is_cut_short(data):
            raise DamagedFileError("it is cut short or not really a PDF: its end is missing")
        secret = password.encode(errors="replace")
        with lock:
            # Does nothing when we, or an application's pypdfium2, have done it before.
            api.FPDF_InitLibrary()
            self.handle = api.FPDF_LoadMemDocument64(data, ctypes.c_size_t(len(data)), secret)
            if not self.handle:
                raise _refusal(api.FPDF_GetLastError(), bool(password))
            self.page_count: int = api.FPDF_GetPageCount(self.handle)
            self.is_encrypted: bool = api.FPDF_GetSecurityHandlerRevision(self.handle) != -1
            if not 0 < self.page_count <= limits.MAX_PAGES:
                api.FPDF_CloseDocument(self.handle)
                raise _page_count_refusal(self.page_count)

    def __enter__(self) -> Document:
        return self

    def __exit__(self, *_: object) -> None:
        with lock:
            if self.form:
                api.FPDFDOC_ExitFormFillEnvironment(self.form)
            api.FPDF_CloseDocument(self.handle)

    @contextmanager
    def page(self, index: int, *, to_draw: bool = False) -> Iterator[Handle]:
        """The page with its form fields, and the lock for as long as it is in use."""
        with lock:
            # Widgets are only drawn as part of a form, even in a file that has lost its form.
            if self.form is None and (to_draw or api.FPDF_GetFormType(self.handle)):
                self._form_info = (ctypes.c_void_p * _FORM_CALLBACKS)()
                ctypes.c_int.from_buffer(self._form_info).value = 2  # the structure's version
                self.form = api.FPDFDOC_InitFormFillEnvironment(self.handle, self._form_info)
            page = api.FPDF_LoadPage(self.handle, index)
            if not page:
                raise DamagedFileError(f"page {index + 1} of {self.page_count} is damaged")
            try:
                if self.form:
                    api.FORM_OnAfterLoadPage(page, self.form)
                yield page
            finally:
                if self.form:
                    api.FORM_OnBeforeClosePage(page, self.form)
                api.FPDF_ClosePage(page)


def _is_cut_short(data: bytes) -> bool:
    """PDFium would rebuild what is left of such a file, and say nothing of the rest."""
    if b"%%EOF" in data[-32:]:
        return False
    last_object = max(data.rfind(b"endobj"), data.rfind(b" 0 obj"), 0)
    return all(data.find(end, last_object) < 0 for end in (b"%%EOF", b"startxref", b"trailer"))


def _refusal(code: int, had_password: bool) -> FileError:
    if code == _WRONG_PASSWORD and had_password:
        return LockedFileError("the password is wrong")
    if code == _WRONG_PASSWORD:
        return LockedFileError(
            "it needs a password: use unlock(file, password), or FILECONTENT_PASSWORD"
        )
    if code == _UNKNOWN_ENCRYPTION:
        return LockedFileError("it is locked with a certificate or DRM: save an unprotected copy")
    return DamagedFileError("it is damaged or not really a PDF")


def _page_count_refusal(count: int) -> FileError:
    if count <= 0:
        return DamagedFileError("it is damaged: it has no pages")
    return LimitError(f"it has {count:,} pages; limits.MAX_PAGES is {limits.MAX_PAGES:,}")
