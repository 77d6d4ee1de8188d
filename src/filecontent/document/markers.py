"""The markers that tell a model where a file begins and ends, and what it is called."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from unicodedata import category

from ..data.blob import Blob
from .model import Figure
from .page_lists import spelled
from .reading import Reading

_LOOKS_LIKE_MARKER = re.compile(r"<\s*+/?\s*+file", re.IGNORECASE)
_ESCAPES = str.maketrans({'"': "&quot;", "<": "&lt;", ">": "&gt;"})
MAX_ALT_TEXT = 200
"""A longer one follows the marker."""


def printable(name: str) -> str:
    """The name with escapes for control characters and for bytes that were not decodable."""
    if name.isprintable():
        return name
    return "".join(c if c.isprintable() or category(c) == "Zs" else ascii(c)[1:-1] for c in name)


def quoted(name: str) -> str:
    """The real name, which cannot close its quotes or the marker, or start a line."""
    return f'"{printable(name).translate(_ESCAPES)}"'


def is_imitated(text: str) -> bool:
    return bool(_LOOKS_LIKE_MARKER.search(text))


def of_file(blob: Blob, reading: Reading) -> tuple[str, str]:
    """The opening and closing marker for a converted file.

    If the file imitates a marker, the real ones carry the hash of its text, which it cannot hold.
    """
    name = f"file-{_hash_of(reading.parts)}" if reading.imitates_markers else "file"
    return f"<{name} name={quoted(blob.name)}>" if blob.name else f"<{name}>", f"</{name}>"


def enclosed(text: str, name: str, at: str = "") -> str:
    """Some of a file's text between markers that it cannot imitate. `at` says where it stands."""
    tag = f"file-{_hash_of([text])}" if is_imitated(text) else "file"
    return f"<{tag} name={quoted(name)}{at and f' at={quoted(at)}'}>\n{text}\n</{tag}>"


def _hash_of(parts: Iterable[object]) -> str:
    import hashlib

    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            digest.update(part.encode(errors="replace") + b"\n")
    return digest.hexdigest()[:16]


def as_text(part: str | Figure) -> str:
    """For a reader who sees no pictures."""
    return part if isinstance(part, str) else picture(caption(part), is_shown=False)


def label(name: str) -> str:
    """What goes before a file that is sent as it is."""
    return f"[Attached file {quoted(name)}]"


def original_pages(numbers: Sequence[int]) -> str:
    """What goes before some pages of a file that are sent as they are."""
    pages = f"page{'s' * (len(numbers) > 1)} {spelled(numbers)}"
    return f"[The next file is {pages} of the original; cite it by that numbering]"


def caption(figure: Figure) -> str:
    """Its label, with its alternative text if that is short."""
    alt = " ".join(figure.alt.split())
    return f"{figure.label}: {alt}" if 0 < len(alt) <= MAX_ALT_TEXT else figure.label


def picture(name: str, *, is_shown: bool) -> str:
    """What stands where a picture was. The name may hold the document's own words."""
    return f"[{quoted(name)[1:-1]}{'' if is_shown else ': not shown'}]"


def recognised(name: str) -> str:
    """What goes before the text that was read in a picture."""
    return f"[{quoted(name)[1:-1]}: not shown; its text follows, recognised by OCR]"


def unread(name: str, reason: str) -> str:
    """What stands for a file, inside an archive or a mail, that the model cannot be given."""
    return f"[File {quoted(name)} is not included: {quoted(reason)[1:-1]}]"
