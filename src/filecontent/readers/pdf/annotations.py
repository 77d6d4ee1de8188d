"""What a page holds outside its text layer: form values, comments, links and pinned files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pypdfium2 import PdfPage, raw

from ...document.model import Note, plain
from ..runs import remark
from .attachments import Attachments
from .directions import Paper
from .geometry import Box, around, union
from .opening import Handle, Pdf, string_from
from .text_layer import TextLayer

_DRAWINGS = {
    raw.FPDF_ANNOT_LINE,
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_CIRCLE,
    raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_POLYLINE,
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_INK,
}
_MARKUPS = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlighted",
    raw.FPDF_ANNOT_UNDERLINE: "Underlined",
    raw.FPDF_ANNOT_SQUIGGLY: "Underlined",
    raw.FPDF_ANNOT_STRIKEOUT: "Struck out",
}


def read_annotations(
    pdf: Pdf, page: PdfPage, paper: Paper, layer: TextLayer, attachments: Attachments
) -> tuple[list[Note], bool]:
    """What they say, and whether any of them is a drawing."""
    notes: list[tuple[Note, Box]] = []
    has_drawing = False
    link: tuple[int, str, list[str]] = (-2, "", [])  # the last one: its index, address and lines
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        with annotation_at(page, at) as annotation:
            kind, box = raw.FPDFAnnot_GetSubtype(annotation), annotation_box(annotation)
            if kind == raw.FPDF_ANNOT_WIDGET:
                if named_value := form_field(pdf, annotation):
                    notes.append((remark('Form field "{}": {}'.format(*named_value)), box))
            elif kind == raw.FPDF_ANNOT_LINK:
                if (address := _address(pdf, annotation)) and address not in layer.text:
                    lines = [_covered_text(annotation, layer)]
                    if link[:2] == (at - 1, address):  # a wrapped link has one for each line
                        lines = list(dict.fromkeys(link[2] + lines))
                        box = union([box, notes.pop()[1]])
                    link = (at, address, lines)
                    words = " ".join(filter(None, lines))
                    notes.append((remark(f'Link "{words}": {address}'), box))
            elif kind != raw.FPDF_ANNOT_POPUP:
                notes += ((note, box) for note in _readers_notes(annotation, kind, layer))
                has_drawing |= kind in _DRAWINGS
            if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
                attachments.add(raw.FPDFAnnot_GetFileAttachment(annotation))
    placed = (replace(note, place=paper.place(box)) for note, box in notes)
    return list(dict.fromkeys(placed)), has_drawing  # a field has a widget wherever it is shown


def annotation_box(annotation: Handle) -> Box:
    raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
    return around([(rect.left, rect.bottom), (rect.right, rect.top)])


@contextmanager
def annotation_at(page: PdfPage, index: int) -> Iterator[Handle]:
    annotation = raw.FPDFPage_GetAnnot(page, index)
    try:
        yield annotation
    finally:
        raw.FPDFPage_CloseAnnot(annotation)


def form_field(pdf: Pdf, widget: Handle) -> tuple[str, str] | None:
    """The field's name and value, if it has a value."""
    form = pdf.form
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind < 0:  # tools that split a PDF often keep its fields and drop the form
        name, value = _entry(widget, b"TU") or _entry(widget, b"T"), _entry(widget, b"V")
        return (name, value) if value else None
    name = string_from(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or string_from(raw.FPDFAnnot_GetFormFieldName, form, widget)
    if kind == raw.FPDF_FORMFIELD_CHECKBOX:
        value = "checked" if raw.FPDFAnnot_IsChecked(form, widget) else "not checked"
    elif kind == raw.FPDF_FORMFIELD_RADIOBUTTON:
        is_chosen = raw.FPDFAnnot_IsChecked(form, widget)
        value = string_from(raw.FPDFAnnot_GetFormFieldExportValue, form, widget) * is_chosen
    elif kind == raw.FPDF_FORMFIELD_SIGNATURE:
        value = "signed" * raw.FPDFAnnot_HasKey(widget, b"V")
    elif kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        value = ""
    else:
        has_options = kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
        value = _chosen_options(form, widget) if has_options else ""
        value = value or string_from(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    return (name, "\n".join(value.splitlines())) if value else None


def _chosen_options(form: Handle, widget: Handle) -> str:
    return ", ".join(
        string_from(raw.FPDFAnnot_GetOptionLabel, form, widget, at)
        for at in range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if raw.FPDFAnnot_IsOptionSelected(form, widget, at)
    )


def _readers_notes(annotation: Handle, kind: int, layer: TextLayer) -> Iterator[Note]:
    if kind in _MARKUPS and (marked := _covered_text(annotation, layer)):
        yield remark(f"{_MARKUPS[kind]}: {marked}")
    if comment := _entry(annotation, b"Contents"):
        yield Note("comment", plain(comment), author=_entry(annotation, b"T"))


def _covered_text(annotation: Handle, layer: TextLayer) -> str:
    areas = []
    quad, box = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, at, quad)
        areas.append(([quad.x1, quad.x2, quad.x3, quad.x4], [quad.y1, quad.y2, quad.y3, quad.y4]))
    if not areas:
        raw.FPDFAnnot_GetRect(annotation, box)
        areas.append(([box.left, box.right], [box.bottom, box.top]))
    pieces = []
    for xs, ys in areas:
        # The edges touch the neighbouring lines and letters.
        inset = (max(ys) - min(ys)) / 4
        pieces.append(layer.within((min(xs) + 1, min(ys) + inset, max(xs) - 1, max(ys) - inset)))
    return " ".join(pieces).strip()


def _address(pdf: Pdf, annotation: Handle) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    return string_from(raw.FPDFAction_GetURIPath, pdf.document, action, encoding="utf-8")


def _entry(annotation: Handle, key: bytes) -> str:
    return "\n".join(string_from(raw.FPDFAnnot_GetStringValue, annotation, key).splitlines())
