"""Media types by name and by extension. The tables are shipped because each OS has its own."""

from __future__ import annotations

from .unreadable import FORMATS

PDF = "application/pdf"
DOC = "application/msword"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PPT = "application/vnd.ms-powerpoint"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLS = "application/vnd.ms-excel"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLSM = "application/vnd.ms-excel.sheet.macroenabled.12"
XLSB = "application/vnd.ms-excel.sheet.binary.macroenabled.12"
LOCKED_OFFICE = "application/x-ooxml-encrypted"
ODT = "application/vnd.oasis.opendocument.text"
ODP = "application/vnd.oasis.opendocument.presentation"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODG = "application/vnd.oasis.opendocument.graphics"
FODT, FODP, FODS, FODG = (f"{zipped}-flat-xml" for zipped in (ODT, ODP, ODS, ODG))
XPS = "application/vnd.ms-xpsdocument"
VSDX = "application/vnd.ms-visio.drawing"
RTF = "application/rtf"
EPUB = "application/epub+zip"
HWP = "application/x-hwp"
HWPX = "application/hwp+zip"
EML = "message/rfc822"
MBOX = "application/mbox"
MSG = "application/vnd.ms-outlook"
TNEF = "application/vnd.ms-tnef"
PKCS7 = "application/pkcs7-mime"
SQLITE = "application/vnd.sqlite3"
PARQUET = "application/vnd.apache.parquet"
ZIP = "application/zip"
SEVEN_ZIP = "application/x-7z-compressed"
BZIP2 = "application/x-bzip2"
XZ = "application/x-xz"
GZIP = "application/gzip"
TAR = "application/x-tar"
TEXT = "text/plain"
CSV = "text/csv"
TSV = "text/tab-separated-values"
HTML = "text/html"
XML = "application/xml"
JSON = "application/json"
NOTEBOOK = "application/x-ipynb+json"
DOCUMENT = "application/vnd.filecontent.document+json"
MARKDOWN = "text/markdown"
PNG = "image/png"
JPEG = "image/jpeg"
GIF = "image/gif"
WEBP = "image/webp"
TIFF = "image/tiff"
BMP = "image/bmp"
AVIF = "image/avif"
HEIC = "image/heic"
HEIF = "image/heif"
SVG = "image/svg+xml"
EMF = "image/emf"
WMF = "image/wmf"
WAV = "audio/wav"
MP3 = "audio/mpeg"
M4A = "audio/mp4"
OGG = "audio/ogg"
FLAC = "audio/flac"
AAC = "audio/aac"
AIFF = "audio/aiff"
WEBM_AUDIO = "audio/webm"
MP4 = "video/mp4"
WEBM = "video/webm"
MOV = "video/quicktime"
MKV = "video/x-matroska"
MPEG = "video/mpeg"

