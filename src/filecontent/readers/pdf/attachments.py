"""The files attached to a PDF or pinned to its pages."""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from pypdfium2 import raw

from ...data.blob import Blob
from ...data.media_types import names
from ...data.payload import Payload
from ...document.model import InnerFile
from ..budget import Budget
from .opening import Handle, Pdf, string_from


class Attachments:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._files: dict[tuple[str, bytes], str | None] = {}

    def files(self) -> tuple[InnerFile, ...]:
        return tuple(
            InnerFile(Blob.of(Payload(data), name, declared))
            for (name, data), declared in self._files.items()
        )

    def add(self, attachment: Handle) -> None:
        if attachment:
            name = string_from(raw.FPDFAttachment_GetName, attachment)
            self._take(name, None, raw.FPDFAttachment_GetFile, attachment)

    def add_those_of(self, pdf: Pdf) -> None:
        document = pdf.document
        for at in range(document.count_attachments()):
            self.add(raw.FPDFDoc_GetAttachment(document, at))
        if document.get_formtype() != raw.FORMTYPE_XFA_FULL:
            return
        # The pages of such a form only ask for another viewer: its content is XML.
        for at in range(raw.FPDF_GetXFAPacketCount(document)):
            name = string_from(raw.FPDF_GetXFAPacketName, document, at, encoding="utf-8")
            if name in ("", "template", "datasets"):
                getter = raw.FPDF_GetXFAPacketContent
                self._take(f"form {name or 'content'}.xml", names.XML, getter, document, at)

    def _take(
        self, name: str, declared: str | None, getter: Callable[..., int], *arguments: object
    ) -> None:
        size = ctypes.c_ulong()
        if getter(*arguments, None, 0, size) and size.value:
            self._budget.spend(size=size.value, members=1)
            buffer = ctypes.create_string_buffer(size.value)
            getter(*arguments, buffer, size.value, size)
            self._files[name, buffer.raw] = declared
