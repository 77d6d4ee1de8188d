"""A recording's sound in another format."""

from __future__ import annotations

from io import BytesIO
from math import inf
from typing import Any

import av

from ...data.media_types import names
from ...data.payload import Payload
from ...document.places import clock
from ...errors import DamagedFileError
from .decoding import Sound
from .values import Stretch

_ALL = Stretch(-inf, inf)
_CODINGS = {
    names.MP3: ("mp3", "libmp3lame"),
    names.OGG: ("ogg", "libopus"),
    names.FLAC: ("flac", "flac"),
    names.WAV: ("wav", "pcm_s16le"),
}


def transcode(
    payload: Payload, mime_type: str, rate: int, bit_rate: int, stretch: Stretch = _ALL
) -> bytes:
    """In one channel, which is all that models listen to."""
    container, codec = _CODINGS[mime_type]
    sound = Sound(payload, max(stretch.start, 0), stretch.end)
    with av.open(written := BytesIO(), "w", format=container) as output:
        stream: Any = output.add_stream(codec, rate=rate, layout="mono")
        stream.bit_rate = bit_rate
        stream.codec_context.options = {"compression_level": "7"}  # quicker than the default
        for at, frame in sound.frames(stream.format.name, "mono", rate):
            if stretch.start <= at < stretch.end:
                frame.pts = None
                output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    if sum(end - start for start, end in sound.damaged) > 0.25:
        raise DamagedFileError(f"its sound is damaged at {clock(sound.damaged[0].start)}")
    return written.getvalue()
