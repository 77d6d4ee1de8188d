"""Carries form fields over to copied pages.

PDFium copies a page's widgets, but neither the catalog's list of fields, without which readers
do not draw them, nor the parent fields that may hold their values. It has no call that writes
either, so strings reserve the room, and are overwritten once the copy is saved.
"""

from __future__ import annotations

import ctypes
import re
from contextlib import closing

from pypdfium2 import PdfDocument, raw

from .annotations import annotation_at, form_field
from .opening import Pdf

Fields = dict[int, tuple[str, str]]
"""One page's names and values, by the index of the annotation."""

_RESERVED = "filecontent-reserved"
_BYTES_PER_FIELD = len("1234567890 0 R ")


def on_page(pdf: Pdf, index: int) -> Fields:
    """Loading the page also gives its fields an appearance."""
    if not pdf.has_fields:
        return {}
    fields = {}
    with pdf.page(index) as page:
        for at in range(raw.FPDFPage_GetAnnotCount(page)):
            with annotation_at(page, at) as annotation:
                if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_WIDGET:
                    fields[at] = form_field(pdf, annotation) or ("", "")
    return fields


def reserve(copy: PdfDocument, pages: list[Fields]) -> None:
    room = _BYTES_PER_FIELD * sum(map(len, pages))
    raw.FPDFCatalog_SetLanguage(copy, _wide(_RESERVED + "-" * room))
    for index, fields in enumerate(pages):
        with closing(copy[index]) as page:
            for at, (name, value) in fields.items():
                with annotation_at(page, at) as widget:
                    entries = {"Parent": _RESERVED}
                    if raw.FPDFAnnot_HasKey(widget, b"Parent"):  # it becomes a text field
                        entries |= {"FT": _RESERVED, "T": f"{index}-{at}", "TU": name, "V": value}
                    for key, text in entries.items():
                        raw.FPDFAnnot_SetStringValue(widget, key.encode(), _wide(text))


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


def _wide(text: str) -> ctypes.Array[ctypes.c_ushort]:
    encoded = f"{text}\0".encode("utf-16-le")
    return (ctypes.c_ushort * (len(encoded) // 2)).from_buffer_copy(encoded)
