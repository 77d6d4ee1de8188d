"""Every slide of a generated 5-minute 1080p screen recording, once each, in under 5 seconds.

Usage: python benchmarks/video.py [FOLDER], where FOLDER keeps the recording for the next run.
"""

import io
import math
import sys
import tempfile
import time
from pathlib import Path

import av
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageStat

from filecontent.convert import reading_for
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload

RATE = 30
SIZE = (1920, 1080)
SLIDE_SECONDS = [3, 17, 8, 12] * 7 + [2, 18]
MOST_SECONDS = 5


def slide(number):
    """Of five in a row, each has one line more than the one before."""
    image = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(image)
    draw.text((120, 80), f"Results of region {number // 5}", "navy", ImageFont.load_default(72))
    for line in range(number % 5 + 1):
        text = f"Quarter {line + 1} sold {(number // 5 + 3) * (line + 7) * 131} units"
        draw.text((160, 260 + 90 * line), text, "black", ImageFont.load_default(36))
    return image


def record(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "ultrafast", "bf": "3"})
        stream.codec_context.width, stream.codec_context.height = SIZE
        count = 0
        for number, seconds in enumerate(SLIDE_SECONDS):
            still = av.VideoFrame.from_image(slide(number)).to_ndarray(format="yuv420p")
            for _ in range(seconds * RATE):
                pixels = still.copy()
                x, y = int(950 + 800 * math.sin(count / 70)), int(520 + 450 * math.cos(count / 45))
                for row in range(32):
                    pixels[y + row, x : x + 1 + row * 2 // 3] = 16
                frame = av.VideoFrame.from_numpy_buffer(pixels, "yuv420p")
                frame.pts, count = count, count + 1
                container.mux(stream.encode(frame))
        container.mux(stream.encode())


def slides_shown(figures):
    slides = [slide(number).convert("L").reduce(4) for number in range(len(SLIDE_SECONDS))]
    for figure in figures:
        shown = Image.open(io.BytesIO(figure.picture.data)).convert("L").reduce(4)
        errors = [ImageStat.Stat(ImageChops.difference(shown, each)).sum2 for each in slides]
        yield errors.index(min(errors))


def main(folder):
    path = folder / "screen-recording.mp4"
    if not path.exists():
        record(path)
    started = time.perf_counter()
    reading = reading_for(Blob.of(Payload(path.read_bytes()), path.name))
    seconds = time.perf_counter() - started
    shown, count = list(slides_shown(reading.figures)), len(SLIDE_SECONDS)
    print(f"{len(set(shown))} of {count} slides in {len(shown)} frames, in {seconds:.1f} s")

    started = time.perf_counter()
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        frames = sum(1 for _ in container.decode(video=0))
    print(f"PyAV alone decodes its {frames} frames in {time.perf_counter() - started:.1f} s")
    return shown == list(range(count)) and seconds < MOST_SECONDS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(sys.argv[1] if sys.argv[1:] else scratch)))
