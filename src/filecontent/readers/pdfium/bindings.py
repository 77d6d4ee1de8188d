"""The C functions of the PDFium build that pypdfium2 ships, bound one by one as they are used.

pypdfium2's own bindings declare all of PDFium at import, which every process that sends a PDF
would pay for, and let the garbage collector close handles, which would escape the lock.
"""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any


class Handle(ctypes.c_void_p):
    """A pointer that ctypes leaves wrapped, so it can be passed back without declared types."""


# Every other function returns an int, or nothing.
_RESULTS = {
    Handle: "FPDF_LoadMemDocument64 FPDF_CreateNewDocument FPDF_LoadPage FPDFText_LoadPage "
    "FPDFPage_GetObject FPDFFormObj_GetObject FPDFPath_GetPathSegment FPDFPage_GetAnnot "
    "FPDFDOC_InitFormFillEnvironment FPDFAnnot_GetLink FPDFLink_GetAction FPDFBitmap_CreateEx "
    "FPDFAnnot_GetFileAttachment FPDFDoc_GetAttachment",
    ctypes.c_float: "FPDF_GetPageWidthF FPDF_GetPageHeightF",
    ctypes.c_double: "FPDFText_GetFontSize",
}
# These run long enough to give up the GIL. For the rest, winning it back from a busy thread
# would take thousands of times longer than the call.
_SLOW = (
    "FPDF_LoadMemDocument64 FPDF_CloseDocument FPDF_LoadPage FPDFText_LoadPage FPDF_FFLDraw "
    "FPDFDOC_InitFormFillEnvironment FORM_OnAfterLoadPage FPDF_RenderPageBitmap FPDF_SaveAsCopy "
    "FPDF_ImportPagesByIndex FPDFAttachment_GetFile FPDF_GetXFAPacketContent"
)


def _library_path() -> str:
    name = {"win32": "pdfium.dll", "darwin": "libpdfium.dylib"}.get(sys.platform, "libpdfium.so")
    spec = find_spec("pypdfium2_raw")
    if spec and spec.origin:
        bundled = os.path.join(os.path.dirname(spec.origin), name)
        if os.path.exists(bundled):
            return bundled
    # A distribution's pypdfium2 links to the system's PDFium, and only it knows where that is.
    from pypdfium2_raw import bindings

    return str(bindings._libs["pdfium"]._name)


class _Api:
    def __init__(self) -> None:
        path = _library_path()
        self._releasing, self._holding = ctypes.CDLL(path), ctypes.PyDLL(path)

    def __getattr__(self, name: str) -> Any:
        function = (self._releasing if name in _SLOW.split() else self._holding)[name]
        for result, functions in _RESULTS.items():
            if name in functions.split():
                function.restype = result
        setattr(self, name, function)
        return function


api = _Api()


def string_from(getter: Callable[..., int], *arguments: object, encoding: str = "utf-16-le") -> str:
    """The result of a function that tells its size when it is first called without a buffer."""
    size = getter(*arguments, None, ctypes.c_ulong(0))
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, buffer, ctypes.c_ulong(size))
    return buffer.raw.decode(encoding, errors="replace").rstrip("\0")
