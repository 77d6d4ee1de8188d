"""Which module reads which type. It has `read(blob, budget) -> Document`, and runs in a worker."""

from __future__ import annotations

from ..media_types import is_text, names, refusal

READERS = {
    names.PDF: "pdf.pages",
    names.DOC: "documents.doc",
    names.DOCX: "documents.docx",
    names.LOCKED_OFFICE: "documents.docx",  # which asks for the password
    names.EPUB: "documents.epub",
    names.ODP: "documents.odf",
    names.ODT: "documents.odf",
    names.ODG: "documents.odf",
    names.FODG: "documents.odf",
    names.FODP: "documents.odf",
    names.FODT: "documents.odf",
    names.VSDX: "documents.vsdx",
    names.XPS: "documents.xps",
    names.PPT: "documents.ppt",
    names.PPTX: "documents.pptx",
    names.RTF: "documents.rtf",
    names.HWP: "hwp",
    names.HWPX: "hwp",
    names.ODS: "sheets.ods",
    names.FODS: "sheets.ods",
    names.XLS: "sheets.xls",
    names.XLSB: "sheets.zipped",
    names.XLSM: "sheets.zipped",
    names.XLSX: "sheets.zipped",
    names.HTML: "html",
    names.EML: "mail.mime",
    names.MBOX: "mail.mbox",
    names.MSG: "mail.outlook",
    names.PKCS7: "mail.signed",
    names.TNEF: "mail.tnef",
    names.MARKDOWN: "markdown",
    names.NOTEBOOK: "notebooks",
    names.PARQUET: "parquet",
    names.SQLITE: "databases",
    names.GZIP: "archives",
    names.BZIP2: "archives",
    names.XZ: "archives",
    names.SEVEN_ZIP: "seven_zip",
    names.TAR: "archives",
    names.ZIP: "archives",
    names.SVG: "svg",
    names.EMF: "metafiles",
    names.WMF: "metafiles",
}


def reader_of(mime_type: str | None) -> str | None:
    """The name of the module in this package, or None if there is none."""
    if mime_type is None or mime_type in READERS:
        return READERS.get(mime_type or "")
    if refusal(mime_type):
        return None
    if mime_type.startswith("image/"):
        return "images.frames"
    return "text" if is_text(mime_type) else None


def family_of(mime_type: str | None) -> str | None:
    """ "pdf", "sheets", "images", "text" and so on."""
    reader = reader_of(mime_type)
    return reader and reader.partition(".")[0]
