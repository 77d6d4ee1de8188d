"""Word 6 and 95 store text in the code page of its font, and office-oxide takes it for Western."""

from __future__ import annotations

import re
from collections.abc import Iterator
from struct import unpack_from
from typing import Any

CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
"""By the number of a font's character set."""
_LATIN = {1250, 1254, 1257, 1258}
_FONTS, _TEXT = 0xD0, 0x18
_NO_WESTERN_WORD = re.compile(rb"[\xc0-\xfe]{4}")
_STORED = {ord(bytes([code]).decode("cp1252", "ignore") or chr(code)): code for code in range(256)}


def code_page(main: bytes, stated: int | None) -> int | None:
    """None for Western text. `stated` is the code page of the file's properties."""
    pages = [CODE_PAGES.get(charset) for charset in _character_sets(main)]
    if stated in CODE_PAGES.values():
        pages.insert(0, stated)
    start, end = unpack_from("<II", main, _TEXT)
    # Word also lists fonts that the text does not use, so the text has to bear a script out.
    if _NO_WESTERN_WORD.search(main, start, end):
        return next((page for page in pages if page and page not in _LATIN), None)
    return pages[0] if pages and pages[0] in _LATIN else None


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


def _character_sets(main: bytes) -> Iterator[int]:
    start, size = unpack_from("<II", main, _FONTS)
    fonts, at = main[start : start + size], 2
    while at + 4 < len(fonts):
        yield fonts[at + 4]
        at += fonts[at] + 1
