"""Boxes and marks, checked against the pixels that change when the quoted words are left out."""

import zipfile
from email.message import EmailMessage
from functools import cache
from io import BytesIO

import pypdfium2
import pytest
from PIL import Image, ImageChops, ImageStat
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from filecontent import FileContent, read, select_pages, workers
from filecontent.convert.picture_text import can_recognise
from filecontent.document.json_form import place_dict
from filecontent.document.places import Place, union
from filecontent.errors import InvalidInputError, InvalidTypeError, UnsupportedFileError
from filecontent.evidence.boxes import tightened
from filecontent.evidence.highlighting import crop, crops, highlight
from filecontent.evidence.locating import locate
from filecontent.evidence.searchable import Piece

needs_ocr = pytest.mark.skipif(not can_recognise(), reason="no ocr extra")

SIZE = (420, 320)
ROWS = [
    ("Item", "Count", "Price", "Amount"),
    ("Rope", "1", "40.50", "40.50"),
    ("Paint", "2", "20.25", "40.50"),
    ("Lamp", "3", "99.10", "297.30"),
]
TEXTS = {
    "title": (40, 280, "Invoice from Harbour Supplies"),
    **{
        (row, column): (40 + 90 * column, 240 - 20 * row, text)
        for row, cells in enumerate(ROWS)
        for column, text in enumerate(cells)
    },
    "opening": (40, 120, "Please pay the whole of this amount"),
    "end of line": (221, 120, "within thirty"),
    "next line": (40, 107, "days of delivery"),
    "closing": (120, 107, "to the seller\N{RIGHT SINGLE QUOTATION MARK}s account."),
}


def pdf(without=None, *, rotation=0, is_cropped=False, blank_pages=0):
    canvas = Canvas(data := BytesIO(), SIZE)
    for _ in range(blank_pages):
        canvas.drawString(40, 280, "Nothing to see")
        canvas.showPage()
    canvas.setFont("Helvetica", 11)
    for name, placed in TEXTS.items():
        if name != without:
            canvas.drawString(*placed)
    canvas.save()
    document = pypdfium2.PdfDocument(data.getvalue())
    document[0].set_rotation(rotation)
    if is_cropped:
        document[0].set_cropbox(25, 80, 400, 305)
    document.save(data := BytesIO())
    return data.getvalue()


def drawn(data):
    document = pypdfium2.PdfDocument(data)
    return document[len(document) - 1].render(scale=2).to_pil().convert("L")


def scan(without=None, *, degrees=0):
    return drawn(pdf(without)).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)


def saved(image, kind="PNG", **options):
    image.save(data := BytesIO(), kind, **options)
    return data.getvalue()


def file(data, name="invoice.pdf"):
    return FileContent.from_bytes(data, filename=name)


def opened(picture):
    return Image.open(BytesIO(picture.payload.data)).convert("RGB")


def assert_around(box, draw, *names):
    """The box is within 4 points of those words' ink on every side."""
    whole = draw(None)
    changes = (ImageChops.difference(whole, draw(name)) for name in names)
    ink = union(change.point(lambda shade: 255 * (shade > 60)).getbbox() for change in changes)
    assert [edge * side for edge, side in zip(box, whole.size * 2, strict=True)] == pytest.approx(
        ink, abs=8
    )


def assert_tight(source, draw):
    amounts = locate(source, "40.50")
    for place, cell in zip(amounts, [(1, 2), (1, 3), (2, 3)], strict=True):
        assert_around(place.box, draw, cell)
    first, second = locate(source, "within thirty days of delivery")
    assert_around(first.box, draw, "end of line")
    assert_around(second.box, draw, "next line")
    return first


def marks_in(image):
    red, _, blue = image.split()
    return ImageChops.subtract(red, blue).point(lambda shade: 255 * (shade > 80)).getbbox()


def assert_reads(source):
    """The title's mark lies level, at the upper left."""
    image = opened(highlight(source, locate(source, "Invoice from Harbour Supplies")))
    left, top, right, bottom = marks_in(image)
    assert right - left > 4 * (bottom - top)
    assert left < image.width / 4
    assert bottom < image.height / 3


