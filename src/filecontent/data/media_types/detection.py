"""What a file is. The bytes decide where they can; a declared type or the name, where not."""

from __future__ import annotations

import re

from ..payload import Payload
from . import containers, names, unreadable
from .names import canonical, from_name, is_text

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_HEAD_BYTES = 4096
# The commonest files, told apart before anything is imported.
_SIGNATURES = {
    b"%PDF-": names.PDF,
    b"\x89PNG\r\n\x1a\n": names.PNG,
    b"\xff\xd8\xff": names.JPEG,
    b"{\\rtf": names.RTF,
    b"\xef\xbb\xbf{\\rtf": names.RTF,
}
_OPENINGS = {
    names.SQLITE: rb"SQLite format 3\0",
    names.PARQUET: rb"PAR1\x15",
    names.TNEF: rb'x\x9f>"',
    # A sequence that starts with the identifier of signed, enveloped or compressed data.
    names.PKCS7: rb"(?s)0.{1,5}\x06[\t\x0b]\*\x86H\x86\xf7\r\x01(?:\x07[\2\3]|\t\x10\x01)",
    names.EMF: rb"(?s)\x01\0\0\0.{36} EMF",
    names.WMF: rb"\xd7\xcd\xc6\x9a|[\1\2]\0\t\0\0[\1\3]",
    **{kind: known.opening for kind, known in unreadable.FORMATS.items() if known.opening},
}
_FLAT_OPEN_DOCUMENT = r"""<office:document\s[^>]*office:mimetype=["']([\w./]+)"""
_TEXT_BYTES = bytes([7, 8, 9, 10, 11, 12, 13, 26, 27, *range(32, 256)])
_WIDE_BOMS = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16", b"\0\0\xfe\xff": "utf-32"}
_PROLOGUE = r"(?is)\s*(?:(?:<\?xml.*?\?>|<!--.*?-->)\s*)*+"
_HEADERS = r"(?:[\w-]+:.*\n|[ \t].*\n)*?"
_TEXT_OPENINGS = {
    names.SVG: _PROLOGUE + r"<(?:!doctype\s+)?svg[\s>]",
    names.HTML: _PROLOGUE + r"<(?:!doctype\s+html|html|head|body|table|meta)[\s>]",
    names.XML: r"\s*<\?xml\s",
    names.NOTEBOOK: r'\s*\{\s*"cells"\s*:\s*\[\s*\{\s*"(?:attachments|cell_type)"',
    names.DOCUMENT: r'\s*\{\s*"format"\s*:\s*"filecontent\.document"',
    names.JSON: r'\s*(?:\[\s*)*\{\s*"[^"\n]*"\s*:',
    names.MBOX: r"From \S+ .*\d:\d\d.*\n[\w-]+:",
    # Word and Confluence save web pages in the format of mail, with no sender.
    names.EML: rf"(?i)(?={_HEADERS}(?:from:|content-type:\s*multipart/))"
    rf"{_HEADERS}(?:mime-version|message-id|received):",
}
_EXTENSION = r"\.[a-zA-Z]\w*\Z"  # not the end of "Report 1.2" or "page.html.1"
# Sound and film share these containers, and a file's start does not say which it holds.
_AUDIO_IN = {names.MP4: names.M4A, names.WEBM: names.WEBM_AUDIO}
_IWORK = (unreadable.PAGES, unreadable.NUMBERS, unreadable.KEYNOTE)


def detect(
    payload: Payload, filename: str | None = None, declared: str | None = None
) -> str | None:
    """The canonical media type, or None if nothing says what the file is."""
    found = payload.remember("type", lambda: _from_bytes(payload))
    is_vague = found in (None, names.LOCKED_OFFICE)  # only a claim tells what a password hides
    if found == unreadable.IWORK and (named := from_name(filename)) in _IWORK:
        return named
    if found and not is_vague and found not in _AUDIO_IN and not is_text(found):
        return found
    claims = [claim for claim in (canonical(declared), from_name(filename)) if claim]
    if is_vague:
        return claims[0] if claims else found
    if found in _AUDIO_IN:
        return _AUDIO_IN[found] if _AUDIO_IN[found] in claims else found
    if from_name(filename) == names.NOTEBOOK and names.JSON in claims:  # as servers declare it
        return names.NOTEBOOK
    if found == names.DOCUMENT and "application/x-ndjson" not in claims:
        return found
    if found in (names.HTML, names.SVG) and not claims and re.search(_EXTENSION, filename or ""):
        return names.TEXT  # a template, whose code would vanish if it were read as a page
    # The bytes are text. How text opens is only a hint to its kind, so a claim goes first.
    return next((claim for claim in claims if is_text(claim)), found)


def _from_bytes(payload: Payload) -> str | None:
    head = payload.head(_HEAD_BYTES)
    for signature, mime_type in _SIGNATURES.items():
        if head.startswith(signature):
            return mime_type
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return containers.zip_type(payload.data)
    if head.startswith(OLE_SIGNATURE):
        return containers.ole_type(payload.data)
    if head[4:8] == b"ftyp" and head.startswith(b"\0"):
        return containers.iso_media_type(head)
    for mime_type, opening in _OPENINGS.items():
        if re.match(opening, head):
            return mime_type
    # Text goes before the short signatures: a table of cars may well begin with "BM".
    text = _as_text(head)
    found = _binary_type(head) if text is None else _text_type(text)
    if found in (None, names.TEXT) and _is_pdf_after_junk(head, payload):
        return names.PDF
    return found


def _as_text(head: bytes) -> str | None:
    """The start of a text file, good enough to see its markup; None for other bytes."""
    if not head.translate(None, _TEXT_BYTES):
        return head.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    marked = [codec for bom, codec in _WIDE_BOMS.items() if head.startswith(bom)]
    if head.startswith(b"\xff\xfe\0\0"):
        marked = ["utf-32"]
    for codec in marked or ("utf-16-le", "utf-16-be"):
        text = head.decode(codec, errors="replace")
        # Any bytes decode as UTF-16, so without a mark it takes plenty of ASCII to count.
        narrow = text.encode("ascii", errors="ignore")
        if not narrow.translate(None, _TEXT_BYTES) and (marked or len(narrow) > len(head) / 8):
            return text
    return None


def _text_type(text: str) -> str:
    if flat := re.match(_PROLOGUE + _FLAT_OPEN_DOCUMENT, text):
        kind = f"{canonical(flat[1])}-flat-xml"
        return kind if names.extension(kind) else names.XML
    kinds = (kind for kind, opening in _TEXT_OPENINGS.items() if re.match(opening, text))
    return next(kinds, names.TEXT)


def _binary_type(head: bytes) -> str | None:
    import filetype

    if head.startswith((b"II+\0", b"MM\0+")):  # BigTIFF
        return names.TIFF
    if head[::188].startswith(b"G" * 5):
        return "video/mp2t"
    found = canonical(filetype.guess_mime(head))
    # filetype knows only three of the first frames that an MP3 without tags can have.
    is_mp3_frame = len(head) > 1 and head[0] == 0xFF and head[1] & 0xE6 == 0xE2
    return found or (names.MP3 if is_mp3_frame else None)


def _is_pdf_after_junk(head: bytes, payload: Payload) -> bool:
    """Readers allow up to 1 KB before the header, and servers do prepend stray output."""
    return b"%PDF-" in head[:1024] and payload.data[-1024:].rstrip().endswith(b"%%EOF")
