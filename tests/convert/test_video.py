import io
import random
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFont

from filecontent import FileContent, read, to_text
from filecontent.convert import reading_for, recordings
from filecontent.convert.sound import Transcript, can_hear
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.losses import Loss
from filecontent.document.markdown import write
from filecontent.errors import DamagedFileError, UnsupportedFileError

av = pytest.importorskip("av")
pytestmark = pytest.mark.skipif(not can_hear(), reason="needs the speech extra")

RATE = 4


def slide(lines, pointer=0):
    image = Image.new("RGB", (640, 360), "white")
    draw = ImageDraw.Draw(image)
    for line in range(lines):
        draw.text((20, 20 + 30 * line), f"Point {line} of it", "black", ImageFont.load_default(18))
    x = 200 + pointer * 37 % 400
    draw.polygon([(x, 300), (x, 312), (x + 8, 310)], "black")
    return image


def slides(*lines, seconds=2):
    return [slide(count, at) for count in lines for at in range(seconds * RATE)]


def footage(seconds):
    noise = random.Random(1)
    return [Image.frombytes("L", (32, 32), noise.randbytes(1024)) for _ in range(seconds * RATE)]


def filmed(images, kind="mp4", rotation=0):
    with av.open(file := io.BytesIO(), "w", kind) as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast", "g": "20"})
        stream.codec_context.width, stream.codec_context.height = images[0].size
        if rotation:
            stream.set_display_rotation(rotation)
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())
    return file.getvalue()


def reading_of(data):
    return write(recordings.recording_document(Blob(Payload(data), "video/mp4", "clip")))


def labels(reading):
    return [figure.label.removeprefix("frame at ") for figure in reading.figures]


@pytest.mark.parametrize("kind", ["mp4", "matroska", "mpegts"])
def test_each_slide_is_shown_once_across_stretches(kind):
    reading = reading_of(filmed(slides(1, 2, 3, 4, seconds=9), kind))
    assert labels(reading) == ["0:00", "0:09", "0:18", "0:27"]
    assert "4 frames" in reading.why
    assert reading.lost


def test_a_slide_that_returns_is_named_and_not_repeated():
    reading = reading_of(filmed(slides(1, 2, 1)))
    assert labels(reading) == ["0:00", "0:02"]
    assert "[frame at 0:00 again]" in reading.parts[-1]


def test_footage_gives_a_bounded_even_spread():
    times = [label.split(":") for label in labels(reading_of(filmed(footage(200))))]
    seconds = [int(minutes) * 60 + int(rest) for minutes, rest in times]
    assert 38 <= len(seconds) <= 41
    assert all(abs(at - 5 * index) <= 2 for index, at in enumerate(seconds))


def test_a_phones_rotation_is_applied():
    (figure,) = reading_of(filmed(slides(3), rotation=-90)).figures
    shown = Image.open(io.BytesIO(figure.picture.data)).convert("L")
    assert shown.size == (360, 640)
    assert shown.crop((240, 0, 360, 150)).getextrema()[0] < 100


@pytest.mark.parametrize("kind", ["mp4", "matroska"])
def test_a_cut_off_video_is_refused(kind):
    data = filmed(footage(20), kind)
    with pytest.raises(DamagedFileError):
        reading_of(data[: len(data) // 2])


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    (tmp_path / "other.mp4").write_bytes(filmed(slides(1)))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DamagedFileError):
        reading_of(b"ffconcat version 1.0\nfile other.mp4\n")


def test_frames_stand_among_the_words_in_time_order(monkeypatch):
    said = [(0.5, "First."), (3.0, "Second.")], (Loss("sound", "a second sound track"),)
    monkeypatch.setattr(
        recordings, "recording_facts", lambda _: SimpleNamespace(has_sound=True, has_video=True)
    )
    monkeypatch.setattr(recordings, "transcript_sections", lambda _: said)
    reading = reading_of(filmed(slides(1, 2)))
    told = " ".join(getattr(part, "label", part) for part in reading.parts)
    order = ["frame at 0:00", "First.", "frame at 0:02", "[0:03] Second."]
    assert sorted(order, key=told.index) == order
    assert "a second sound track" in reading.lost


def test_a_brief_slide_beside_a_moving_speaker_is_shown():
    images = slides(1, seconds=6) + slides(2, seconds=1) + slides(3, seconds=153)
    for image, speaker in zip(images, footage(160), strict=True):
        image.paste(speaker.resize((120, 120)), (510, 10))
    shown = labels(reading_of(filmed(images)))
    assert {"0:06", "0:07"} <= set(shown)
    assert len(shown) < 46


def test_the_model_and_the_report_are_told_of_the_transcript(monkeypatch, extras):
    facts = SimpleNamespace(has_sound=True, has_video=True)
    monkeypatch.setattr(recordings, "recording_facts", lambda _: facts)
    monkeypatch.setattr(recordings, "transcript_sections", lambda _: Transcript([(1, "Hi.")], ()))
    reading = reading_for(Blob(Payload(filmed(slides(1))), "video/mp4", "clip"))
    assert "automatic transcript" in reading.parts[0]
    assert "transcribed" in reading.why
    assert "all sound but the words" in reading.lost


def test_a_video_without_any_words_is_no_text(extras):
    with pytest.raises(UnsupportedFileError, match="a video with no speech"):
        to_text(FileContent.from_bytes(filmed([Image.new("RGB", (64, 64))] * 8)))


def test_words_and_frames_have_their_seconds(monkeypatch, extras):
    facts = SimpleNamespace(has_sound=True, has_video=True)
    monkeypatch.setattr(recordings, "recording_facts", lambda _: facts)
    monkeypatch.setattr(recordings, "transcript_sections", lambda _: Transcript([(1.5, "Hi.")], ()))
    clip = FileContent.from_bytes(filmed(slides(1, 2)))
    document = read(clip, ocr=False)
    assert [block.place.seconds for block in document.blocks] == [None, 0, 1.5, 2]
    assert document.markdown() == to_text(clip, ocr=False)
    assert {loss.kind for loss in document.lost} == {"pictures", "detail", "sound"}