@pytest.fixture
def jobs(monkeypatch):
    """The names of the jobs that workers are given."""
    names, run_each = [], workers.run_each

    def counted(work, **options):
        names.extend(job.func.__name__ for job in work)
        return run_each(work, **options)

    monkeypatch.setattr(workers, "run_each", counted)
    return names


@pytest.mark.parametrize("is_cropped", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_on_a_digital_page(rotation, is_cropped):
    def make(without=None):
        return pdf(without, rotation=rotation, is_cropped=is_cropped)

    source = file(make())
    assert_tight(source, cache(lambda without: drawn(make(without))))
    assert_reads(source)


@needs_ocr
@pytest.mark.usefixtures("extras")
@pytest.mark.parametrize("degrees", [3, 90, 180])
def test_boxes_on_a_scan_take_no_second_recognition(degrees, jobs):
    source = file(saved(scan(degrees=degrees)), "scan.png")
    assert_tight(source, cache(lambda without: scan(without, degrees=degrees)))
    assert_reads(source)
    assert jobs.count("recognition") == 1


@needs_ocr
@pytest.mark.usefixtures("extras")
def test_a_photo_is_taken_as_its_exif_turns_it():
    exif = Image.Exif()
    exif[0x0112] = 6
    source = file(saved(scan(degrees=90), "JPEG", exif=exif, quality=90), "photo.jpg")
    assert_tight(source, scan)
    assert_reads(source)


@needs_ocr
@pytest.mark.usefixtures("extras")
def test_a_selected_page_of_a_tiff():
    blank = Image.new("L", (200, 200), 255)
    tiff = file(saved(blank, "TIFF", save_all=True, append_images=[scan()]), "fax.tiff")
    source = select_pages(tiff, "2")
    assert assert_tight(source, scan).page == 2
    assert_reads(source)


@needs_ocr
@pytest.mark.usefixtures("extras")
def test_a_sideways_scan_in_a_pdf_is_cropped_upright_from_stored_places():
    canvas = Canvas(data := BytesIO(), SIZE[::-1])
    canvas.drawImage(ImageReader(scan(degrees=270)), 0, 0, *SIZE[::-1])
    canvas.save()
    place = assert_tight(file(data.getvalue()), lambda without: scan(without, degrees=270))
    left, top, right, bottom = marks_in(opened(crop(file(data.getvalue()), place_dict(place))))
    assert right - left > 3 * (bottom - top)


@needs_ocr
@pytest.mark.usefixtures("extras")
def test_a_crop_of_an_unread_scan_is_the_right_way_up(jobs):
    left, top, right, bottom = locate(file(pdf()), "297.30")[0].box
    boxes = {0: (left, top, right, bottom), 180: (1 - right, 1 - bottom, 1 - left, 1 - top)}
    upright, turned = (
        opened(crop(file(saved(scan(degrees=degrees)), "scan.png"), Place(box=box)))
        for degrees, box in boxes.items()
    )
    assert max(ImageStat.Stat(ImageChops.difference(upright, turned)).mean) < 2
    assert "recognition" not in jobs


def test_a_selection_inside_an_archive_inside_a_mail():
    with zipfile.ZipFile(archive := BytesIO(), "w") as packed:
        packed.writestr("may/a.pdf", select_pages(file(pdf(blank_pages=2)), "3").payload.data)
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ann@example.com", "Bills"
    mail.set_content("See the attachment.")
    mail.add_attachment(archive.getvalue(), "application", "zip", filename="bills.zip")
    source = file(mail.as_bytes(), "mail.eml")
    place = assert_tight(source, lambda without: drawn(pdf(without)))
    assert (place.file, place.page) == ("mail.eml/bills.zip/may/a.pdf", 3)
    assert_reads(source)


def test_words_are_matched_through_their_quotation_marks():
    [place] = locate(file(pdf()), "to the seller's account")
    assert_around(place.box, lambda without: drawn(pdf(without)), "closing")


def test_a_row_whose_first_cell_has_two_lines():
    def make(without=None):
        canvas = Canvas(data := BytesIO(), SIZE)
        canvas.grid([30, 150, 250, 350], [290, 265, 225, 185])
        rows = [(272, "Item", "", "Count"), (250, "Blue rope", "per metre", "7")]
        for y, first, second, count in [*rows, (210, "Red rope", "per metre", "7")]:
            amount = "12.00" if second else "Sum"
            for x, down, text in [(40, 0, first), (40, 14, second), (160, 0, count)]:
                if (y, text) != without:
                    canvas.drawString(x, y - down, text)
            if (y, amount) != without:
                canvas.drawString(260, y, amount)
        canvas.save()
        return data.getvalue()

    def draw(without):
        return drawn(make(without))

    source = file(make())
    upper, lower = locate(source, "Red rope per metre 7 12.00")
    assert_around(upper.box, draw, (210, "Red rope"), (210, "12.00"))
    assert_around(lower.box, draw, (210, "per metre"))
    for place, y in zip(locate(source, "12.00"), (250, 210), strict=True):
        assert_around(place.box, draw, (y, "12.00"))


def test_many_pieces_cost_one_job_and_the_unmatched_keep_their_place(jobs):
    source = file(pdf(blank_pages=2))
    blocks = read(source).blocks
    sheet = Place("other.xlsx", sheet="May", cells="B7")
    pieces = [Piece(block.place, "Nothing", "") for block in blocks[:3]] + [Piece(sheet, "7", "")]
    jobs.clear()
    places = tightened(source, pieces, True)
    assert tightened(source, pieces, True) == places
    assert jobs == ["_typed"]
    assert all(places[at].box[2] < blocks[at].place.box[2] for at in (0, 1))
    assert places[2:] == [blocks[2].place, sheet]


def test_marks_lie_on_the_words_and_leave_them_dark():
    source = file(pdf())
    [place] = locate(source, "297.30")
    picture = highlight(source, [place_dict(place)])
    image = opened(picture)
    marks = marks_in(image)
    assert picture.mime_type == "image/png"
    shares = [edge / side for edge, side in zip(marks, image.size * 2, strict=True)]
    assert shares == pytest.approx(place.box, abs=0.006)
    assert image.crop(marks).convert("L").getextrema()[0] < 30


def test_pages_are_drawn_one_under_another():
    source = file(pdf(blank_pages=11))
    places = locate(source, "Nothing to see")
    one, two = (opened(highlight(source, places[:count])) for count in (1, 2))
    assert marks_in(two)[3] > one.height
    with pytest.raises(InvalidInputError, match="on 11 pages"):
        highlight(source, places)


def test_crops_of_a_page_are_small_and_cost_one_job(jobs):
    source = file(pdf())
    groups = [locate(source, "297.30"), [], locate(source, "thirty days"), [Place(page=1)]]
    jobs.clear()
    amount, nothing, two_lines, boxless = crops(source, groups)
    assert jobs == ["_crops"]
    assert nothing is boxless is None
    assert amount.payload.size < 5000
    assert marks_in(opened(two_lines))[2] > 1.5 * marks_in(opened(amount))[2]


def test_what_cannot_be_drawn():
    sheet, invoice, box = file(b"item,sum\nrope,40\n", "a.csv"), file(pdf()), (0, 0, 1, 1)
    for source, place in [
        (sheet, Place("a.csv", cells="B2")),
        (invoice, Place("invoice.pdf", 2, box=box)),
        (invoice, Place("another.pdf", 1, box=box)),
    ]:
        assert crop(source, [place]) is None
        with pytest.raises(UnsupportedFileError, match="no page to draw"):
            highlight(source, [place])
    for bad in ([], [{"quote": "x"}], [{"page": 1, "box": [0, 0, 300, 200]}]):
        with pytest.raises(InvalidInputError):
            highlight(invoice, bad)
    with pytest.raises(InvalidTypeError):
        highlight(invoice, "297.30")
