import io
import re

import pytest
from make_sound import recording, tone
from PIL import Image

from filecontent import FileContent, prepare, split, to_text
from filecontent.convert import blob_of, reading_for, recordings, sound
from filecontent.readers.sound.values import RecordingFacts

pytestmark = pytest.mark.skipif(not sound.can_hear(), reason="needs the speech extra")

CLAUDE = "anthropic/claude-haiku-4-5"
SAID = [(at, " ".join(f"w{at}x{n}z" for n in range(12))) for at in range(24)]


def fitting_parts(data, name, max_tokens):
    parts = split(FileContent.from_bytes(data, filename=name), CLAUDE, max_tokens=max_tokens)
    deliveries = [prepare([part, "Who speaks?"], CLAUDE).report[0] for part in parts]
    assert len(parts) > 2 and all(delivery.tokens <= max_tokens for delivery in deliveries)
    words = re.findall(r"w\d+x\d+z", "".join(map(to_text, parts)))
    assert words == " ".join(text for _, text in SAID).split()
    return parts, deliveries


def test_a_transcript_is_cut_between_its_times(monkeypatch, extras):
    monkeypatch.setattr(recordings, "transcript_sections", lambda _: sound.Transcript(SAID, ()))
    for part in fitting_parts(recording(tone(1)), "talk.wav", 500)[0]:
        times = re.findall(r"\[(\d:\d\d)\]", to_text(part))
        assert part.filename == f"talk.wav, {times[0]}-{times[-1]}"


def slide_show(colours, seconds):
    import av

    with av.open(file := io.BytesIO(), "w", "mp4") as container:
        stream = container.add_stream("libx264", 2, width=640, height=360)
        for colour in colours:
            for _ in range(2 * seconds):
                image = Image.new("RGB", (640, 360), colour)
                container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())
    return file.getvalue()


def test_a_video_is_cut_with_each_frame_beside_its_words(monkeypatch, extras):
    monkeypatch.setattr(
        recordings, "recording_facts", lambda _: RecordingFacts(24, has_sound=True, has_video=True)
    )
    monkeypatch.setattr(recordings, "transcript_sections", lambda _: sound.Transcript(SAID, ()))
    data = slide_show(["black", "white", "blue", "yellow"], seconds=6)
    parts, deliveries = fitting_parts(data, "talk.mp4", 1000)
    assert sum(delivery.images for delivery in deliveries) == 4
    for part in parts:
        for figure in reading_for(blob_of(part)).figures:
            assert f"w{int(figure.label[-2:])}x0z" in to_text(part)
