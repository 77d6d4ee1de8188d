"""A recording's sound, from its bytes alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import groupby
from math import inf
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from ...data.payload import Payload
from ...errors import DamagedFileError, UnsupportedFileError
from .values import Stretch

RATE = 16_000
"""Samples in a second, as speech models take them."""
Samples = NDArray[np.float32]

# Playlists and the like name other files and URLs, which FFmpeg would open.
_SELF_CONTAINED = {
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,"
    "mpegts,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}
_WARM_UP_SECONDS = 1  # a packet may need those before it
_JITTER_SECONDS = 0.25


@contextmanager
def opened(data: bytes) -> Iterator[InputContainer]:
    try:
        container = av.open(BytesIO(data), "r", container_options=_SELF_CONTAINED)
    except av.FFmpegError:
        raise DamagedFileError("it is damaged or cut off, or is not a recording") from None
    with container:
        yield container


def timed_packets(container: InputContainer, *streams: Any) -> Iterator[tuple[Stretch, Any]]:
    """Packets with their times, up to where the file breaks off."""
    origin = (container.start_time or 0) / av.time_base
    shifts: dict[int, float] = {}
    ends: dict[int, float] = {}
    try:
        for packet in container.demux(*streams):
            if not packet.size or not packet.time_base:
                continue
            track = packet.stream.index
            start = previous = ends.get(track, 0)
            if packet.pts is not None:
                start = float(packet.pts * packet.time_base) - origin + shifts.get(track, 0)
            if packet.stream.type == "audio" and start < previous - 1:  # files joined end to end
                shifts[track] = shifts.get(track, 0) + previous - start
                start = previous
            ends[track] = start + float((packet.duration or 0) * packet.time_base)
            yield Stretch(start, ends[track]), packet
    except (av.InvalidDataError, av.EOFError):
        return  # `facts` compares the length with the header's


class Sound:
    """A stretch of the first sound track. `damaged` fills with the times that do not decode."""

    def __init__(self, payload: Payload, start: float = 0, end: float = inf) -> None:
        self._payload, self._start, self._end = payload, start, end
        self.damaged: list[Stretch] = []

    def frames(self, sample_format: str, layout: str, rate: int) -> Iterator[tuple[float, Any]]:
        """Each frame after its time. The first few may lie before the stretch."""
        for _, alike in groupby(self._decoded(), key=lambda timed: _shape(timed[1])):
            resampler, at = av.AudioResampler(sample_format, layout, rate), -inf
            for stated, frame in alike:
                if abs(stated - at) > _JITTER_SECONDS:
                    at = stated
                frame.pts = None
                for resampled in resampler.resample(frame):
                    yield at, resampled
                    at += resampled.samples / rate
            for resampled in resampler.resample(None):
                yield at, resampled

    def samples(self) -> Samples:
        return self._channels("mono", 1).ravel()

    def stereo(self) -> Samples:
        """A row for the left channel and one for the right."""
        return self._channels("stereo", 2)

    def _channels(self, layout: str, count: int) -> Samples:
        length = round((self._end - self._start) * RATE)
        samples = np.zeros((count, length), np.float32)
        for at, frame in self.frames("fltp", layout, RATE):
            offset = round((at - self._start) * RATE)
            piece = frame.to_ndarray()[:, max(-offset, 0) : max(length - offset, 0)]
            samples[:, max(offset, 0) :][:, : piece.shape[1]] = piece
        return samples

    def _decoded(self) -> Iterator[tuple[float, Any]]:
        # Passing over packets is quick, and exact where seeking in an MP3 is a guess.
        with opened(self._payload.data) as container:
            stream = container.streams.audio[0]
            if stream.codec_context is None:
                raise UnsupportedFileError("its sound is in a coding that cannot be decoded")
            for time, packet in timed_packets(container, stream):
                if time.start >= self._end:
                    return
                if time.end < self._start - _WARM_UP_SECONDS:
                    continue
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self.damaged += [time] * (time.start >= self._start)
                    continue
                at = time.start
                for frame in frames:
                    yield at, frame
                    at += frame.samples / frame.sample_rate


def _shape(frame: Any) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate
