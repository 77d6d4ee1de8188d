"""The compression of a message's RTF body, by [MS-OXRTFCP]."""

from __future__ import annotations

import zlib

from ...errors import DamagedFileError

_WINDOW = 4096
_PRELUDE = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript "
    rb"\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
"""What the window holds at the start."""
_ALL_BITS = 0xFFFFFFFF


def decompressed(data: bytes) -> bytes:
    packed_size, size, check = (int.from_bytes(data[at : at + 4], "little") for at in (0, 4, 12))
    method, packed = data[8:12], data[16 : 4 + packed_size]
    if method == b"MELA":
        return data[16 : 16 + size]
    # Its checksum is that of ZIP without the inversions before and after.
    if method != b"LZFu" or zlib.crc32(packed, _ALL_BITS) ^ _ALL_BITS != check:
        raise DamagedFileError("it is damaged: its body cannot be unpacked")
    return _expanded(packed)


def _expanded(packed: bytes) -> bytes:
    """Each bit of a leading byte announces a byte as it is, or a stretch of the window."""
    text = bytearray(b" " * _WINDOW + _PRELUDE)
    at, flags = 0, 1
    while at < len(packed):
        if flags == 1:  # all eight are used
            flags, at = packed[at] | 0x100, at + 1
            continue
        if flags & 1:
            place, length = divmod(int.from_bytes(packed[at : at + 2]), 16)
            distance, length = (len(text) - place) % _WINDOW, length + 2
            if not distance:
                break
            stretch = text[len(text) - distance : len(text) - distance + length]
            text += stretch if distance >= length else (stretch * length)[:length]
            at += 2
        else:
            text.append(packed[at])
            at += 1
        flags >>= 1
    return bytes(text[_WINDOW + len(_PRELUDE) :])
