"""Which pixels are recognised, and the switch that keeps all of them from it."""

import asyncio
import io
import math
import zipfile

import pytest
from bodies import asking, file
from make_media import PAGE, drawn_pdf, place, raw_pdf, saved, scan, scanned_pdf, write
from PIL import Image, ImageDraw, ImageFont

from filecontent import AsyncClient, Client, Profile, prepare, split, to_text
from filecontent.cli import main
from filecontent.convert import blob_of, picture_text, reading_for
from filecontent.convert.picture_text import can_recognise, recognised
from filecontent.errors import DoesNotFitError, UnsupportedFileError
from filecontent.readers.ocr.jobs import Rasters

MODEL = "openai-chat/any"
TEXT_ONLY = Profile(context_tokens=8000)
PROSE = "The quarterly report has a receipt below this line"

needs_ocr = pytest.mark.skipif(not can_recognise(), reason="needs the ocr extra")


@pytest.fixture
def forbidden(monkeypatch):
    """OCR is installed, and must not run."""
    monkeypatch.setattr(picture_text, "can_recognise", lambda: True)
    monkeypatch.setattr(picture_text, "recognised", lambda *_: pytest.fail("OCR ran"))


def label(text):
    image = Image.new("L", (400, 100), "white")
    ImageDraw.Draw(image).text((20, 25), text, "black", ImageFont.load_default(40))
    return image


def with_receipt(canvas):
    write(canvas, PROSE)
    place(canvas, saved(label("Paid 7733")), 100, 300, 240, 60)


def in_rasters(data):
    [reading] = recognised(blob_of(file(data)), [Rasters(0)])
    assert not reading.lost
    return reading.markdown()


def test_a_page_without_raster_pictures_is_not_recognised(forbidden):
    def chart(canvas):
        write(canvas, PROSE)
        canvas.circle(300, 400, 100)

    document = file(drawn_pdf(chart))
    assert reading_for(blob_of(document)).figures
    assert to_text(document) == to_text(document, ocr=False)


@needs_ocr
@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_text_on_a_picture_is_left_to_the_text_layer(degrees):
    def paint(canvas):
        canvas.setPageRotation(degrees)
        write(canvas, PROSE, top=500)
        place(canvas, saved(label("Paid 7733")), 80, 300, 400, 100)
        canvas.drawString(330, 310, "Net sales $ 1,204")

    assert in_rasters(drawn_pdf(paint)) == "Paid 7733"


@needs_ocr
@pytest.mark.parametrize("is_under", [False, True])
def test_a_searchable_scan_is_read_only_where_its_text_has_gaps(is_under):
    def layer(canvas):
        canvas.setFont("Helvetica", 36)
        canvas.drawString(90 * PAGE[0] / 850, PAGE[1] * (1 - 187 / 1100), "Total 4821", mode)

    def paint(canvas):
        if is_under:
            layer(canvas)
        place(canvas, scan("Total 4821\n\n\nPaid 7733"), 0, 0, *PAGE)
        if not is_under:
            layer(canvas)

    mode = 0 if is_under else 3
    assert in_rasters(drawn_pdf(paint)) == "Paid 7733"


@needs_ocr
def test_a_picture_pasted_as_a_stamp_is_read(extras):
    pixels = label("Paid 7733").tobytes().hex().encode()
    drawing = b"240 0 0 60 0 0 cm BI/W 400/H 100/BPC 8/CS/G/F/AHx ID %s> EI" % pixels
    data = raw_pdf(
        b"BT/F 12 Tf 80 680 Td(%s)Tj ET" % PROSE.encode(),
        page=b"/Annots[<</Subtype/Stamp/Rect[100 300 340 360]/AP<</N 5 0 R>>>>]",
        more=[
            b"<</Subtype/Form/BBox[0 0 240 60]/Length %d>>stream\n%s\nendstream"
            % (len(drawing), drawing)
        ],
    )
    assert "Paid 7733" in to_text(file(data))


@needs_ocr
def test_writing_drawn_as_shapes_is_read_on_a_page_without_text(extras):
    def paint(canvas):
        pixels = label("Paid 7733").load()
        for x, y in ((x, y) for x in range(240) for y in range(100) if pixels[x, y] < 128):
            canvas.circle(100 + x / 2, 500 - y / 2, 0.4, stroke=0, fill=1)

    assert "Paid 7733" in to_text(file(drawn_pdf(paint)))


def test_switched_off_a_picture_stays_a_marker_even_in_an_archive(forbidden):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.pdf", drawn_pdf(with_receipt))
    zipped = file(data.getvalue(), "a.zip")
    assert PROSE in to_text(zipped, ocr=False)
    request = prepare(asking(zipped), MODEL, profile=TEXT_ONLY, ocr=False)
    assert "page 1" in str(request.report[0].lost)
    assert "ocr" not in request.json()


def client(url, kind=Client, **options):
    return kind(MODEL, base_url=url, api_key="key", profile=TEXT_ONLY, **options)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda it, _: to_text(it, ocr=False),
        lambda it, _: prepare([it], MODEL, profile=TEXT_ONLY, ocr=False),
        lambda it, _: split(it, MODEL, profile=TEXT_ONLY, ocr=False),
        lambda it, url: client(url, ocr=False).chat([it]),
        lambda it, url: client(url).chat([it], ocr=False),
        lambda it, url: client(url, ocr=False).ask_in_parts(it, "Total?"),
        lambda it, url: asyncio.run(client(url, AsyncClient, ocr=False).chat([it])),
    ],
)
def test_switched_off_a_scans_error_says_so(forbidden, server, attempt):
    with pytest.raises(UnsupportedFileError, match="OCR was switched off") as raised:
        attempt(file(scanned_pdf()), server.url)
    assert "extra" not in str(raised.value)


def test_switched_off_too_many_pages_do_not_fit(forbidden):
    one_image = Profile(types={"image/png"}, max_images=1)
    with pytest.raises(DoesNotFitError, match="OCR was switched off"):
        prepare([file(scanned_pdf("a", "b", "c"))], MODEL, profile=one_image, ocr=False)


def test_the_command_line_has_the_switch(forbidden, tmp_path, capsys):
    (path := tmp_path / "scan.pdf").write_bytes(scanned_pdf())
    main(["inspect", str(path), "-m", MODEL, "--text-only", "--no-ocr"])
    assert "OCR was switched off" in capsys.readouterr().out


@pytest.mark.parametrize("kinds", [1, 9])
def test_outlines_are_recognised_if_they_differ_as_letters_do(kinds):
    def paint(canvas):
        write(canvas, PROSE)
        for n in range(90):
            corners = 6 + n % kinds
            path, (x, y) = canvas.beginPath(), (100 + n % 30 * 12, 400 + n // 30 * 14)
            path.moveTo(x + 5, y)
            for turn in (math.tau * at / corners for at in range(1, corners)):
                path.lineTo(x + 5 * math.cos(turn), y + 5 * math.sin(turn))
            canvas.drawPath(path, stroke=0, fill=1)

    [figure] = reading_for(blob_of(file(drawn_pdf(paint)))).figures
    assert figure.is_transcribed is (kinds == 1)
