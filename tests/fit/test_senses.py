"""Scans, photos and recordings, for models that do not take them as they are."""

import io
import json
import zipfile

import pytest
from bodies import asking, file
from make_media import PAGE, drawn_pdf, image, pdf, place, scan, scanned_pdf, wav, write

from filecontent import Client, Profile, prepare, register_reader, to_text
from filecontent.cli import main
from filecontent.cli.arguments import EMBEDDED_MODEL
from filecontent.convert import picture_text, reading, recordings, sound
from filecontent.document.doubles import without_doubles
from filecontent.document.model import Document, Embedded, Figure, plain
from filecontent.errors import DoesNotFitError, UnsupportedFileError
from filecontent.readers.sound.values import RecordingFacts

MODEL = "openai-chat/any"
ONE_IMAGE = Profile(types={"image/png"}, max_images=1)
MP4 = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(64)

needs_ocr = pytest.mark.skipif(not picture_text.can_recognise(), reason="needs the ocr extra")
needs_speech = pytest.mark.skipif(not sound.can_hear(), reason="needs the speech extra")


def sent(attached, profile=None):
    request = prepare(asking(attached), MODEL, profile=profile or Profile())
    return json.dumps(request.json()), request.report[0]


@pytest.fixture
def engines(monkeypatch):
    """Stand-ins for OCR and speech. It lists the language of each call."""
    calls = []

    def recognised(blob, pictures):
        calls.append(blob.language)
        return [Document.of(plain(f"words {n}")) for n, _ in enumerate(pictures)]

    def transcript(blob):
        calls.append(blob.language)
        return sound.Transcript([(0, "hello")] if blob.mime_type.startswith("audio/") else [], ())

    def facts(blob):
        return RecordingFacts(1, has_sound=True, has_video=blob.mime_type.startswith("video/"))

    monkeypatch.setattr(picture_text, "can_recognise", lambda: True)
    monkeypatch.setattr(picture_text, "recognised", recognised)
    monkeypatch.setattr(reading, "can_hear", lambda: True)
    monkeypatch.setattr(recordings, "transcript_sections", transcript)
    monkeypatch.setattr(recordings, "recording_facts", facts)
    return calls


@needs_ocr
def test_a_scan_reaches_a_text_only_model(extras):
    body, delivery = sent(file(scanned_pdf("Total 4821"), "a.pdf"))
    assert "Total 4821" in body and "recognised by OCR" in body
    assert delivery.lost == ["all but the text of the pictures on page 1"]


@needs_ocr
def test_a_photo_without_text_stays_an_error(extras):
    with pytest.raises(UnsupportedFileError, match=r"vision$"):
        sent(file(image(300, 200), "a.png"))


@needs_ocr
def test_a_picture_adds_its_text_and_does_not_double_the_page(extras):
    def paint(canvas):
        write(canvas, "The quarterly report has a receipt below this line")
        place(canvas, scan("Paid 7733"), 100, 20, PAGE[0] * 0.6, PAGE[1] * 0.6)

    text = to_text(file(drawn_pdf(paint), "a.pdf"))
    assert text.count("quarterly") == 1 and "7733" in text


def test_a_line_with_a_new_number_is_no_double():
    found = plain("Tota due 50") + plain("Total due 500")
    assert without_doubles(found, plain("Total due 50")) == plain("Total due 500")


@pytest.mark.parametrize(("data", "extra"), [(scanned_pdf(), "ocr"), (wav(), "speech")], ids=[0, 1])
def test_without_the_extra_the_error_names_it(data, extra):
    for attempt in (sent, to_text):
        with pytest.raises(UnsupportedFileError, match=f'"{extra}" extra'):
            attempt(file(data))


def test_images_are_preferred_until_the_pages_are_too_many(engines):
    assert sent(file(scanned_pdf("a", "b")), ONE_IMAGE)[1].images == 1 and not engines
    body, delivery = sent(file(scanned_pdf("a", "b", "c")), ONE_IMAGE)
    assert "words 2" in body and delivery.sent_as == "text"


def test_too_many_pages_without_the_extra():
    with pytest.raises(DoesNotFitError, match='"ocr" extra'):
        sent(file(scanned_pdf("a", "b", "c")), ONE_IMAGE)


def test_inner_files_inherit_the_language_and_are_read_once(engines):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.pdf", scanned_pdf())
        archive.writestr("b.wav", wav())
    attached = file(packed.getvalue(), "a.zip", extra={"language": "ko"})
    assert sent(attached) == sent(attached) and "hello" in to_text(attached)
    assert engines == ["ko", "ko"]


def test_sound_goes_as_it_is_unless_it_is_too_large(engines):
    hearing = Profile(types={"audio/wav"})
    assert sent(file(wav(1)), hearing)[1].sent_as == "native" and not engines
    assert "hello" in sent(file(wav(1)), hearing.replace(max_request_bytes=5000))[0]


@needs_speech
def test_sound_is_transcoded_for_a_model_that_takes_another_format(extras):
    body, delivery = sent(file(wav(1), "a.wav"), Profile(types={"audio/mpeg"}))
    assert '"format": "mp3"' in body and delivery.sent_as == "sound"


def test_a_video_keeps_an_even_spread_of_frames(engines, monkeypatch):
    frames = [Figure(Embedded(image(20 + n, 20)), label=f"frame {n}") for n in range(10)]
    chosen = Document(Document.of(frames).sections, why="chosen")
    monkeypatch.setattr(recordings, "video_frames", lambda _: chosen)
    body, delivery = sent(file(MP4, "a.mp4"), ONE_IMAGE)
    assert [n for n in range(10) if f"[frame {n}]" in body] == [0, 3, 6, 9]
    assert "chosen" in delivery.why


def test_inspect_and_previews_start_no_engine(engines, tmp_path, capsys):
    for name, data in {"a.pdf": scanned_pdf(), "b.wav": wav(), "c.mp4": MP4}.items():
        (tmp_path / name).write_bytes(data)
        assert main(["inspect", str(tmp_path / name)]) == 0
        file(data, name)._repr_html_()
    said = capsys.readouterr().out
    assert "would be recognised" in said and "would be transcribed" in said
    assert "text in them would be" in said
    assert "refused" not in said and not engines


def test_the_command_line_states_a_language(engines, tmp_path, capsys):
    (path := tmp_path / "a.pdf").write_bytes(scanned_pdf())
    assert main(["text", str(path), "--language", "ko"]) == 0 and engines == ["ko"]
    assert main(["text", str(path), "--language", "Korean"]) == 1
    assert "two letters" in capsys.readouterr().err


def test_a_registered_image_reader_goes_before_ocr(engines):
    register_reader("image/*", lambda picture: f"hosted {picture.extra['language']}")
    try:
        assert "hosted el" in to_text(file(scanned_pdf(), extra={"language": "el"}))
        assert "hosted" not in to_text(file(pdf())) and not engines
    finally:
        register_reader("image/*", None)


@pytest.mark.real_model
def test_the_embedded_model_gives_the_total_of_a_scanned_invoice():
    invoice = file(scanned_pdf("Invoice\nPaper: 1200\nInk: 3621\nTotal: 4821"), "invoice.pdf")
    reply = Client(EMBEDDED_MODEL).chat([invoice, "What is the invoice's total?"], max_tokens=40)
    assert "4821" in reply.text.replace(",", "")
