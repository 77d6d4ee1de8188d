"""Base64 as mail has it: in lines, in several padded blocks, or with a mailing list's footer."""

from __future__ import annotations

import re

import pybase64

from ..budget import SLICE

_MAX_FOOTER = 8192
_DIGITS = r"[A-Za-z0-9+/]"
# The first line that is no base64, with any lone words between it and a blank line.
_FOOTER = re.compile(
    rf"(?m)(?:(?<=\n)\r?\n(?:[A-Za-z]{{1,19}}\r?\n){{1,3}})?^(?![ \t]*+(?:{_DIGITS}++=*+)*+=?\s*?$)"
)
_OPENS_AS_TEXT = re.compile(r"\s*(?:[-_=*~]{2}|\S+ +\S)")
_FULL_LINE = re.compile(rf"(?m)^{_DIGITS}{{60,}}=*\s*?$")


def without_footer(encoded: str) -> tuple[str, str]:
    """The base64, and the text after it. Damage is not taken for a footer."""
    start = encoded.find("\n", max(len(encoded) - _MAX_FOOTER, 0)) + 1
    found = _FOOTER.search(encoded, start) if start else None
    if not found:
        return encoded, ""
    digits, footer = encoded[: found.start()], encoded[found.start() :]
    before = digits[-8:].replace("\r", "") + footer[:2].replace("\r", "")
    is_set_off = "\n\n" in before or "=\n" in before or _OPENS_AS_TEXT.match(footer)
    return (digits, footer) if is_set_off and not _FULL_LINE.search(footer) else (encoded, "")


def decoded(encoded: str) -> bytes:
    """The standard library would hold the GIL throughout, and hand back damaged base64 as it is."""
    pieces: list[bytes] = []
    rest = ""
    for at in range(0, len(encoded), SLICE):
        *blocks, digits = (rest + "".join(encoded[at : at + SLICE].split())).split("=")
        whole = len(digits) // 4 * 4
        pieces += map(_block, [*blocks, digits[:whole]])
        rest = digits[whole:]
    return b"".join([*pieces, _block(rest)])


def _block(digits: str) -> bytes:
    return pybase64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
