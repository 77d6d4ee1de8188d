"""The page count of an ordinary PDF, from the three or four objects that state it.

Every native send needs the count. Starting a worker, or only importing a PDF library, takes longer
than the rest of the send, and no library bounds what a file can make it do. This does a fixed
amount of work at most and repairs nothing: whatever is unusual is left to PDFium, in a worker.
Clauses are those of ISO 32000-1.
"""

from __future__ import annotations

import re
import zlib
from typing import Any

Dictionary = dict[bytes, Any]
"""Its values are dictionaries, lists and tokens. An array of numbers or references is one token."""
Section = tuple[Dictionary, list[tuple[int, int, int]]]
"""A part of the index: its trailer, and each run's first object, count of entries and start."""

_ALLOWANCE = 8 * 1024**2  # bytes to scan or unpack, in all
_STEP = 256  # what a step in Python counts for
_TAIL = 1024
_ENTRY_BYTES = 20
_IN_FILE, _IN_STREAM = 1, 2
_PNG_UP = 2

_TOKEN = re.compile(
    rb"""(?:\s++|%[^\r\n]*+)*+(
        /[^][\s()<>/%]*+ | \d++\s++\d++\s++R | \w[\w.]*+ | [-+.][\d.]++
        | << | >> | \[[\d\sR]*+] | [][] | <[\w\s]*+>
        | \( (?: [^\\()]++ | \\. | \([^\\()]*+\) )*+ \)
    )""",
    re.VERBOSE | re.DOTALL,
)


class _UnusualError(ValueError):
    pass


def page_count(data: bytes) -> int | None:
    """None if the file is encrypted, or is in any way not as expected."""
    try:
        return _File(data).page_count()
    except (ValueError, LookupError, zlib.error):  # not a number, no such key, not deflated
        return None


