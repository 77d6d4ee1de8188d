import shutil
import subprocess
from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageFont

from filecontent import workers
from filecontent.convert.picture_text import can_recognise, recognised
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.model import Document, Embedded, Page
from filecontent.errors import FileError

pytestmark = pytest.mark.skipif(not can_recognise(), reason="no ocr extra")

ROWS = [
    ("Item", "Count", "Price"),
    ("Rope", "12", "40.50"),
    ("Paint", "35", "18.25"),
    ("Lamp", "70", "99.10"),
]
RUSSIAN = [
    "Поезд отправляется завтра утром от главной платформы",
    "Пожалуйста приходите заранее и возьмите документы",
]


def drawn(texts, size, font=None):
    image = Image.new("L", size, 255)
    for place, text in texts:
        ImageDraw.Draw(image).text(place, text, font=font or ImageFont.load_default(24))
    return image


def png(image):
    image.save(data := BytesIO(), "PNG")
    return data.getvalue()


def text_in(image):
    [reading] = recognised(Blob.of(Payload(png(image))), [Page(0)])
    assert not reading.lost
    return reading.markdown()


@pytest.mark.parametrize("degrees", [0, 3, 90, 180, 270])
def test_an_invoice_has_its_table_however_it_lies(degrees):
    cells = [
        ((30 + 190 * x, 30 + 40 * y), cell)
        for y, row in enumerate(ROWS)
        for x, cell in enumerate(row)
    ]
    image = drawn(cells, (540, 220))
    text = text_in(image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    assert [line for line in text.splitlines() if "---" not in line] == [
        f"| {' | '.join(row)} |" for row in ROWS
    ]


def test_columns_are_read_one_after_the_other():
    lines = [
        "The ferry left the harbour early",
        "and turned north along the coast",
        "where the water was still calm",
        "and the gulls followed behind it",
        "until the wind rose after lunch",
        "and the captain chose to return",
        "because the passengers were cold",
        "and nobody had brought a coat",
    ]
    texts = [((20 + 420 * (at // 4), 20 + 32 * (at % 4)), line) for at, line in enumerate(lines)]
    assert text_in(drawn(texts, (860, 170))).split() == " ".join(lines).split()


def test_pictures_without_text_are_empty_and_a_broken_one_fails_alone():
    blank, tiny = png(drawn([], (200, 200))), png(drawn([((2, 2), "Hi")], (32, 32)))
    pictures = [Embedded(blank), Embedded(blank[:40]), Embedded(tiny)]
    first, broken, last = recognised(Blob.of(Payload(b"host")), pictures)
    assert first == last == Document.of([])
    assert isinstance(broken, FileError)


def test_a_picture_is_read_once(monkeypatch):
    blob = Blob.of(Payload(png(drawn([((10, 10), "Gate closed")], (200, 50)))))
    assert recognised(blob, [Page(0)])[0].markdown() == "Gate closed"
    monkeypatch.setattr(workers, "run_each", lambda jobs, **_: [FileError("again") for _ in jobs])
    assert recognised(blob, [Page(0)])[0].markdown() == "Gate closed"


@pytest.fixture
def russian():
    """The page, and the step that a worker runs on it: here, so that PATH can be changed."""
    from filecontent.readers.ocr import jobs, tesseract

    if not shutil.which("fc-match"):
        pytest.skip("no fonts")
    match = ["fc-match", "--format=%{file}", "sans:lang=ru"]
    font = ImageFont.truetype(subprocess.check_output(match, text=True), 26)
    image = drawn([((20, 20 + 44 * at), line) for at, line in enumerate(RUSSIAN)], (900, 130), font)
    tesseract.installed.cache_clear()
    yield (
        lambda language, degrees=0: (
            jobs.recognition(
                None, Embedded(png(image.rotate(degrees, expand=True))), language
            ).document
        )
    )
    tesseract.installed.cache_clear()


@pytest.mark.parametrize("degrees", [0, 180])
@pytest.mark.parametrize("language", [None, "ru"])
def test_tesseract_reads_another_script(russian, language, degrees):
    from filecontent.readers.ocr import tesseract

    if "rus" not in tesseract.installed():
        pytest.skip("no Tesseract with Russian")
    reading = russian(language, degrees)
    assert reading.markdown().split() == " ".join(RUSSIAN).split()
    assert not reading.lost


@pytest.mark.parametrize(("language", "way_out"), [(None, "`language`"), ("ru", "'rus'")])
def test_without_tesseract_another_script_is_lost(russian, monkeypatch, language, way_out):
    monkeypatch.setenv("PATH", "")
    reading = russian(language)
    assert not reading.blocks
    [lost] = map(str, reading.lost)
    assert lost.startswith("2 lines")
    assert "install Tesseract" in lost
    assert way_out in lost


def test_tesseract_is_neither_run_nor_asked_for_without_writing(monkeypatch):
    from filecontent.readers.ocr import engine, jobs, tesseract

    np = pytest.importorskip("numpy")
    image = drawn([((10, 10), "Sales by region")], (400, 120))
    ImageDraw.Draw(image).rectangle((10, 70, 390, 90), fill=0)
    label, bar = ([[0, y], [x, y], [x, y + 36], [0, y + 36]] for x, y in [(200, 6), (400, 62)])
    monkeypatch.setattr(engine, "find_lines", lambda _: np.array([label, bar], dtype=float))
    monkeypatch.setattr(tesseract, "installed", lambda: frozenset({"rus"}))
    monkeypatch.setattr(tesseract, "read_lines", lambda *_: pytest.fail("Tesseract ran"))
    reading = jobs.recognition(None, Embedded(png(image)), None).document
    assert "Sales by region" in reading.markdown()
    assert "Tesseract" not in str(reading.lost)


def test_a_photo_gets_a_closer_look_only_if_it_has_text(monkeypatch):
    from filecontent.readers.ocr import engine, jobs

    photo = Image.linear_gradient("L").resize((1200, 900))
    with monkeypatch.context() as patch:
        patch.setattr(engine, "find_lines", lambda _: pytest.fail("a closer look"))
        assert jobs.recognition(None, Embedded(png(photo)), None).document == Document.of([])
    ImageDraw.Draw(photo).text((500, 760), "Gate closed", 0, ImageFont.load_default(24))
    assert jobs.recognition(None, Embedded(png(photo)), None).document.markdown() == "Gate closed"


def test_two_numbers_are_not_read_as_one():
    from filecontent.readers.ocr.engine import Guess
    from filecontent.readers.ocr.strips import Strip, numbers_apart

    np = pytest.importorskip("numpy")
    image = drawn([((6, 2), "4"), ((44, 2), "55.90")], (116, 32)).convert("RGB")
    strip = Strip(image, np.array([[0.0, 0], [116, 0], [116, 32], [0, 32]]))
    vars(strip)["guess"] = Guess("455.90", 0.99)
    assert [piece.guess.text for piece in numbers_apart(strip)] == ["4", "55.90"]


@pytest.mark.parametrize("degrees", [0, -1, 91])
def test_a_lone_digit_in_a_cell_is_kept(degrees):
    rows = [ROWS[0], *(("Rope", count, "40.50") for count in "1171411")]
    cells = [
        ((90 + 300 * x, 100 + 50 * y), cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    ]
    image = drawn(cells, (1240, 1754))
    text = text_in(image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    assert text.splitlines()[2:] == [f"| {' | '.join(row)} |" for row in rows[1:]]


def test_shapes_are_not_letters():
    draw = ImageDraw.Draw(image := Image.new("RGB", (900, 700), "skyblue"))
    draw.ellipse((50, 50, 250, 250), outline="black", width=14)
    draw.rectangle((300, 60, 320, 250), fill="red")
    draw.polygon([(400, 250), (500, 50), (600, 250)], fill="green")
    image.save(photo := BytesIO(), "JPEG")
    assert recognised(Blob.of(Payload(photo.getvalue())), [Page(0)]) == [Document.of([])]


@pytest.mark.parametrize(("gap", "is_ruled", "degrees"), [(22, 0, 0), (12, 1, 0), (12, 1, 2)])
def test_close_cells_stay_apart(gap, is_ruled, degrees):
    rows = [("Storeroom", "Old price", "New price"), ("Workshop", "17,900.00", "18,460.00")]
    rows += [("Back yard", "11,200.50", "11,350.75"), ("Boat shed", "24,000.00", "26,100.00")]
    font = ImageFont.load_default(24)
    lefts = [40]
    for column in zip(*rows, strict=True):
        lefts.append(lefts[-1] + max(map(font.getlength, column)) + gap)
    cells = [((lefts[x], 40 + 40 * y), row[x]) for y, row in enumerate(rows) for x in range(3)]
    image = drawn(cells, (480, 240))
    edges = [left - gap / 2 for left in lefts]
    for x in edges * is_ruled:
        ImageDraw.Draw(image).line((x, 35, x, 195), width=2)
    for y in [35, 75, 115, 155, 195] * is_ruled:
        ImageDraw.Draw(image).line((edges[0], y, edges[-1], y), width=2)
    text = text_in(image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    assert [line for line in text.splitlines() if "---" not in line] == [
        f"| {' | '.join(row)} |" for row in rows
    ]
