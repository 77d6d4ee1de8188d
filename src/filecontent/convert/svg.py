"""An SVG as its source, which holds its labels, and as a picture, which shows what it means."""

from __future__ import annotations

import copy
import re
from dataclasses import replace
from functools import partial

from .reading import Picture, Reading, Source

_EMBEDDED_DATA = re.compile(r"data:([\w.+/-]*+)[\w;=-]{0,60};base64,(?:[\w+/=\s]++|&#\w+;)*+")


def read(source: Source) -> Reading:
    from . import text

    markup = "".join(part for part in text.read(source).parts if isinstance(part, str))
    # The picture is remembered on the file's payload, so it must hold another.
    twin = replace(source, payload=copy.copy(source.payload))
    picture = Picture("drawing", partial(rasterised, twin))
    return Reading((_EMBEDDED_DATA.sub(r"[embedded \1 data]", markup), picture))


def rasterised(source: Source) -> Source:
    """The drawing as a PNG."""
    from .svg_render import render

    return source.payload.remember("rasterised", lambda: render(source.payload.data))
