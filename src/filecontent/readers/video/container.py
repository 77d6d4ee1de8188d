"""Opening a video with FFmpeg, from its bytes alone."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager

import av
from av.container import InputContainer

from ...blob import Blob
from ...errors import DamagedFileError

# No playlists and no protocols, so a file cannot make FFmpeg open another.
_SELF_CONTAINED = {
    "format_whitelist": "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,asf,ogg",
    "protocol_whitelist": "none",
}


@contextmanager
def opened(blob: Blob) -> Iterator[InputContainer]:
    try:
        with av.open(io.BytesIO(blob.payload.data), "r", options=_SELF_CONTAINED) as container:
            yield container
    except av.FFmpegError as error:
        raise DamagedFileError(f"the video is damaged or cut short ({error.strerror})") from error
