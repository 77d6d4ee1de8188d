from __future__ import annotations

import resvg_py

from ..media_types import names
from ..payload import Payload
from .reading import Source


def render(data: bytes) -> Source:
    from xml.etree import ElementTree

    root = ElementTree.fromstring(data)
    for element in root.iter():
        for key, value in list(element.attrib.items()):
            if key.endswith("href") and not value.startswith(("#", "data:")):
                del element.attrib[key]
    png = resvg_py.svg_to_bytes(
        ElementTree.tostring(root, "unicode"), width=1400, height=1400, dpi=96
    )
    return Source(Payload(png), names.PNG, "drawing.png")
