"""Dividing a video at its key frames into clips that can be decoded apart."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, pairwise

from av import FFmpegError, VideoFrame, VideoStream
from av.container import InputContainer
from av.stream import Disposition

from ...data.blob import Blob
from ...errors import DamagedFileError, UnsupportedFileError
from ..sound.decoding import opened
from .model import Clip

_SHORTEST_SECONDS = 15
_MOST_CLIPS = 32
_SLACK_SECONDS = 1
"""By which a whole file may end before the length that it states."""
_SMOOTH_RATE = 20
"""Frames a second from which those that no other frame depends on can be passed over."""


def clips_of(blob: Blob) -> list[Clip]:
    """Nothing is decoded. Empty if the file has no moving picture."""
    with _opened(blob) as container:
        if (stream := _picture_stream(container)) is None:
            return []
        if stream.codec_context is None:
            raise UnsupportedFileError("its picture is in a coding that cannot be decoded")
        origin, keys, count, end, file_end = _origin(container), [], 0, 0.0, 0.0
        for packet in container.demux():
            if not packet.size:
                continue
            at, until = end, end + 1 / float(stream.guessed_rate or 25)
            if (ticks := packet.dts if packet.pts is None else packet.pts) is not None:
                at = float(ticks * packet.time_base) - origin
                until = at + float((packet.duration or 0) * packet.time_base)
            file_end = max(file_end, until)
            if packet.stream_index == stream.index:
                if packet.is_corrupt:
                    raise DamagedFileError("the video is damaged or cut short")
                if packet.is_keyframe:
                    keys.append((count, at))
                count, end = count + 1, max(end, until)
        stated = (container.duration or 0) / 1e6 - max(origin, 0)
    if not count or file_end < stated - _SLACK_SECONDS:
        raise DamagedFileError(
            f"the video is cut short: it has {file_end:.0f} of its {stated:.0f} seconds"
        )
    cuts = [(0, 0.0)]
    for index, at in keys:
        if min(at - cuts[-1][1], end - at) >= max(_SHORTEST_SECONDS, end / _MOST_CLIPS):
            cuts.append((index, at))
    return [
        Clip(range(first, stop), start, until, end)
        for (first, start), (stop, until) in pairwise([*cuts, (count, end)])
    ]


def frames_in(blob: Blob, clip: Clip) -> Iterator[tuple[float, VideoFrame]]:
    """Each with its time in seconds."""
    with _opened(blob) as container:
        stream = _picture_stream(container)
        assert stream is not None
        decoder, origin, at = stream.codec_context, _origin(container), clip.start
        decoder.thread_count = 1  # the other cores have clips of their own
        if len(clip.packets) >= _SMOOTH_RATE * (clip.end - clip.start):
            decoder.skip_frame = "NONREF"
        packets = (packet for packet in container.demux(stream) if packet.size)
        step = 1 / float(stream.guessed_rate or 25)
        for packet in chain(islice(packets, clip.packets.start, clip.packets.stop), [None]):
            for frame in decoder.decode(packet):
                if frame.pts is None or stream.time_base is None:
                    at += step
                else:
                    at = max(at, float(frame.pts * stream.time_base) - origin)
                yield at, frame


@contextmanager
def _opened(blob: Blob) -> Iterator[InputContainer]:
    with opened(blob.payload.data) as container:
        try:
            yield container
        except FFmpegError as error:
            raise DamagedFileError("the video is damaged or cut short") from error


def _picture_stream(container: InputContainer) -> VideoStream | None:
    moving = (s for s in container.streams.video if not s.disposition & Disposition.attached_pic)
    return next(moving, None)


def _origin(container: InputContainer) -> float:
    return (container.start_time or 0) / 1e6
