"""Word 6 and 95 store text in the code page of its font, and office-oxide takes it for Western."""

from __future__ import annotations

import re
from collections.abc import Iterator
from struct import unpack_from
from typing import Any

from ...document.losses import Loss
from ..mail.code_pages import of_locale
from ..text.plain_text import guessed_encoding

CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
"""By the number of a font's character set."""
_LATIN = {1250, 1254, 1257, 1258}
_LANGUAGE, _TEXT, _FONTS = 0x06, 0x18, 0xD0
# Before fonts had character sets, each script had fonts of its own, such as "Arial CE".
_BY_LAST_WORD = {b"ce": 1250, b"cyr": 1251, b"greek": 1253, b"tur": 1254, b"baltic": 1257}
_BY_ENCODING = {f"cp{page}": page for page in CODE_PAGES.values()}
_BY_ENCODING |= {"iso8859-2": 1250, "iso8859-7": 1253, "iso8859-8": 1255, "iso8859-13": 1257}
_SPACES = bytes.maketrans(bytes(range(32)), b" " * 32)  # marks of cells and fields look binary
_NO_WESTERN_WORD = re.compile(rb"[\xc0-\xfe]{4}")
_STORED = {ord(bytes([code]).decode("cp1252", "ignore") or chr(code)): code for code in range(256)}


def code_page(main: bytes, stated: int | None, lost: list[Loss]) -> int | None:
    """None for Western text. `stated` is the code page of the file's properties."""
    start, end = unpack_from("<II", main, _TEXT)
    text = main[start:end].translate(_SPACES)
    if text.isascii():
        return None
    fonts = list(_pages_of_fonts(main))
    said = [stated, of_locale(unpack_from("<H", main, _LANGUAGE)[0]), *fonts[:1]]
    named = [page for page in (*said, *fonts) if page in CODE_PAGES.values()]
    guess = _BY_ENCODING.get(guessed_encoding(text))
    # Word also lists fonts that the text does not use, so the text has to bear a script out.
    scripts = [page for page in named if page not in _LATIN]
    if scripts and guess not in _LATIN and _NO_WESTERN_WORD.search(text):
        return guess if guess in scripts else scripts[0]
    if latin := next((page for page in said if page in _LATIN), None):
        return latin
    if stated == 1252 and not named:
        return None
    rivals = filter(None, (guess, *_LATIN.intersection(named)))
    western = text.decode("cp1252", "replace")
    if all(text.decode(f"cp{page}", "replace") == western for page in rivals):
        return None
    lost.append(Loss("characters", f"certainty about its encoding: cp{guess or 1252} is a guess"))
    return guess


def recoded(node: Any, page: int) -> Any:
    """office-oxide's tree, with its text read again."""
    if isinstance(node, str):
        stored = node.translate(_STORED)
        return re.sub(
            "[\0-\xff]+",
            lambda run: run[0].encode("latin-1").decode(f"cp{page}", "replace"),
            stored,
        )
    if isinstance(node, dict):
        return {key: recoded(value, page) for key, value in node.items()}
    return [recoded(item, page) for item in node] if isinstance(node, list) else node


def _pages_of_fonts(main: bytes) -> Iterator[int | None]:
    start, size = unpack_from("<II", main, _FONTS)
    fonts, at = main[start : start + size], 2
    while at + 4 < len(fonts):
        name = fonts[at + 6 : at + fonts[at] + 1].partition(b"\0")[0].lower()
        yield CODE_PAGES.get(fonts[at + 4]) or _BY_LAST_WORD.get(name.rpartition(b" ")[2])
        at += fonts[at] + 1
