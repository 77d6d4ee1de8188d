"""Base64 as mail has it: in lines, in several padded blocks, or with a mailing list's footer.

The standard library would stop at the first padding, and pass over damage in silence.
"""

from __future__ import annotations

import re

import pybase64

_MAX_FOOTER = 8192
_DIGITS = rb"[A-Za-z0-9+/]"
# The first line that is no base64, with any lone words between it and a blank line.
_FOOTER = re.compile(
    rb"(?m)(?:(?<=\n)\r?\n(?:[A-Za-z]{1,19}\r?\n){1,3})?^(?![ \t]*+(?:%s++=*+)*+=?\s*?$)" % _DIGITS
)
_OPENS_AS_TEXT = re.compile(rb"\s*(?:[-_=*~]{2}|\S+ +\S)")
_FULL_LINE = re.compile(rb"(?m)^%s{60,}=*\s*?$" % _DIGITS)


def content_and_footer(encoded: bytes) -> tuple[bytes, bytes]:
    end = _footer_start(encoded)
    blocks = encoded[:end].translate(None, b" \t\r\n\v\f").split(b"=")
    content = (pybase64.b64decode(one + b"=" * (-len(one) % 4), validate=True) for one in blocks)
    return b"".join(content), encoded[end:]


def _footer_start(encoded: bytes) -> int:
    """Damage is not taken for a footer."""
    start = encoded.find(b"\n", max(len(encoded) - _MAX_FOOTER, 0)) + 1
    if not (start and (found := _FOOTER.search(encoded, start))):
        return len(encoded)
    at = found.start()
    around = encoded[max(at - 8, 0) : at + 2].replace(b"\r", b"")
    is_set_off = b"\n\n" in around or b"=\n" in around or _OPENS_AS_TEXT.match(encoded, at)
    return at if is_set_off and not _FULL_LINE.search(encoded, at) else len(encoded)
