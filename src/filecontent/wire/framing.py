"""From the bytes of a stream to its events. An event that is cut off is never handed out."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import Any, Protocol

from ..data.surrogates import leniently_parsed


class Framing(Protocol):
    def events(self, piece: bytes) -> Iterator[Any]:
        """The events that `piece` completes. An empty piece ends the stream."""


class JsonLines:
    def __init__(self) -> None:
        self._unfinished: list[bytes] = []

    def _lines(self, piece: bytes) -> list[bytes]:
        *lines, rest = (piece or b"\n\n").split(b"\n")
        if lines:
            lines[0] = b"".join([*self._unfinished, lines[0]])
            self._unfinished.clear()
        self._unfinished.append(rest)
        return lines

    def events(self, piece: bytes) -> Iterator[Any]:
        return (leniently_parsed(line) for line in self._lines(piece) if line.strip())


class ServerSentEvents(JsonLines):
    """Only the data counts: every API repeats an event's name in it."""

    def __init__(self) -> None:
        super().__init__()
        self._data: list[bytes] = []
        self._stray: list[bytes] = []

    def events(self, piece: bytes) -> Iterator[Any]:
        for line in self._lines(piece):
            if line.startswith(b"data:"):
                self._data.append(line[5:])
            elif line.startswith((b"{", b"}", b" ")):  # Gemini sends an error as bare JSON
                self._stray.append(line)
            elif not line.strip():
                data = b"\n".join(self._data or self._stray).strip()
                self._data, self._stray = [], []
                if data and data != b"[DONE]":
                    yield leniently_parsed(data)


class AwsEventStream:
    """Binary frames. Each becomes `{name: payload}`, or `{"error": ...}` for an exception."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def events(self, piece: bytes) -> Iterator[Any]:
        self._buffer += piece
        while len(self._buffer) >= 12:
            total, header_size, checksum = struct.unpack_from(">III", self._buffer)
            if checksum != zlib.crc32(self._buffer[:8]) or total < 16:
                raise ValueError("bad prelude")
            if len(self._buffer) < total:
                return
            frame = bytes(self._buffer[:total])
            del self._buffer[:total]
            if int.from_bytes(frame[-4:]) != zlib.crc32(frame[:-4]):
                raise ValueError("bad checksum")
            headers = dict(_string_headers(frame[12 : 12 + header_size]))
            payload = leniently_parsed(frame[12 + header_size : -4] or b"{}")
            if headers.get(":message-type") == "event":
                yield {headers[":event-type"]: payload}
            else:
                code = headers.get(":exception-type") or headers.get(":error-code")
                message = payload.get("message") or headers.get(":error-message")
                yield {"error": {"code": code, "message": message}}
        if self._buffer and not piece:
            raise ValueError("cut-off frame")


_FIXED_HEADER_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}
_STRING_HEADER = 7


def _string_headers(data: bytes) -> Iterator[tuple[str, str]]:
    while data:
        name, kind, data = data[1 : 1 + data[0]], data[1 + data[0]], data[2 + data[0] :]
        size = _FIXED_HEADER_SIZES.get(kind, 2 + int.from_bytes(data[:2]))
        if kind == _STRING_HEADER:
            yield name.decode(), data[2:size].decode()
        data = data[size:]