# Each type's extensions, the usual one first; then the other names that it goes by.
_TYPES = {
    PDF: "pdf application/x-pdf application/acrobat",
    DOC: "doc dot",
    DOCX: "docx docm dotx dotm",
    PPT: "ppt pps pot",
    PPTX: "pptx pptm ppsx potx",
    XLS: "xls xlt application/x-msexcel",
    XLSX: "xlsx xltx",
    XLSM: "xlsm xltm",
    XLSB: "xlsb",
    ODT: "odt ott odm application/vnd.oasis.opendocument.text-template "
    "application/vnd.oasis.opendocument.text-master application/vnd.oasis.opendocument.text-web",
    ODP: "odp otp application/vnd.oasis.opendocument.presentation-template",
    ODS: "ods ots application/vnd.oasis.opendocument.spreadsheet-template",
    ODG: "odg otg application/vnd.oasis.opendocument.graphics-template",
    FODT: "fodt",
    FODP: "fodp",
    FODS: "fods",
    FODG: "fodg",
    XPS: "xps oxps application/oxps",
    VSDX: "vsdx vsdm vstx vstm vssx vssm",
    RTF: "rtf text/rtf",
    EPUB: "epub",
    HWP: "hwp application/haansofthwp application/vnd.hancom.hwp application/x-hwp-v5",
    HWPX: "hwpx application/vnd.hancom.hwpx application/haansofthwpx application/x-hwp+zip",
    EML: "eml mht mhtml",
    MBOX: "mbox mbx",
    MSG: "msg",
    ZIP: "zip application/x-zip-compressed application/x-zip",
    GZIP: "gz tgz application/x-gzip",
    BZIP2: "bz2 tbz2 tbz",
    XZ: "xz txz",
    SEVEN_ZIP: "7z",
    TNEF: "tnef application/ms-tnef",
    PKCS7: "p7m application/x-pkcs7-mime",
    SQLITE: "sqlite sqlite3 application/x-sqlite3",
    PARQUET: "parquet application/x-parquet",
    TAR: "tar",
    TEXT: "txt text log ini cfg conf env properties srt rst adoc org diff patch c h cc cpp hpp cs "
    "go java kt lua php pl r rb rs scala swift vue svelte proto graphql tf bat ps1 gradle",
    CSV: "csv application/csv text/x-csv text/comma-separated-values",
    TSV: "tsv tab text/tsv",
    HTML: "html htm xhtml application/xhtml+xml",
    XML: "xml xsd xsl rss atom text/xml",
    DOCUMENT: "json",  # before JSON, which is what that extension says
    JSON: "json geojson text/json",
    NOTEBOOK: "ipynb",
    "application/x-ndjson": "jsonl ndjson application/jsonl",
    "application/yaml": "yaml yml application/x-yaml text/yaml text/x-yaml",
    "application/toml": "toml",
    MARKDOWN: "md markdown mdx text/x-markdown",
    "text/calendar": "ics",
    "text/css": "css",
    "text/javascript": "js mjs cjs jsx application/javascript application/x-javascript",
    "text/vcard": "vcf",
    "text/vtt": "vtt",
    "text/x-python": "py pyi",
    "text/x-shellscript": "sh bash zsh application/x-sh",
    "text/x-sql": "sql application/sql",
    "text/x-tex": "tex application/x-tex",
    "text/x-typescript": "ts tsx application/typescript",
    PNG: "png image/x-png image/apng",
    JPEG: "jpg jpeg jpe jfif image/jpg image/pjpeg image/mpo",
    GIF: "gif",
    WEBP: "webp",
    TIFF: "tiff tif image/tif",
    BMP: "bmp image/x-ms-bmp image/x-bmp",
    AVIF: "avif",
    HEIC: "heic",
    HEIF: "heif hif",
    SVG: "svg svgz",
    EMF: "emf image/x-emf",
    WMF: "wmf image/x-wmf application/x-msmetafile",
    WAV: "wav audio/x-wav audio/wave audio/vnd.wave",
    MP3: "mp3 audio/mp3 audio/x-mp3 audio/mpeg3",
    M4A: "m4a m4b audio/m4a audio/x-m4a",
    OGG: "ogg oga opus application/ogg audio/vorbis audio/opus",
    FLAC: "flac audio/x-flac",
    AAC: "aac audio/x-aac",
    AIFF: "aiff aif audio/x-aiff",
    WEBM_AUDIO: "weba",
    MP4: "mp4 m4v video/x-m4v",
    WEBM: "webm",
    MOV: "mov",
    MKV: "mkv",
    MPEG: "mpeg mpg",
    "video/3gpp": "3gp",
    "video/x-flv": "flv",
    "video/x-ms-wmv": "wmv",
    "video/x-msvideo": "avi video/avi",
    **{mime_type: known.extensions for mime_type, known in FORMATS.items()},
}
# An alias has a slash and an extension has none, so one table serves both.
_BY_WORD = {word: mime_type for mime_type, words in _TYPES.items() for word in words.split()}
_TEXT_TYPES = {XML, JSON, SVG, EML, MBOX}
_TEXT_TYPES |= {"application/x-ndjson", "application/yaml", "application/toml"}
_SAYS_NOTHING = {
    "application/binary",
    "application/download",
    "application/force-download",
    "application/octet-stream",
    "application/unknown",
    "application/x-download",
    "binary/octet-stream",
}


def canonical(declared: str | None) -> str | None:
    """The usual spelling of a declared type, without parameters; None if it says nothing."""
    bare = (declared or "").partition(";")[0].strip().lower()
    if "/" not in bare or bare in _SAYS_NOTHING:
        return None
    return _BY_WORD.get(bare, bare)


def from_name(filename: str | None) -> str | None:
    _, dot, extension = (filename or "").rpartition(".")
    return _BY_WORD.get(extension.lower()) if dot and "/" not in extension else None


def extension(mime_type: str | None) -> str:
    """The usual extension with its dot, or an empty string."""
    words = _TYPES.get(mime_type or "")
    return "." + words.partition(" ")[0] if words else ""


def is_text(mime_type: str) -> bool:
    return (
        mime_type.startswith("text/")
        or mime_type in _TEXT_TYPES
        or mime_type.endswith(("+xml", "+json"))
    )
