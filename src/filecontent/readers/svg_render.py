"""Draws the SVG on standard input as a PNG on standard output.

This runs in a child interpreter, because resvg holds the GIL, cannot be interrupted, and
overflows the stack on deep nesting. Its one argument is the folder that holds `resvg_py`.
"""

import re
import sys
from contextlib import suppress
from xml.etree import ElementTree

_SIDE = 1400
_MAX_MEMORY = 768 * 1024**2
_INSIDE_THE_FILE = re.compile(r"#[^/\\]*\Z|data:[^,]*,")


def _self_contained(markup: str) -> str:
    """Without references to other files, which resvg would read from the disk."""
    root = ElementTree.fromstring(markup)
    if root.tag == "svg":  # as copied out of a web page
        root.set("xmlns", "http://www.w3.org/2000/svg")
    for element in root.iter():
        for name, target in element.items():
            if name.endswith("href") and not _INSIDE_THE_FILE.match(target):
                del element.attrib[name]
    return ElementTree.tostring(root, "unicode")


def _main() -> None:
    sys.path.append(sys.argv[1])
    import resvg_py

    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    markup = _self_contained(sys.stdin.buffer.read().decode())
    sys.stdout.buffer.write(resvg_py.svg_to_bytes(markup, width=_SIDE, height=_SIDE, dpi=96))


if __name__ == "__main__":
    _main()
