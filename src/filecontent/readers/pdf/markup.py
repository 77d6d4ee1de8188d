"""What a PDF holds outside its text layer: form values, comments, links and attached files."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ... import limits
from ...blob import Blob
from ...errors import LimitError
from ...media_types import names
from ...payload import Payload
from ..pdfium import Document, lock
from ..pdfium.bindings import Handle, api, string_from
from .text_layer import TextLayer

_LINK, _POPUP, _ATTACHMENT, WIDGET = 2, 16, 17, 20
_DRAWINGS = {4, 5, 6, 7, 8, 13, 15}  # line, square, circle, polygon, polyline, stamp, ink
_MARKUPS = {9: "Highlighted", 10: "Underlined", 11: "Underlined", 12: "Struck out"}
_PUSH_BUTTON, _CHECKBOX, _RADIO_BUTTON, _COMBO_BOX, _LIST_BOX, _SIGNATURE = 1, 2, 3, 4, 5, 7
_DYNAMIC_XFA = 2


@dataclass
class Notes:
    lines: list[str] = field(default_factory=list)
    has_drawing: bool = False


def read(
    document: Document, page: Handle, layer: TextLayer, text: str, files: EmbeddedFiles
) -> Notes:
    """The annotations of a page that is in use."""
    notes = Notes()
    lines: list[str] = []
    for at in range(api.FPDFPage_GetAnnotCount(page)):
        with annotation_at(page, at) as annotation:
            kind = api.FPDFAnnot_GetSubtype(annotation)
            if kind == WIDGET:
                if named_value := form_field(document, annotation):
                    lines.append('[Form field "{}": {}]'.format(*named_value))
            elif kind == _LINK:
                if (address := _address(document, annotation)) and address not in text:
                    lines.append(f'[Link "{_covered_text(annotation, layer)}": {address}]')
            elif kind != _POPUP:
                lines += _remarks(annotation, kind, layer)
                notes.has_drawing |= kind in _DRAWINGS
            if kind == _ATTACHMENT:
                files.add(api.FPDFAnnot_GetFileAttachment(annotation))
    notes.lines = list(dict.fromkeys(lines))  # a field has a widget wherever it is shown
    return notes


@contextmanager
def annotation_at(page: Handle, index: int) -> Iterator[Handle]:
    annotation = api.FPDFPage_GetAnnot(page, index)
    try:
        yield annotation
    finally:
        api.FPDFPage_CloseAnnot(annotation)


def form_field(document: Document, widget: Handle) -> tuple[str, str] | None:
    """The field's name and value, if it has a value."""
    form = document.form
    kind = api.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind < 0:  # tools that split a PDF often keep its fields and drop the form
        name, value = _entry(widget, b"TU") or _entry(widget, b"T"), _entry(widget, b"V")
        return (name, value) if value else None
    name = string_from(api.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or string_from(api.FPDFAnnot_GetFormFieldName, form, widget)
    if kind == _CHECKBOX:
        value = "checked" if api.FPDFAnnot_IsChecked(form, widget) else "not checked"
    elif kind == _RADIO_BUTTON:
        is_chosen = api.FPDFAnnot_IsChecked(form, widget)
        value = string_from(api.FPDFAnnot_GetFormFieldExportValue, form, widget) * is_chosen
    elif kind in (_PUSH_BUTTON, _SIGNATURE):
        value = "signed" * (kind == _SIGNATURE and api.FPDFAnnot_HasKey(widget, b"V"))
    else:
        value = _chosen_options(form, widget) if kind in (_COMBO_BOX, _LIST_BOX) else ""
        value = value or string_from(api.FPDFAnnot_GetFormFieldValue, form, widget)
    return (name, "\n".join(value.splitlines())) if value else None


def _chosen_options(form: Handle | None, widget: Handle) -> str:
    return ", ".join(
        string_from(api.FPDFAnnot_GetOptionLabel, form, widget, at)
        for at in range(api.FPDFAnnot_GetOptionCount(form, widget))
        if api.FPDFAnnot_IsOptionSelected(form, widget, at)
    )


def _remarks(annotation: Handle, kind: int, layer: TextLayer) -> Iterator[str]:
    if kind in _MARKUPS and (marked := _covered_text(annotation, layer)):
        yield f"[{_MARKUPS[kind]}: {marked}]"
    if comment := _entry(annotation, b"Contents"):
        author = _entry(annotation, b"T")
        yield f"[Comment by {author}: {comment}]" if author else f"[Comment: {comment}]"


def _covered_text(annotation: Handle, layer: TextLayer) -> str:
    numbers = (ctypes.c_float * 8)()
    areas = []
    for at in range(api.FPDFAnnot_CountAttachmentPoints(annotation)):
        api.FPDFAnnot_GetAttachmentPoints(annotation, ctypes.c_size_t(at), numbers)
        areas.append(numbers[:])
    if not areas:
        api.FPDFAnnot_GetRect(annotation, numbers)
        areas.append(numbers[:4])
    pieces = []
    for area in areas:
        xs, ys = area[::2], area[1::2]
        # The edges touch the neighbouring lines and letters.
        inset = (max(ys) - min(ys)) / 4
        pieces.append(layer.within((min(xs) + 1, min(ys) + inset, max(xs) - 1, max(ys) - inset)))
    return " ".join(pieces).strip()


def _address(document: Document, annotation: Handle) -> str:
    action = api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation))
    return string_from(api.FPDFAction_GetURIPath, document.handle, action, encoding="utf-8")


