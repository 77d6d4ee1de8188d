"""Which characters a PDF's glyphs stand for, where its fonts do not say so plainly."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict

from ..runs import symbol
from .text_layer import BREAK, Font, Fragment

UNKNOWN = "\ufffd"

_ODD = re.compile("[\0-\x1f\x7f-\x9f\u210e\ud800-\uf8ff\ufb00-\ufb06\ufffd\uffff]")
_MEANINGLESS = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]")
_SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")
_ANY_CODE = re.compile("[!-\xff\uf020-\uf0ff]")
_PLAIN_FORMS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
    # Adobe's private codes for old-style digits and small capitals.
    | {chr(0xF700 + ord(c)): c.upper() for c in "0123456789abcdefghijklmnopqrstuvwxyz"}
    # The italic letters of formulas, which cost several tokens each and which no search finds.
    | {
        chr(code): unicodedata.normalize("NFKC", chr(code))
        for code in (0x210E, *range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C))
    }
)


def decode(fragments: list[Fragment]) -> bool:
    """Mends each text, and marks what is unknown. True if any codes had to be taken on trust."""
    unmapped: defaultdict[Font, list[Fragment]] = defaultdict(list)
    for fragment in fragments:
        font = fragment.look.font
        if font.dingbats:
            fragment.text = _as_symbols(fragment.text, _ANY_CODE, font.dingbats)
        elif fragment.is_unmapped:
            unmapped[font].append(fragment)
        if _ODD.search(fragment.text):
            text = fragment.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            if "Symbol" in font.name or len(text) == 1:
                text = _as_symbols(text, _SYMBOL_CODE, "Symbol" if "Symbol" in font.name else "")
            fragment.text = text.translate(_PLAIN_FORMS)
    is_trusting = False
    for font, its_fragments in unmapped.items():
        if _are_ascii("".join(fragment.text for fragment in its_fragments), font):
            is_trusting = True
        else:
            for fragment in its_fragments:
                fragment.text = re.sub(f"[^{BREAK}]", UNKNOWN, fragment.text)
    for fragment in fragments:
        if not fragment.text.isprintable():
            fragment.text = _MEANINGLESS.sub(UNKNOWN, fragment.text)
    return is_trusting


def _as_symbols(text: str, codes: re.Pattern[str], font: str) -> str:
    return codes.sub(lambda code: symbol(ord(code[0]), font), text)


def _are_ascii(codes: str, font: Font) -> bool:
    """Plotting programs and old TeX give no map, but keep each letter at its usual code."""
    if font.is_type_3:
        return len(_MEANINGLESS.findall(codes)) < len(codes) / 10
    return sum("a" <= code <= "z" for code in codes) > len(codes) / 2
