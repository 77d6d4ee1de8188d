"""What passes between the jobs on a video. The caller holds it without importing FFmpeg."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Clip:
    packets: range
    """Counted, not sought by time: some containers have no index, and seek only roughly."""
    start: float
    end: float
    video_seconds: float


@dataclass(frozen=True)
class Scene:
    start: float
    is_still: bool
    jpeg: bytes = field(repr=False)
    packed_thumbnail: bytes = field(repr=False)
    shape: tuple[int, ...]
