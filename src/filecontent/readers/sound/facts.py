"""How long a recording is, and whether all of it is there. Nothing is decoded."""

from __future__ import annotations

import av
from av.container import InputContainer
from av.stream import Disposition

from ...data.payload import Payload
from ...document.places import clock
from ...errors import DamagedFileError
from .decoding import opened, timed_packets
from .values import RecordingFacts

_SLACK_SECONDS = 0.5
_STATING_THEIR_LENGTH = {"aiff", "ape", "asf", "avi", "caf", "flac", "flv", "matroska", "mov", "wv"}
_LENGTH_UNKNOWN = 0x7FFF0000  # a WAV that was written to a pipe states this or more
_OGG_PAGE, _OGG_HEADER_BYTES, _OGG_LAST_PAGE = b"OggS\0", 27, 4


def facts(payload: Payload) -> RecordingFacts:
    data = payload.data
    with opened(data) as container:
        sounds = container.streams.audio
        films = [
            s for s in container.streams.video if Disposition.attached_pic not in s.disposition
        ]
        packets = timed_packets(container, *sounds, *films)
        seconds = max((time.end for time, _ in packets), default=0)
        if seconds <= 0:
            raise DamagedFileError("it has neither sound nor pictures: it is empty or cut off")
        missing = ""
        if (stated := _stated_seconds(container, data)) > seconds + _SLACK_SECONDS:
            missing = f"all from {clock(seconds)} to {clock(stated)}, as the file is cut off"
        elif _ends_abruptly(data):
            missing = f"all after {clock(seconds)}, as the file is cut off"
        return RecordingFacts(seconds, bool(sounds), bool(films), missing, len(sounds))


def _stated_seconds(container: InputContainer, data: bytes) -> float:
    """0 where FFmpeg's figure is only a guess from the size of the file."""
    kind = container.format.name.partition(",")[0]
    if kind not in _STATING_THEIR_LENGTH and not (kind == "mp3" and _counts_its_frames(data)):
        return 0
    return ((container.duration or 0) - max(container.start_time or 0, 0)) / av.time_base


def _counts_its_frames(mp3: bytes) -> bool:
    tag_bytes = 0
    if mp3.startswith(b"ID3"):
        tag_bytes = sum(byte << 7 * place for place, byte in enumerate(reversed(mp3[6:10])))
    return any(mark in mp3[tag_bytes : tag_bytes + 200] for mark in (b"Xing", b"Info", b"VBRI"))


def _ends_abruptly(data: bytes) -> bool:
    """For WAV and Ogg, whose length FFmpeg takes from what is left of them."""
    if data.startswith(b"RIFF"):
        return len(data) < int.from_bytes(data[4:8], "little") < _LENGTH_UNKNOWN
    if data.startswith(_OGG_PAGE):
        page = data[data.rfind(_OGG_PAGE) :]
        if len(page) < _OGG_HEADER_BYTES:
            return True
        body = _OGG_HEADER_BYTES + page[_OGG_HEADER_BYTES - 1]
        is_whole = len(page) >= body + sum(page[_OGG_HEADER_BYTES:body])
        return not (is_whole and page[len(_OGG_PAGE)] & _OGG_LAST_PAGE)
    return False