class _File:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._allowance = _ALLOWANCE
        self._sections: dict[int, Section] = {}
        self._streams: dict[int, tuple[Dictionary, bytes]] = {}
        _expect(data.startswith(b"%PDF-"))
        self._newest = _number(data[-_TAIL:].rsplit(b"startxref", 1)[1].split()[0])

    def page_count(self) -> int:
        trailer, _ = self._section(self._newest)
        _expect(b"/Encrypt" not in trailer)
        pages = self._object(self._object(trailer[b"/Root"])[b"/Pages"])
        _expect(b"/Kids" in pages)
        return _number(pages[b"/Count"])

    def _object(self, reference: object) -> Dictionary:
        number = _number(_words(reference)[0])
        kind, place = self._entry(number)
        if kind == _IN_FILE:
            return self._dictionary(self._data, self._after_header(place, number))[0]
        _expect(kind == _IN_STREAM)  # 7.5.7
        kind, at = self._entry(place)
        _expect(kind == _IN_FILE)
        stream, content = self._stream(at, place)
        _expect(b"/DecodeParms" not in stream)
        first = _number(stream[b"/First"])
        self._spend(first * _STEP // 8)
        index = content[:first].split()
        offset = _number(index[2 * index[::2].index(b"%d" % number) + 1])
        return self._dictionary(content, first + offset)[0]

    def _entry(self, number: int) -> tuple[int, int]:
        """How an object's newest version is kept, and at what offset or in which object (7.5.6)."""
        waiting = [self._newest]
        while True:
            at = waiting.pop()
            trailer, runs = self._section(at)
            self._spend(_STEP * (1 + len(runs)))
            for first, count, start in runs:
                if not first <= number < first + count:
                    continue
                if at in self._streams:
                    return self._row(*self._streams[at], start + number - first)
                start += (number - first) * _ENTRY_BYTES
                offset, _, use = self._data[start : start + _ENTRY_BYTES].split()
                _expect(use == b"n")
                return _IN_FILE, _number(offset)
            waiting += [_number(trailer[key]) for key in (b"/Prev", b"/XRefStm") if key in trailer]

    def _section(self, at: int) -> Section:
        if at not in self._sections:
            keyword, end = self._token(self._data, at)
            self._sections[at] = self._table(end) if keyword == b"xref" else self._packed_table(at)
        return self._sections[at]

    def _table(self, at: int) -> Section:
        """Entries as lines of text (7.5.4)."""
        runs: list[tuple[int, int, int]] = []
        while True:
            first, at = self._token(self._data, at)
            if first == b"trailer":
                return self._dictionary(self._data, at)[0], runs
            count, at = self._token(self._data, at)
            following, end = self._token(self._data, at)
            start = end - len(following)
            runs.append((_number(first), _number(count), start))
            at = start + _number(count) * _ENTRY_BYTES

    def _packed_table(self, at: int) -> Section:
        """Entries as rows of a stream (7.5.8)."""
        trailer, _ = self._stream(at)
        index = _words(trailer.get(b"/Index") or b"0 %d" % _number(trailer[b"/Size"]))
        runs, start = [], 0
        for first, count in zip(index[::2], index[1::2], strict=True):
            self._spend(_STEP)
            runs.append((_number(first), _number(count), start))
            start += _number(count)
        return trailer, runs

    def _row(self, table: Dictionary, rows: bytes, index: int) -> tuple[int, int]:
        kind_width, place_width, rest = map(_number, _words(table[b"/W"]))
        _expect(kind_width == 1 and place_width <= 8 and rest <= 8)
        width = kind_width + place_width + rest
        if b"/DecodeParms" in table:
            # Each row is a tag, then its difference from the row above (7.4.4.4).
            parameters, stride = table[b"/DecodeParms"], width + 1
            _expect(isinstance(parameters, dict) and _number(parameters[b"/Predictor"]) >= 10)
            _expect(_number(parameters[b"/Columns"]) == width)
            above = rows[: (index + 1) * stride]
            self._spend(len(above))
            _expect(len(above) // stride == index + 1 == above[::stride].count(_PNG_UP))
            row = bytes(sum(above[column::stride]) % 256 for column in range(1, stride))
        else:
            row = rows[index * width : (index + 1) * width]
        return row[0], int.from_bytes(row[1 : 1 + place_width])

    def _stream(self, at: int, number: int | None = None) -> tuple[Dictionary, bytes]:
        if at not in self._streams:
            stream, end = self._dictionary(self._data, self._after_header(at, number))
            keyword, start = self._token(self._data, end)
            _expect(keyword == b"stream")
            start += 2 if self._data.startswith(b"\r\n", start) else 1
            end = self._data.index(b"endstream", start, start + self._allowance)
            self._spend(end - start)
            content = self._data[start:end]
            if b"/Filter" in stream:
                _expect(stream[b"/Filter"] in (b"/FlateDecode", [b"/FlateDecode"]))
                inflater = zlib.decompressobj()
                content = inflater.decompress(content, self._allowance)
                self._spend(len(content))
                _expect(inflater.eof)
            self._streams[at] = stream, content
        return self._streams[at]

    def _after_header(self, at: int, number: int | None) -> int:
        """Past "12 0 obj"."""
        found, at = self._token(self._data, at)
        _, at = self._token(self._data, at)
        keyword, at = self._token(self._data, at)
        _expect(keyword == b"obj" and number in (None, _number(found)))
        return at

    def _dictionary(self, data: bytes, at: int) -> tuple[Dictionary, int]:
        """The one that starts here, and where it ends."""
        token, at = self._token(data, at)
        _expect(token == b"<<")
        unclosed: list[list[Any]] = [[]]
        while True:
            token, at = self._token(data, at)
            if token in (b"<<", b"["):
                unclosed.append([])
            elif token == b"]":
                items = unclosed.pop()
                unclosed[-1].append(items)
            elif token == b">>":
                items = unclosed.pop()
                keys = items[::2]
                _expect(all(isinstance(key, bytes) for key in keys))
                dictionary = dict(zip(keys, items[1::2], strict=True))
                if not unclosed:
                    _expect(b"#" not in b"".join(keys))  # a key could be spelled in escapes
                    return dictionary, at
                unclosed[-1].append(dictionary)
            else:
                unclosed[-1].append(token)

    def _token(self, data: bytes, at: int) -> tuple[bytes, int]:
        match = _TOKEN.match(data, at, at + self._allowance)
        if not match:
            raise _UnusualError
        end = match.end()
        self._spend(_STEP + end - at)
        return match[1], end

    def _spend(self, effort: int) -> None:
        self._allowance -= effort
        if self._allowance <= 0:
            raise _UnusualError


def _expect(is_so: bool) -> None:
    if not is_so:
        raise _UnusualError


def _number(token: object) -> int:
    if isinstance(token, bytes) and token.isdigit() and len(token) <= 10:
        return int(token)
    raise _UnusualError


def _words(token: object) -> list[bytes]:
    """The numbers of an array or a reference."""
    if isinstance(token, bytes) and len(token) < _ALLOWANCE // _STEP:
        return token.strip(b"[]").split()
    raise _UnusualError
