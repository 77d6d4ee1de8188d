"""An SVG as its source, which holds its labels, and as a picture, which shows what it means."""

from __future__ import annotations

import re
import sys
from importlib.util import find_spec
from pathlib import Path
from xml.parsers import expat

from ..blob import Blob
from ..document.model import Figure, Page
from ..document.reading import Reading
from ..errors import DamagedFileError, LimitError, UnsupportedFileError
from ..media_types import names
from ..payload import Payload
from .text import decode

_EMBEDDED_DATA = re.compile(r"data:([\w.+/-]*+)[\w;=-]{0,60};base64,(?:[\w+/=\s]++|&#\w+;)*+")
_MAX_SECONDS = 10.0
_SLICE = 256 * 1024


def read(blob: Blob, budget: object) -> Reading:
    markup = _markup(blob)
    parser = expat.ParserCreate()
    try:
        for at in range(0, len(markup), _SLICE):  # the parser holds the GIL
            parser.Parse(markup[at : at + _SLICE], False)
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise DamagedFileError(f"its XML is cut short or wrong at line {error.lineno}") from None
    picture = Figure(Page(0), label="drawing")
    return Reading((_EMBEDDED_DATA.sub(r"[embedded \1 data]", markup), picture))


def rasterised(blob: Blob) -> Blob:
    """The drawing as a PNG."""
    return blob.payload.remember("rasterised", lambda: _drawn(_markup(blob)))


def _markup(blob: Blob) -> str:
    return decode(blob.payload.data, blob.charset).strip()


def _drawn(markup: str) -> Blob:
    import subprocess

    resvg = find_spec("resvg_py")
    # In a frozen application, the executable is the application and would start again.
    if not (resvg and resvg.origin and sys.executable) or getattr(sys, "frozen", False):
        raise UnsupportedFileError("drawing an SVG needs a Python interpreter with resvg-py")
    script, packages = Path(__file__).with_name("svg_render.py"), Path(resvg.origin).parents[1]
    try:
        child = subprocess.run(
            [sys.executable, "-I", "-S", script, packages],
            input=markup.encode(),
            cwd=script.parent,  # resvg tries even "#name" as a file, and there is none here
            capture_output=True,
            timeout=_MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise LimitError(f"it takes more than {_MAX_SECONDS:g} seconds to draw") from None
    if child.returncode:
        raise DamagedFileError("it is damaged, or too intricate to draw")
    return Blob(Payload(child.stdout), names.PNG, "drawing.png")
