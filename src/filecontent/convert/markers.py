"""The markers that tell a model where a file begins and ends, and what it is called."""

from __future__ import annotations

import re
from collections.abc import Iterable

_LOOKS_LIKE_MARKER = re.compile(r"<\s*+/?\s*+file", re.IGNORECASE)
_ESCAPES = str.maketrans({'"': "&quot;", "<": "&lt;", ">": "&gt;"})


def quoted(name: str) -> str:
    """The real name, which cannot close its quotes or the marker, or start a line."""
    printable = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)
    return f'"{printable.translate(_ESCAPES)}"'


def around(name: str, texts: Iterable[str]) -> tuple[str, str]:
    """The opening and closing marker for a file that holds `texts`.

    If the file imitates a marker, the real ones carry the hash of its text, which it cannot hold.
    """
    tag = "file"
    if imitations := [text for text in texts if _LOOKS_LIKE_MARKER.search(text)]:
        import hashlib

        digest = hashlib.sha256("".join(imitations).encode(errors="replace"))
        tag += "-" + digest.hexdigest()[:16]
    return f"<{tag} name={quoted(name)}>" if name else f"<{tag}>", f"</{tag}>"


def label(name: str) -> str:
    """What goes before a file that is sent as it is."""
    return f"[Attached file {quoted(name)}]"
