"""What a page holds outside its text layer: form values, comments, links and pinned files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_uint
from dataclasses import replace
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from ...document.model import Note, plain
from ..runs import remark
from .attachments import Attachments
from .directions import Paper
from .fills import Highlight, colour_name
from .geometry import Box, area, around, union
from .objects import fill_colour, objects_in_form
from .opening import Handle, Pdf, string_from
from .signs import EMPTY, TICKED, Sign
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


_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Annotations(NamedTuple):
    notes: list[tuple[Note, list[Box]]]
    """Each with the boxes of the fields or highlights that say the same, if any do."""
    fields: list[Sign]
    highlights: list[Highlight]
    has_drawing: bool

    def notes_beside(self, placed: set[Box]) -> list[Note]:
        """Without those that the page's words now give."""
        notes = (note for note, boxes in self.notes if not (boxes and placed.issuperset(boxes)))
        return list(dict.fromkeys(notes))  # a field has a widget wherever it is shown


def read_annotations(
    pdf: Pdf, page: PdfPage, paper: Paper, layer: TextLayer, attachments: Attachments
) -> Annotations:
    notes: list[tuple[Note, Box]] = []
    same: dict[int, list[Box]] = {}  # by the index of the note
    fields: list[Sign] = []
    highlights: list[Highlight] = []
    has_drawing = False
    link: tuple[int, str, list[str]] = (-2, "", [])  # the last one: its index, address and lines
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        with annotation_at(page, at) as annotation:
            kind, box = raw.FPDFAnnot_GetSubtype(annotation), annotation_box(annotation)
            if kind == raw.FPDF_ANNOT_WIDGET:
                named_value = form_field(pdf, annotation)
                if shown := _shown_value(pdf, annotation, named_value[1] if named_value else ""):
                    fields.append(Sign(shown, box))
                if named_value:
                    # A description that was written for people may say more than the label.
                    is_described = " " in named_value[0] and shown not in (TICKED, EMPTY)
                    same[len(notes)] = [] if is_described else [box]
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
                if kind == raw.FPDF_ANNOT_HIGHLIGHT and _covered_text(annotation, layer):
                    same[len(notes)] = _areas(annotation)
                    colour = _colour(annotation)
                    highlights += (Highlight(one, colour) for one in same[len(notes)])
                notes += ((note, box) for note in _readers_notes(annotation, kind, layer))
                has_drawing |= kind in _DRAWINGS
            if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
                attachments.add(raw.FPDFAnnot_GetFileAttachment(annotation))
    placed = [
        (replace(note, place=paper.place(box)), same.get(at, []))
        for at, (note, box) in enumerate(notes)
    ]
    return Annotations(placed, fields, highlights, has_drawing)


def _shown_value(pdf: Pdf, widget: Handle, value: str) -> str:
    """What a reader sees in it, on one line."""
    box = annotation_box(widget)
    if raw.FPDFAnnot_GetFlags(widget) & _UNSEEN or not area(box):
        return ""
    kind = raw.FPDFAnnot_GetFormFieldType(pdf.form, widget) if pdf.form else -1
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(pdf.form, widget) else EMPTY
    if kind < 0 and (state := _entry(widget, b"AS")):
        return EMPTY if state == "Off" else TICKED
    return "" if kind == raw.FPDF_FORMFIELD_SIGNATURE else " ".join(value.split())


def _colour(annotation: Handle) -> str | None:
    """PDFium gives it only if there is no appearance, which otherwise has it."""
    red, green, blue, alpha = (c_uint() for _ in range(4))
    kind = raw.FPDFANNOT_COLORTYPE_Color
    if raw.FPDFAnnot_GetColor(annotation, kind, red, green, blue, alpha):
        return colour_name((red.value, green.value, blue.value, alpha.value))
    item = raw.FPDFAnnot_GetObject(annotation, 0)
    while item and raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_FORM:
        item = next(reversed(objects_in_form(item)), None)
    return colour_name(colour) if item and (colour := fill_colour(item)) else None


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


def _areas(annotation: Handle) -> list[Box]:
    """One for each line that it covers."""
    areas, quad = [], raw.FS_QUADPOINTSF()
    for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, at, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append(around(zip(xs, ys, strict=True)))
    return areas or [annotation_box(annotation)]


def _covered_text(annotation: Handle, layer: TextLayer) -> str:
    pieces = []
    for left, bottom, right, top in _areas(annotation):
        inset = (top - bottom) / 4  # the edges touch the neighbouring lines and letters
        pieces.append(layer.within((left + 1, bottom + inset, right - 1, top - inset)))
    return " ".join(pieces).strip()


def _address(pdf: Pdf, annotation: Handle) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    return string_from(raw.FPDFAction_GetURIPath, pdf.document, action, encoding="utf-8")


def _entry(annotation: Handle, key: bytes) -> str:
    return "\n".join(string_from(raw.FPDFAnnot_GetStringValue, annotation, key).splitlines())
