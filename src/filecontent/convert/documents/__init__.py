"""Documents, slides and books. Each format has a module, loaded when first needed."""

from __future__ import annotations

from importlib import import_module
from typing import cast

from ...media_types import names
from ..reading import Reading, Source
from ..unpacking import Budget, budgeted

_READERS = {
    names.DOC: "doc.read",
    names.DOCX: "docx.read",
    names.EPUB: "epub.read",
    names.LOCKED_OFFICE: "docx.read",  # which asks for the password
    names.ODP: "odf.read",
    names.ODT: "odf.read",
    names.PPT: "legacy.read_ppt",
    names.PPTX: "pptx.read",
    names.RTF: "rtf.read",
}


@budgeted
def read(source: Source, budget: Budget) -> Reading:
    module, function = _READERS[source.mime_type or ""].split(".")
    reader = getattr(import_module(f".{module}", __name__), function)
    return cast(Reading, reader(source.payload.data, budget))
