"""Speech, beside faster-whisper's defaults with the same model.

Usage: python benchmarks/speech.py FOLDER, where truth.json lists each clip's "file" and "text".
"""

import json
import re
import sys
import time
import wave
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import jiwer
import numpy as np
import psutil
from faster_whisper import WhisperModel

from filecontent.convert.sound import transcript_sections
from filecontent.convert.speech_model import DEFAULT_MODEL, fetched
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.readers.sound.decoding import RATE, Sound
from filecontent.readers.sound.facts import facts
from filecontent.readers.sound.weights import convert
from filecontent.workers.pool import CORES


def samples(data):
    return Sound(payload := Payload(data), 0, facts(payload).seconds).samples()


def ours(data):
    return transcript_sections(Blob.of(Payload(data))).sections


def peer():
    with TemporaryDirectory() as folder:
        convert(fetched(DEFAULT_MODEL), Path(folder), "float16")  # as faster-whisper's own copies
        model = WhisperModel(folder, cpu_threads=CORES)  # its own 4 may be more than there are

    def transcribe(data):
        segments, _ = model.transcribe(samples(data))
        return [(segment.start, segment.text) for segment in segments]

    return transcribe


def words(text):
    return " ".join(re.findall(r"[\w']+", text.lower().replace("mr.", "mister")))


def said(sections):
    return words(" ".join(text for _, text in sections))


def cpu_seconds():
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in family)


def joined(clips):
    """One WAV of the clips, and the second at which the last starts."""
    pieces = [samples(clip["data"]) for clip in clips]
    with wave.open(written := BytesIO(), "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes((np.concatenate(pieces).clip(-1, 1) * 32767).astype("<i2").tobytes())
    return written.getvalue(), sum(map(len, pieces[:-1])) / RATE


def measure(name, transcribe, clean, wordless):
    transcribe(clean[0]["data"])  # loads the model
    wall, cpu = time.perf_counter(), cpu_seconds()
    heard = [said(transcribe(clip["data"])) for clip in clean]
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    errors = jiwer.wer([words(clip["text"]) for clip in clean], heard)
    print(f"{name}: {errors:.1%} word errors in {wall:.1f} s ({cpu:.1f} s of CPU)", flush=True)
    invented = sum(bool(said(transcribe(clip["data"]))) for clip in wordless)
    print(f"{name}: words for {invented} of {len(wordless)} clips without speech", flush=True)
    return wall, cpu


def main(folder):
    clips = json.loads((folder / "truth.json").read_bytes())
    for clip in clips:
        clip["data"] = (folder / clip["file"]).read_bytes()
    clean = [clip for clip in clips if clip["text"] and "noisy" not in clip["file"]]
    wordless = [clip for clip in clips if not clip["text"]]
    wall, cpu = measure("filecontent", ours, clean, wordless)
    late, start = joined([*wordless, *wordless, clean[0]])
    print(f"filecontent: speech from {start:.1f} s is put at {ours(late)[0][0]:.1f} s", flush=True)
    peer_wall, peer_cpu = measure("faster-whisper", peer(), clean, wordless)
    print(f"{peer_wall / wall:.1f}x the speed ({peer_cpu / cpu:.1f}x by CPU time)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
