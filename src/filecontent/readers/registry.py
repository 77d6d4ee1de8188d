"""Which module reads which type. It has `read(blob, budget) -> Document`, and runs in a worker."""

from __future__ import annotations

from typing import NamedTuple

from ..data.media_types import is_text, names, refusal


class Format(NamedTuple):
    family: str
    reader: str


READERS = {
    names.PDF: Format("pdf", "pdf.pages"),
    names.DOC: Format("word", "word.doc"),
    names.DOCX: Format("word", "word.docx"),
    names.LOCKED_OFFICE: Format("word", "word.docx"),  # which asks for the password
    names.EPUB: Format("web", "web.epub"),
    names.ODP: Format("slides", "office.odf"),
    names.ODT: Format("word", "office.odf"),
    names.ODG: Format("drawings", "office.odf"),
    names.FODG: Format("drawings", "office.odf"),
    names.FODP: Format("slides", "office.odf"),
    names.FODT: Format("word", "office.odf"),
    names.VSDX: Format("drawings", "drawings.vsdx"),
    names.XPS: Format("drawings", "drawings.xps"),
    names.PPT: Format("slides", "slides.ppt"),
    names.PPTX: Format("slides", "slides.pptx"),
    names.RTF: Format("word", "word.rtf"),
    names.HWP: Format("word", "word.hwp"),
    names.HWPX: Format("word", "word.hwp"),
    names.ODS: Format("sheets", "sheets.ods"),
    names.FODS: Format("sheets", "sheets.ods"),
    names.XLS: Format("sheets", "sheets.xls"),
    names.XLSB: Format("sheets", "sheets.zipped"),
    names.XLSM: Format("sheets", "sheets.zipped"),
    names.XLSX: Format("sheets", "sheets.zipped"),
    names.HTML: Format("web", "web.html"),
    names.EML: Format("mail", "mail.mime"),
    names.MBOX: Format("mail", "mail.mbox"),
    names.MSG: Format("mail", "mail.outlook"),
    names.PKCS7: Format("mail", "mail.signed"),
    names.TNEF: Format("mail", "mail.tnef"),
    names.MARKDOWN: Format("text", "text.markdown"),
    names.NOTEBOOK: Format("notebooks", "text.notebooks"),
    names.DOCUMENT: Format("documents", "stored"),
    names.PARQUET: Format("databases", "databases.parquet"),
    names.SQLITE: Format("databases", "databases.sqlite"),
    names.GZIP: Format("archives", "archives.packed"),
    names.BZIP2: Format("archives", "archives.packed"),
    names.XZ: Format("archives", "archives.packed"),
    names.SEVEN_ZIP: Format("archives", "archives.packed"),
    names.TAR: Format("archives", "archives.packed"),
    names.ZIP: Format("archives", "archives.packed"),
    names.SVG: Format("drawings", "drawings.svg"),
    names.EMF: Format("drawings", "drawings.metafiles"),
    names.WMF: Format("drawings", "drawings.metafiles"),
}


def reader_of(mime_type: str | None) -> str | None:
    """The name of the module in this package, or None if there is none."""
    found = _format_of(mime_type)
    return found.reader if found else None


def family_of(mime_type: str | None) -> str | None:
    """Such as "pdf", "sheets", "images" or "text"."""
    found = _format_of(mime_type)
    return found.family if found else None


def _format_of(mime_type: str | None) -> Format | None:
    if mime_type is None or mime_type in READERS:
        return READERS.get(mime_type or "")
    if refusal(mime_type):
        return None
    if mime_type.startswith("image/"):
        return Format("images", "images.frames")
    return Format("text", "text.plain_text") if is_text(mime_type) else None
