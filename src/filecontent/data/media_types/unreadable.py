"""Formats that have no reader: how to know each, and what its owner can do about it."""

from __future__ import annotations

from typing import NamedTuple


class Format(NamedTuple):
    what: str
    advice: str
    extensions: str
    """Empty if it shares them with a later format that is read."""
    opening: bytes = b""
    """A regular expression for its first bytes."""
    streams: tuple[str, ...] = ()
    """Any of these at the root of an OLE file, in lower case."""


_DOCUMENT = "export it as PDF or DOCX"
_SLIDES = "export it as PDF or PPTX"
_SHEETS = "export it as XLSX or CSV"
_TABLES = "export its tables as CSV or XLSX"
_PDF = "export it as PDF"
_ARCHIVE = "unpack it and attach the files, or repack it as ZIP"

IWORK = "application/vnd.apple.iwork"
PAGES = "application/vnd.apple.pages"
NUMBERS = "application/vnd.apple.numbers"
KEYNOTE = "application/vnd.apple.keynote"
OFFICE_PACKAGE = "application/x-opc+zip"
OPEN_PACKAGE = "application/x-opendocument+zip"
STAR_OFFICE = "application/vnd.sun.xml"
OLD_POWERPOINT = "application/x-powerpoint-95"
_MSO = rb"(?s).{0,200}<\?mso-application progid=.%b"

FORMATS = {
    PAGES: Format("an Apple Pages document", _DOCUMENT, "pages"),
    NUMBERS: Format("an Apple Numbers spreadsheet", _SHEETS, "numbers"),
    KEYNOTE: Format("an Apple Keynote presentation", _SLIDES, "key"),
    IWORK: Format("an Apple Pages, Numbers or Keynote file", _PDF, "iwork"),
    OFFICE_PACKAGE: Format("an Office package of an unknown kind", _PDF, "thmx"),
    OPEN_PACKAGE: Format("an OpenDocument formula, chart or database", _PDF, "odf odc odb"),
    STAR_OFFICE: Format(
        "a StarOffice or OpenOffice 1 file",
        "export it as PDF, ODT, ODS or ODP",
        "sxw sxc sxi sxd sxm stw stc sti sdw sdc sdd sda",
        streams=("starwriterdocument", "starcalcdocument", "stardrawdocument3"),
    ),
    "application/vnd.ms-wordml": Format(
        "a Word XML document", _DOCUMENT, "wordml", _MSO % rb"Word\.Document"
    ),
    "application/x-word-2": Format(
        "a document of Word 2 for Windows, Word 5 for the Mac or older",
        _DOCUMENT,
        "",
        rb"[\x9b\xdb]\xa5[!-]\0|\xfe7\0[\x1c#]\0\0",
    ),
    OLD_POWERPOINT: Format("a presentation of PowerPoint 4 or 95", _SLIDES, "", streams=("pp40",)),
    "application/x-hwp-v3": Format(
        "a document of HWP 3 or older",
        "export it as PDF or HWPX",
        "",
        rb"HWP Document File V[1-3]\.\d\d \x1a",
    ),
    "application/vnd.ms-publisher": Format(
        "a Microsoft Publisher file", _PDF, "pub", streams=("quill", "escher", "\x03internal")
    ),
    "application/onenote": Format(
        "a OneNote notebook",
        _DOCUMENT,
        "one onetoc2 onepkg",
        rb"\xe4R\\\{\x8c\xd8\xa7M|\xa1/\xffC\xd9\xefvL",
    ),
    "application/vnd.visio": Format(
        "a drawing of Visio 2010 or older",
        "export it as PDF or VSDX",
        "vsd vss vst",
        streams=("visiodocument",),
    ),
    "application/x-msaccess": Format(
        "an Access database", _TABLES, "mdb accdb", rb"\0\x01\0\0Standard (?:Jet|ACE) DB"
    ),
    "application/vnd.ms-project": Format(
        "a Microsoft Project plan",
        "export it as PDF or XLSX",
        "mpp mpt",
        streams=("props9", "props12", "props14"),
    ),
    "application/vnd.wordperfect": Format(
        "a WordPerfect document", _DOCUMENT, "wpd wp wp5 wp6", rb"\xffWPC", ("perfectoffice_main",)
    ),
    "application/vnd.ms-works": Format(
        "a Microsoft Works or WPS file",
        "export it as PDF, DOCX or XLSX",
        "wps wks wdb",
        streams=("mn0", "matost", "wksssworkbook"),
    ),
    "application/x-mswrite": Format(
        "a Windows Write document", _DOCUMENT, "wri", rb"[12]\xbe\0\0\0\xab"
    ),
    "application/vnd.lotus-1-2-3": Format(
        "a Lotus 1-2-3 or Quattro Pro spreadsheet", _SHEETS, "wk1 wk3 wk4 qpw wb3 wq1"
    ),
    "application/vnd.ms-htmlhelp": Format(
        "a compiled help file (CHM)", "unpack it and attach its HTML pages", "chm", rb"ITSF\x03\0"
    ),
    "application/vnd.ms-outlook-pst": Format(
        "an Outlook data file", "export its messages as MSG, EML or MBOX", "pst ost", rb"!BDN"
    ),
    "image/vnd.djvu": Format("a DjVu document", _PDF, "djvu djv", rb"AT&TFORM"),
    "application/x-mobipocket-ebook": Format(
        "a Kindle book", "export it as EPUB or PDF", "mobi azw azw3", rb"(?s).{60}BOOKMOBI"
    ),
    "application/x-indesign": Format(
        "an InDesign document", _PDF, "indd", rb"\x06\x06\xed\xf5\xd8\x1d"
    ),
    "image/vnd.dwg": Format("an AutoCAD drawing", _PDF, "dwg", rb"AC10\d\d\0"),
    "application/vnd.dbf": Format("a dBASE table", _SHEETS, "dbf"),
    "application/x-stata-dta": Format("a Stata data set", _SHEETS, "dta", rb"<stata_dta>"),
    "application/x-sas-data": Format(
        "a SAS data set", _SHEETS, "sas7bdat xpt", rb"\0{12}\xc2\xea\x81\x60"
    ),
    "application/x-spss-sav": Format("an SPSS data set", _SHEETS, "sav zsav", rb"\$FL[23]@\(#\)"),
    "application/warc": Format(
        "a web archive (WARC)", "extract its pages and attach those", "warc", rb"WARC/1\.\d\r\n"
    ),
    "application/vnd.rar": Format("a RAR archive", _ARCHIVE, "rar", rb"Rar!\x1a\x07"),
    "application/zstd": Format("a Zstandard archive", _ARCHIVE, "zst", rb"\(\xb5/\xfd"),
    "application/vnd.ms-cab-compressed": Format("a cabinet archive", _ARCHIVE, "cab", rb"MSCF\0"),
}


def refusal(mime_type: str | None) -> str | None:
    """Why such a file is not read, if it is of a format that is known."""
    known = FORMATS.get(mime_type or "")
    return known and f"it is {known.what}, which cannot be read: {known.advice}"
