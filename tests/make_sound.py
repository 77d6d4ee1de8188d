"""Recordings for tests."""

import shutil
import subprocess
from io import BytesIO

import pytest

RATE = 48_000


def tone(seconds):
    import numpy as np

    return (np.sin(np.arange(round(seconds * RATE)) * 0.06) * 0.3).astype("float32")


def spoken(text, voice="en-us"):
    import av
    import numpy as np

    if not shutil.which("espeak-ng"):
        pytest.skip("no espeak-ng")
    wav = subprocess.check_output(["espeak-ng", "-v", voice, "-s", "140", "--stdout", text])
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(BytesIO(wav)) as container:
        frames = [new for old in container.decode(audio=0) for new in resampler.resample(old)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def recording(*pieces, container="wav", codec="pcm_s16le"):
    import av
    import numpy as np

    channels = np.atleast_2d(np.concatenate(pieces, axis=-1)).astype("float32")
    layout = "mono" if len(channels) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
    frame.sample_rate, frame.pts = RATE, 0
    with av.open(written := BytesIO(), "w", format=container) as output:
        stream = output.add_stream(codec, rate=RATE, layout=layout)
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return written.getvalue()
