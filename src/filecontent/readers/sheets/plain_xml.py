"""The XML of an XLSX sheet or of its shared strings, in pieces that patterns can read.

Plain XML has only tags, text and the five named entities: no prefixes on the workbook's tags, no
comments, CDATA or processing instructions. Runs of rows or strings that are plain already pass
straight through, which is several times faster than parsing them. A parser respells all the rest.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE, iterdecode
from collections.abc import Iterator
from html import escape
from itertools import chain
from xml.parsers.expat import ParserCreate

from ..budget import check_markup

_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_UTF_16 = {BOM_UTF16_LE: "utf-16", BOM_UTF16_BE: "utf-16", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}
_CHARACTER_REFERENCE = re.compile(r"&#(?:x0*([0-9A-Fa-f]{1,5})|0*([0-9]{1,6}));")
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def pieces(slices: Iterator[bytes], tag: str) -> Iterator[str]:
    """Each but the last ends with an element called `tag`."""
    parser, any_end = _Respeller(tag), re.compile(rf"</(?:[^\s<>:]+:)?{tag}>")
    rest = ""
    for text in _decoded(slices):
        text, rest = rest + text, ""
        if not parser.end_tag and (first := any_end.search(text)):
            yield parser.respelled(text[: first.end()])
            text = text[first.end() :]
        if parser.end_tag and (last := text.rfind(parser.end_tag)) >= 0:
            end = last + len(parser.end_tag)
            text, rest = text[:end], text[end:]
            if plain := _without_parsing(text, parser):
                yield plain
                continue
        yield parser.respelled(text)
    yield parser.respelled(rest, is_last=True)


def _decoded(slices: Iterator[bytes]) -> Iterator[str]:
    first = next(slices, b"")
    declared = _ENCODING.match(first)
    encoding = declared[1].decode() if declared else _UTF_16.get(first[:2], "utf-8")
    return iterdecode(chain([first], slices), encoding)


def _without_parsing(xml: str, parser: _Respeller) -> str | None:
    """Whole elements that follow the parser's last, or None if it must see them."""
    prefix = parser.end_tag[2 : parser.end_tag.find(":") + 1]
    # One character is found many times faster than two.
    if any(sign in xml and f"<{sign}" in xml for sign in "!?") or (
        ":" in xml and any(f"<{other}:" in xml for other in parser.prefixes - {prefix[:-1]})
    ):
        return None
    if "x" in xml and "xmlns" in xml:
        return None
    if prefix:
        xml = xml.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</")
    if "\r" in xml:
        xml = xml.replace("\r\n", "\n").replace("\r", "\n")
    if "#" in xml:  # openpyxl writes all but ASCII in this way
        xml = _CHARACTER_REFERENCE.sub(_character, xml)
        return None if "&#" in xml else xml
    return xml


def _character(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return _escaped(chr(code)) if code and not 0xD800 <= code <= 0xDFFF else "\ufffd"


def _escaped(text: str) -> str:
    return escape(text, quote=False).replace('"', "&quot;").replace("'", "&apos;")


class _Respeller:
    """Elements and attributes of other namespaces are left out, but for the ids of relations."""

    def __init__(self, tag: str) -> None:
        self.end_tag = ""
        """As it was spelled, if the last that the parser saw is the end of a `tag`."""
        self.prefixes: set[str] = set()
        """Those that have stood for the workbook's namespace."""
        self._tag = tag
        self._namespaces = {"", _MAIN}
        self._declared: list[tuple[str | None, str | None]] = []
        self._open: list[str] = []  # empty for a foreign element
        self._written: list[str] = []
        self._finished = self._bytes_fed = 0
        self._last_end = -1
        self._parser = parser = ParserCreate("utf-8", " ")
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartNamespaceDeclHandler = lambda *binding: self._declared.append(binding)
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text

    def respelled(self, xml: str, *, is_last: bool = False) -> str:
        """What follows the last whole `tag` is held back."""
        data = xml.encode()
        self._parser.Parse(data, is_last)
        last_tag = data.rfind(b"</")
        is_at_end = last_tag >= 0 and self._last_end == self._bytes_fed + last_tag
        is_at_end = is_at_end and data.find(b">", last_tag) == len(data) - 1
        self.end_tag = data[last_tag:].decode() if is_at_end else ""
        self._bytes_fed += len(data)
        ready = slice(None if is_last else self._finished)
        plain, self._finished = "".join(self._written[ready]), 0
        del self._written[ready]
        check_markup(len(self._written) // 2)
        return plain

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        namespace, _, tag = name.rpartition(" ")
        if not self._open:
            self._namespaces.add(namespace)
        while self._declared:
            prefix, meaning = self._declared.pop()
            if prefix and meaning in self._namespaces:
                self.prefixes.add(prefix)
        self._open.append(tag if namespace in self._namespaces else "")
        check_markup(len(self._open))
        if self._open[-1]:
            settings = (
                f' {key.rpartition(" ")[2]}="{_escaped(value)}"'
                for key, value in attributes.items()
                if " " not in key or key.endswith(" id")
            )
            self._written.append(f"<{tag}{''.join(settings)}>")

    def _end(self, _name: str) -> None:
        if tag := self._open.pop():
            self._written.append(f"</{tag}>")
        if tag == self._tag:
            self._finished, self._last_end = len(self._written), self._parser.CurrentByteIndex

    def _text(self, text: str) -> None:
        if self._open[-1]:
            self._written.append(_escaped(text))

    def _refuse_doctype(self, *_: object) -> None:
        raise ValueError("Office files may not declare entities or defaults")