def _entry(annotation: Handle, key: bytes) -> str:
    return "\n".join(string_from(api.FPDFAnnot_GetStringValue, annotation, key).splitlines())


class EmbeddedFiles:
    """The files attached to a document or pinned to its pages, within the limits on archives."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._files: list[tuple[str, bytes, str | None]] = []
        self._size = 0

    def add(self, attachment: Handle) -> None:
        """Needs the lock."""
        if attachment:
            name = string_from(api.FPDFAttachment_GetName, attachment)
            self._take(name, None, api.FPDFAttachment_GetFile, attachment)

    def all(self) -> list[Blob]:
        """Takes the lock."""
        handle = self._document.handle
        with lock:
            for at in range(api.FPDFDoc_GetAttachmentCount(handle)):
                self.add(api.FPDFDoc_GetAttachment(handle, at))
            if api.FPDF_GetFormType(handle) == _DYNAMIC_XFA:
                self._add_xfa_form(handle)
        files = dict.fromkeys(self._files)
        return [Blob.of(Payload(data), name, declared) for name, data, declared in files]

    def _add_xfa_form(self, handle: Handle) -> None:
        """The pages of such a form only ask for another viewer: its content is XML."""
        for at in range(api.FPDF_GetXFAPacketCount(handle)):
            name = string_from(api.FPDF_GetXFAPacketName, handle, at, encoding="utf-8")
            if name in ("", "template", "datasets"):
                getter = api.FPDF_GetXFAPacketContent
                self._take(f"form {name or 'content'}.xml", names.XML, getter, handle, at)

    def _take(
        self, name: str, declared: str | None, getter: Callable[..., int], *arguments: object
    ) -> None:
        size = ctypes.c_ulong()
        if not getter(*arguments, None, ctypes.c_ulong(0), ctypes.byref(size)) or not size.value:
            return
        self._size += size.value
        if self._size > limits.MAX_EXPANDED_BYTES:
            raise LimitError("its attached files unpack to more than limits.MAX_EXPANDED_BYTES")
        if len(self._files) >= limits.MAX_MEMBERS:
            raise LimitError("it has more attached files than limits.MAX_MEMBERS")
        buffer = ctypes.create_string_buffer(size.value)
        getter(*arguments, buffer, size, ctypes.byref(size))
        self._files.append((name, buffer.raw, declared))
