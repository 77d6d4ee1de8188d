"""An SVG as its source, which holds its labels, and as a picture, which shows what it means."""

from __future__ import annotations

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree
from xml.parsers import expat

from ...data.blob import Blob
from ...data.media_types import names
from ...data.payload import Payload
from ...document.model import Document, Figure, Page, Verbatim
from ...errors import DamagedFileError
from ..budget import Budget
from ..damage import damage
from ..text.plain_text import decode

_EMBEDDED_DATA = re.compile(r"data:([\w.+/-]*+)[\w;=-]{0,60};base64,(?:[\w+/=\s]++|&#\w+;)*+")
# With a "#" before its comma it is no data URL, and resvg would open it as a path.
_INSIDE_THE_FILE = re.compile(r"#[^/\\]*\Z|data:[^,#]*,")
_MAX_DEPTH = 256
_STACK_BYTES = 64 * 1024**2  # resvg takes some 35 KB a level, and Windows gives a thread 2 MB
_SIDE = 1400


def read(blob: Blob, budget: Budget) -> Document:
    markup, lost = decode(blob.payload.data, blob.charset)
    try:
        expat.ParserCreate().Parse(markup.strip(), True)
    except expat.ExpatError as error:
        raise DamagedFileError(f"its XML is cut short or wrong at line {error.lineno}") from None
    shortened = _EMBEDDED_DATA.sub(r"[embedded \1 data]", markup.strip())
    return Document.of([Verbatim(shortened), Figure(Page(0), label="drawing")], lost)


def rasterised(blob: Blob) -> Blob:
    """The drawing as a PNG."""
    return blob.payload.remember(("rasterised", blob.charset), lambda: _drawn(blob))


@damage(ElementTree.ParseError, ValueError, of="SVG")
def _drawn(blob: Blob) -> Blob:
    import resvg_py

    markup = _self_contained(decode(blob.payload.data, blob.charset)[0].strip())
    usual = threading.stack_size(_STACK_BYTES)  # this is a worker's process, not the caller's
    try:
        with ThreadPoolExecutor(1) as thread:
            # resvg tries even "#name" as a path. Under a file, not a folder, it finds nothing.
            png = thread.submit(
                resvg_py.svg_to_bytes,
                markup,
                width=_SIDE,
                height=_SIDE,
                dpi=96,
                resources_dir=__file__,
            ).result()
    finally:
        threading.stack_size(usual)
    return Blob(Payload(png), names.PNG, "drawing.png")


def _self_contained(markup: str) -> str:
    """Without references to other files, which resvg would read from the disk."""
    root = ElementTree.fromstring(markup)
    if root.tag == "svg":  # as copied out of a web page
        root.set("xmlns", "http://www.w3.org/2000/svg")
    level = [root]
    for _ in range(_MAX_DEPTH):
        level = [child for parent in level for child in parent]
    if level:
        raise DamagedFileError("its elements are nested too deeply to be drawn")
    for element in root.iter():
        for name, target in element.items():
            if name.endswith("href") and not _INSIDE_THE_FILE.match(target):
                del element.attrib[name]
    return ElementTree.tostring(root, "unicode")
