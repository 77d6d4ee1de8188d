"""Carries form fields over to copied pages.

PDFium copies a page's widgets, but neither the catalog's list of fields, without which readers
do not draw them, nor the parent fields that may hold their values. It has no call that writes
either, so strings reserve the room, and are overwritten once the copy is saved.
"""

from __future__ import annotations

import re

from ..pdfium import Document, lock
from ..pdfium.bindings import Handle, api
from .markup import WIDGET, annotation_at, form_field

Fields = dict[int, tuple[str, str]]
"""One page's names and values, by the index of the annotation."""

_RESERVED = "filecontent-reserved"
_BYTES_PER_FIELD = len("1234567890 0 R ")


def on_page(document: Document, index: int) -> Fields:
    """Takes the lock. Loading the page also gives its fields an appearance."""
    with lock:
        if not api.FPDF_GetFormType(document.handle):
            return {}
    fields = {}
    with document.page(index) as page:
        for at in range(api.FPDFPage_GetAnnotCount(page)):
            with annotation_at(page, at) as annotation:
                if api.FPDFAnnot_GetSubtype(annotation) == WIDGET:
                    fields[at] = form_field(document, annotation) or ("", "")
    return fields


def reserve(copy: Handle, pages: list[Fields]) -> None:
    """Needs the lock."""
    room = _BYTES_PER_FIELD * sum(map(len, pages))
    api.FPDFCatalog_SetLanguage(copy, _wide(_RESERVED + "-" * room))
    for index, fields in enumerate(pages):
        page = api.FPDF_LoadPage(copy, index)
        try:
            for at, (name, value) in fields.items():
                with annotation_at(page, at) as widget:
                    entries = {"Parent": _RESERVED}
                    if api.FPDFAnnot_HasKey(widget, b"Parent"):  # it becomes a text field
                        entries |= {"FT": _RESERVED, "T": f"{index}-{at}", "TU": name, "V": value}
                    for key, text in entries.items():
                        api.FPDFAnnot_SetStringValue(widget, key.encode(), _wide(text))
        finally:
            api.FPDF_ClosePage(page)


def filled_in(saved: bytes) -> bytes:
    """Every replacement is padded to its place, so that the file's offsets stay right."""
    parent, kind = (f"/{key}({_RESERVED})".encode() for key in ("Parent", "FT"))
    references = []
    for widget in re.finditer(re.escape(parent), saved):
        header_end = saved.rfind(b" 0 obj", 0, widget.start())
        references.append(saved[saved.rfind(b"\n", 0, header_end) + 1 : header_end] + b" 0 R")
    form = b"/AcroForm<</Fields[%s]>>" % b" ".join(references)
    language = rf"/Lang\({_RESERVED}-*\)".encode()
    saved = re.sub(language, lambda room: form.ljust(len(room[0])), saved, count=1)
    return saved.replace(parent, b" " * len(parent)).replace(kind, b"/FT/Tx".ljust(len(kind)))


def _wide(text: str) -> bytes:
    return f"{text}\0".encode("utf-16-le")
