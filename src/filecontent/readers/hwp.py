"""Hangul word processor files, HWP 5 and HWPX.

unhwp passes over footnotes and over parts that it cannot unpack, so each file is walked here first.
"""

from __future__ import annotations

import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from struct import unpack_from

from ..blob import Blob
from ..document.reading import Reading
from ..errors import MissingExtraError
from ..media_types import names
from .budget import SLICE, Budget
from .draft import Draft, each_labelled
from .office import ole
from .office.package import Package

_IMAGE = re.compile(r"!\[([^\]\n]*)\]\(assets/([^)\n]*)\)")
_IS_COMPRESSED, _HAS_PASSWORD = 0x1, 0x2
_PARAGRAPH_TEXT, _CONTROL = 67, 71
_NOTE_CONTROLS = {b"fn  ", b"en  ", b"head", b"foot", b"tcmt"}
_INLINE_CONTROL = re.compile(r"([\x01-\x09\x0b\x0c\x0e-\x17]).{6}\1|[\0-\x1f]", re.DOTALL)
_NOT_A_LETTER = re.compile(r"</?\w+>|[\W_]")


def read(blob: Blob, budget: Budget) -> Reading:
    try:
        import unhwp
    except ImportError:
        raise MissingExtraError.of("hwp", "Reading HWP") from None

    data = blob.payload.data
    notes = list((_hwpx_notes if blob.mime_type == names.HWPX else _hwp_notes)(data, budget))
    options = unhwp.RenderOptions(escape_special_chars=False, max_heading_level=6)
    try:
        with unhwp.parse_bytes(data, render_options=options) as document:
            markdown = document.markdown.replace("\0", "")
            images = {image.name: image.data for image in document.images}
    except unhwp.UnhwpError as error:
        if error.kind in (unhwp.ErrorKind.ENCRYPTED, unhwp.ErrorKind.DISTRIBUTION_RESTRICTED):
            raise ole.locked() from None
        raise

    draft = Draft()
    by_stem = {_stem(name): name for name in images}

    def token(match: re.Match[str]) -> str:
        name = by_stem.get(_stem(match[2]))
        return draft.picture(images[name], name) if name else f"[image: {match[1]}]"

    body = _IMAGE.sub(token, markdown)
    for name, content in images.items():  # those that the text does not place come last
        if name.lower().endswith(".ole"):
            draft.lose("embedded objects of other programs")
        else:
            draft.picture(content, name)
    given = _bare(markdown) if notes else ""
    missed = (note for note in notes if _bare(note) not in given)
    return draft.reading(body, each_labelled("Note", missed))


def _stem(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0].lower()


def _bare(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


def _hwpx_notes(data: bytes, budget: Budget) -> Iterator[str]:
    package = Package(data, budget)
    manifest = "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise ole.locked()
    for path in package:
        if not path.startswith("Contents/section"):
            package.verify(path)
            continue
        for note in package.xml(path).iter("{*}footNote", "{*}endNote"):
            for paragraph in note.iter("{*}p"):
                yield "".join(word for run in paragraph.iter("{*}t") for word in run.itertext())


def _hwp_notes(data: bytes, budget: Budget) -> Iterator[str]:
    streams = ole.all_streams(ole.open_ole(data), budget)
    flags = streams["FileHeader",][36]
    if flags & _HAS_PASSWORD:
        raise ole.locked()
    for (folder, *_), content in streams.items():
        if flags & _IS_COMPRESSED and folder in ("BodyText", "DocInfo"):
            content = b"".join(_inflated(content, budget))
        elif flags & _IS_COMPRESSED and folder == "BinData":
            with suppress(zlib.error):  # a picture may be stored as it is
                deque(_inflated(content, budget), maxlen=0)
        if folder == "BodyText":
            yield from _notes_in(content)


def _notes_in(section: bytes) -> Iterator[str]:
    """The paragraphs of notes, headers and footers: records that lie deeper than their control."""
    at, control_level = 0, None
    while at < len(section):
        (header,) = unpack_from("<I", section, at)
        tag, level, size, at = header & 0x3FF, header >> 10 & 0x3FF, header >> 20, at + 4
        if size == 0xFFF:
            size, at = unpack_from("<I", section, at)[0], at + 4
        body, at = section[at : at + size], at + size
        if control_level is None or level <= control_level:
            control_level = level if tag == _CONTROL and body[3::-1] in _NOTE_CONTROLS else None
        elif tag == _PARAGRAPH_TEXT:
            yield _INLINE_CONTROL.sub(" ", body.decode("utf-16-le", errors="ignore")).strip()


def _inflated(packed: bytes, budget: Budget) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof:
        piece = inflater.decompress(packed, 16 * SLICE)
        packed = inflater.unconsumed_tail
        budget.spend(size=len(piece))
        if not piece and not inflater.eof:
            raise zlib.error
        yield piece
