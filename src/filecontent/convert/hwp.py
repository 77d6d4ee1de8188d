"""Hangul word processor files, HWP 5 and HWPX."""

from __future__ import annotations

import re
import zlib

from ..errors import MissingExtraError
from ..media_types import names
from . import zips
from .draft import Draft
from .office import ole
from .reading import Reading, Source
from .unpacking import SLICE, Budget, budgeted, check_markup

_IMAGE = re.compile(r"!\[([^\]\n]*)\]\(assets/([^)\n]*)\)")
_IS_COMPRESSED, _HAS_PASSWORD = 0x1, 0x2


@budgeted
def read(source: Source, budget: Budget) -> Reading:
    try:
        import unhwp
    except ImportError:
        raise MissingExtraError.of("hwp", "Reading HWP") from None

    data = source.payload.data
    (_check_hwpx if source.mime_type == names.HWPX else _check_hwp)(data, budget)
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
    return draft.reading(body)


def _stem(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0].lower()


def _check_hwpx(data: bytes, budget: Budget) -> None:
    """unhwp passes over the parts that it cannot unpack, so each is tried here first."""
    archive = zips.open_zip(data, budget)
    for entry in archive.infolist():
        tags = 0
        for piece in zips.slices(archive, entry):
            if entry.filename == "META-INF/manifest.xml" and b"encryption-data" in piece:
                raise ole.locked()
            tags += piece.count(b"<") if entry.filename.endswith(".xml") else 0
            check_markup(tags)


def _check_hwp(data: bytes, budget: Budget) -> None:
    container = ole.open_ole(data)
    flags = ole.stream(container, "FileHeader")[36]
    if flags & _HAS_PASSWORD:
        raise ole.locked()
    for path in container.listdir():
        packed = ole.stream(container, path)
        if flags & _IS_COMPRESSED and path[0] in ("BodyText", "DocInfo", "BinData"):
            try:
                _inflate(packed, budget)
            except zlib.error:
                if path[0] != "BinData":  # a picture may be stored as it is
                    raise


def _inflate(packed: bytes, budget: Budget) -> None:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof:
        piece = inflater.decompress(packed, 16 * SLICE)
        packed = inflater.unconsumed_tail
        budget.spend(size=len(piece))
        if not piece and not inflater.eof:
            raise zlib.error
