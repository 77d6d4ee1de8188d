import os
import subprocess
import sys

import pytest
from make_sound import recording, spoken, tone

from filecontent.convert import sound
from filecontent.convert.reading import reading_for
from filecontent.convert.speech_model import VARIABLE, speech_model
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.errors import ConversionError, DamagedFileError, DoesNotFitError
from filecontent.readers.sound.values import Stretch

pytestmark = pytest.mark.skipif(not sound.can_hear(), reason="no speech extra")

CODECS = {
    "wav": "pcm_s16le",
    "aiff": "pcm_s16be",
    "flac": "flac",
    "mp3": "libmp3lame",
    "ogg": "libopus",
    "webm": "libopus",
    "ipod": "aac",
    "adts": "aac",
}


def blob(data, language=None):
    return Blob(Payload(data), "audio/wav", "memo", language=language)


def coded(container, *pieces):
    return recording(*pieces, container=container, codec=CODECS[container])


@pytest.mark.parametrize("container", CODECS)
def test_a_whole_recording_lacks_nothing(container):
    facts = sound.recording_facts(blob(coded(container, tone(4))))
    assert facts.seconds == pytest.approx(4, abs=0.1)
    assert (facts.has_sound, facts.has_video, facts.missing) == (True, False, "")


@pytest.mark.parametrize("container", ["wav", "aiff", "flac", "mp3", "ogg", "webm"])
def test_a_cut_off_recording_is_not_passed_as_whole(container, extras):
    data = coded(container, tone(6))
    cut = blob(data[: len(data) * 2 // 3])
    assert "cut off" in reading_for(cut).lost[0]
    assert "cut off" in reading_for(cut).parts[-1]
    assert "cut off" in reading_for(cut, dry=True).lost[0]
    with pytest.raises(DamagedFileError, match=r"memo.*cut off"):
        sound.transcoded(cut, ["audio/mpeg"], None)


@pytest.mark.parametrize("container", CODECS)
def test_a_stretch_is_taken_from_the_right_time(container):
    from filecontent.readers.sound.decoding import RATE, Sound

    samples = Sound(Payload(coded(container, tone(5) * 0, tone(2))), 4, 6).samples()
    assert (abs(samples) > 0.1).argmax() / RATE == pytest.approx(1, abs=0.06)


def test_a_playlist_is_not_followed(tmp_path):
    (other := tmp_path / "other.mp3").write_bytes(coded("mp3", tone(1)))
    for playlist in (
        f"ffconcat version 1.0\nfile '{other}'\n",
        f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other.as_uri()}\n#EXT-X-ENDLIST\n",
    ):
        with pytest.raises(DamagedFileError, match="not a recording"):
            sound.recording_facts(blob(playlist.encode()))


@pytest.mark.parametrize("mime_type", ["audio/mpeg", "audio/wav", "audio/ogg", "audio/flac"])
def test_transcoding_keeps_the_length(mime_type):
    new = sound.transcoded(blob(coded("ipod", tone(3))), [mime_type], 10**6)
    assert Blob.of(new.payload).mime_type == new.mime_type == mime_type
    assert sound.recording_facts(new).seconds == pytest.approx(3, abs=0.15)


def test_quality_gives_way_to_size_but_nothing_is_cut():
    memo = blob(recording(tone(10)))
    assert sound.transcoded(memo, ["audio/mpeg"], 30_000).payload.size <= 30_000
    with pytest.raises(DoesNotFitError, match="memo"):
        sound.transcoded(memo, ["audio/mpeg"], 5_000)


def test_silence_gives_no_words_and_needs_no_model(monkeypatch, tmp_path):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    assert sound.transcript_sections(blob(recording(tone(3) * 0))) == ([], ())


def test_a_folder_without_a_model_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    with pytest.raises(ConversionError, match=rf"model\.safetensors.*{VARIABLE}"):
        speech_model()


@pytest.mark.real_model
def test_speech_is_timed_and_stays_in_its_language():
    german = spoken("Guten Morgen. Wir fahren heute mit dem Zug nach Berlin.", "de")
    said, lost = sound.transcript_sections(blob(coded("mp3", tone(40) * 0, tone(30), german)))
    assert said[0][0] == pytest.approx(70, abs=1) and not lost
    assert "nach Berlin" in " ".join(text for _, text in said)


@pytest.mark.real_model
def test_processes_prepare_one_model_between_them(monkeypatch, tmp_path):
    env = {**os.environ, VARIABLE: "openai/whisper-tiny", "HF_ASSETS_CACHE": str(tmp_path)}
    code = "from filecontent.convert.speech_model import speech_model; speech_model()"
    processes = [subprocess.Popen([sys.executable, "-c", code], env=env) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    (weights,) = tmp_path.rglob("model.bin")
    monkeypatch.setenv(VARIABLE, str(weights.parent))
    said, _ = sound.transcript_sections(blob(recording(spoken("Thank you very much.")), "en"))
    assert "very much" in said[0][1]


def call(bleed):
    """A question, an answer and a reply, of which the last two overlap."""
    import numpy as np

    channels = np.zeros((2, 9 * 48_000), "float32")
    turns = [(0, 0, "Good morning, how are you?"), (1, 3, "The train leaves on Friday morning.")]
    for channel, second, words in [*turns, (0, 4.5, "Thank you very much.")]:
        voice = spoken(words, ("en-us", "en-us+f3")[channel]) * 0.7
        channels[channel, int(second * 48_000) :][: len(voice)] = voice
    return channels + bleed * np.roll(channels[::-1], 500, axis=1)


@pytest.mark.parametrize("bleed", [0, 0.1, 0.25])
def test_the_sides_of_a_call_are_found_apart(bleed):
    from filecontent.readers.sound.voices import find_voices

    voices, _ = find_voices(Payload(coded("mp3", call(bleed))), Stretch(0, 9))
    assert [voice.side.channel for voice in voices] == [0, 1, 0]
    assert [voice.start for voice in voices] == pytest.approx([0, 3, 4.5], abs=0.5)


@pytest.mark.parametrize(("level", "delay"), [(1, 0), (0.6, 0), (0.8, 100), (-1, 0)])
def test_ordinary_stereo_has_no_sides(level, delay):
    import numpy as np

    from filecontent.readers.sound.sides import sides_of

    mixed = call(0).sum(axis=0)[::3]
    assert sides_of(np.array([mixed, level * np.roll(mixed, delay)])) == []


@pytest.mark.real_model
def test_a_call_names_its_sides_and_says_nothing_twice():
    said, _ = sound.transcript_sections(blob(coded("mp3", call(0.2)), "en"))
    assert [text.split()[0] for _, text in said] == ["Left", "Right", "Left"]
    assert ["Friday" in text for _, text in said] == [False, True, False]
