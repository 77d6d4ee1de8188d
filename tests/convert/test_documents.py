"""`read`: the same text as `to_text`, with places and with all that was lost."""

import io
import zipfile
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from filecontent import Document, FileContent, read, to_text, workers
from filecontent.convert import blob_of, picture_text, reading_for, text_and_losses
from filecontent.document.model import Figure, Paragraph, plain
from filecontent.errors import InvalidTypeError

GOLDEN = Path(__file__).parents[1] / "golden"
SAVED = sorted(
    path
    for path in GOLDEN.rglob("*.*")
    if path.suffix not in (".md", ".py", ".pyc", ".txt") and path.is_file()
)
needs_ocr = pytest.mark.skipif(not picture_text.can_recognise(), reason="needs the ocr extra")


def saved(image, kind="PNG", **options):
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def file(data, name):
    return FileContent.from_bytes(data, filename=name)


def page_with_picture():
    import base64

    picture = base64.b64encode(saved(Image.effect_noise((200, 200), 64))).decode()
    return f'<p>Before</p><img alt="A map" src="data:image/png;base64,{picture}"><p>After</p>'


def sign():
    image = Image.new("RGB", (1000, 600), "white")
    font = ImageFont.load_default(40)
    ImageDraw.Draw(image).text((500, 400), "Total due 500 EUR", fill="black", font=font)
    return image


@pytest.fixture
def archive():
    inner = zipped({"page.html": page_with_picture(), "tool.exe": b"MZ" + bytes(200)})
    return file(zipped({"notes.md": "# Notes\n\n</file>\n", "inner.zip": inner}), "all.zip")


@pytest.fixture
def jobs(monkeypatch):
    done, run = [], workers.run
    monkeypatch.setattr(workers, "run", lambda job: done.append(job) or run(job))
    return done


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.name)
def test_a_document_is_written_as_the_text(path):
    assert read(path).markdown() == to_text(str(path))


def test_inner_files_are_read_and_placed(archive):
    document = read(archive, ocr=False)
    assert document.markdown() == to_text(archive, ocr=False)
    [before] = [block for block in document.blocks if block == Paragraph("Before")]
    assert before.place.file == "all.zip/inner.zip/page.html"


def test_the_losses_of_inner_files_are_those_of_the_whole(archive):
    lost = read(archive, ocr=False).lost
    assert {(loss.kind, loss.place.file) for loss in lost} == {
        ("pictures", "all.zip/inner.zip/page.html"),
        ("files", "all.zip/inner.zip/tool.exe"),
    }
    assert "inner.zip/page.html: images not shown: picture 1" in map(str, lost)
    assert text_and_losses(blob_of(archive), ocr=False)[1] == lost


def test_the_marker_of_a_file_that_imitates_one_needs_no_bytes(archive):
    document = read(archive, ocr=False)
    assert "</file-" in document.markdown()
    assert Document.from_dict(document.to_dict()).markdown() == document.markdown()


def test_the_json_form_does_not_say_that_its_pictures_are_lost():
    from filecontent.document.json_form import dumps

    stored = dumps(read(file(zipped({"a.html": page_with_picture()}), "a.zip"), ocr=False))
    reading = reading_for(blob_of(file(stored, "a.json")))
    inner = reading_for(reading.files[0])
    assert len(inner.figures) == 1 and not (reading.lost or inner.lost)


def test_a_figure_gives_its_picture(archive):
    [figure] = [block for block in read(archive, ocr=False).blocks if isinstance(block, Figure)]
    assert (figure.label, figure.alt) == ("picture 1", "A map")
    assert Image.open(io.BytesIO(figure.image().payload.data)).size == (200, 200)


def test_a_file_is_read_once_for_its_blocks_and_its_text(jobs):
    page = file(b"<h1>Title</h1><p>Words</p>", "a.html")
    assert read(page).markdown() == to_text(page)
    assert len(jobs) == 1


def test_a_file_is_read_once_for_its_text_and_that_of_its_pictures(jobs, monkeypatch):
    monkeypatch.setattr(picture_text, "can_recognise", lambda: True)
    monkeypatch.setattr(picture_text, "recognised", lambda *_: [Document.of(plain("North"))])
    text = to_text(page := file(page_with_picture().encode(), "a.html"))
    assert "A map: not shown; its text follows, recognised by OCR]\nNorth\n\nAfter" in text
    assert read(page).markdown() == text and len(jobs) == 1


def test_a_kept_conversion_is_not_made_again(archive, tmp_path, monkeypatch):
    first = read(archive, ocr=False, cache=tmp_path)
    monkeypatch.setattr(workers, "run", lambda _: pytest.fail("converted"))
    again = read(file(archive.payload.data, "all.zip"), ocr=False, cache=tmp_path)
    assert (again.markdown(), again.lost) == (first.markdown(), first.lost)


@needs_ocr
def test_recognised_text_has_its_box_on_the_page_as_it_is_shown(extras):
    pages = saved(sign(), "TIFF", save_all=True, append_images=[sign().rotate(90, expand=True)])
    document = read(file(pages, "scan.tif"))
    first, second = (block.place for block in document.blocks if isinstance(block, Paragraph))
    assert (first.page, second.page) == (1, 2)
    assert first.box == pytest.approx((0.5, 0.68, 0.83, 0.74), abs=0.03)
    assert second.box == pytest.approx((0.68, 0.17, 0.74, 0.5), abs=0.03)
    assert [loss.place.page for loss in document.lost] == [1, 2]


@needs_ocr
def test_the_text_of_a_picture_in_a_pdf_has_its_box_on_the_page(extras):
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(data := io.BytesIO(), pagesize=(600, 800))
    for row in range(12):
        canvas.drawString(50, 750 - 14 * row, f"Line {row} of a letter that has a text layer.")
    canvas.drawImage(ImageReader(sign()), 200, 100, 300, 180)
    canvas.save()
    place = read(file(data.getvalue(), "a.pdf")).blocks[-1].place
    assert place.page == 1 and place.box == pytest.approx((0.58, 0.8, 0.75, 0.82), abs=0.02)


def test_bytes_are_no_source():
    with pytest.raises(InvalidTypeError, match="a FileContent or a path"):
        to_text(b"words")
