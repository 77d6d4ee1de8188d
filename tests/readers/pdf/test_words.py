import io
import random
import unicodedata
from collections import Counter

import pytest
from corpus import FOLDER
from make_media import PAGE, drawn_pdf, image, place, raw_pdf, scan, source
from PIL import Image
from pypdfium2 import PdfDocument
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth

from filecontent.document import markdown
from filecontent.document.model import Figure
from filecontent.errors import LockedFileError
from filecontent.readers.budget import Budget
from filecontent.readers.pdf import pages
from filecontent.readers.pdf.drawing import Drawing
from filecontent.readers.pdf.text_layer import TextLayer
from filecontent.readers.pdf.words import page_text


def read(data):
    return markdown.write(pages.read(source(data), Budget()))


def text_of(data):
    text = "\n".join(part for part in read(data).parts if isinstance(part, str))
    return text.removeprefix("[Page 1]").strip()


def typed(operators, before=b"", after=b"", **options):
    return raw_pdf(b"%s BT /F 12 Tf 80 600 Td %s ET %s" % (before, operators, after), **options)


@pytest.mark.parametrize(
    ("operators", "expected"),
    [
        (b"(over 10) Tj /F 8 Tf 4 Ts (5) Tj /F 12 Tf 0 Ts ( cells) Tj", "over 10⁵ cells"),
        (b"(pure H) Tj /F 8 Tf -2 Ts (2) Tj /F 12 Tf 0 Ts (O only) Tj", "pure H₂O only"),
        (b"(over 10) Tj 5 Ts (5) Tj 0 Ts ( cells) Tj", "over 10⁵ cells"),
        (b"/F 8 Tf 4 Ts (14) Tj /F 12 Tf 0 Ts (C dating) Tj", "¹⁴C dating"),
        (b"(only 10) Tj /F 8 Tf (5) Tj", "only 105"),
    ],
)
def test_raised_and_lowered_text(operators, expected):
    assert text_of(typed(operators)) == expected


@pytest.mark.parametrize(
    ("overhang", "height", "expected"),
    [(0, 3.5, "in ~~ninety~~, days"), (0, -1.5, "in ninety, days"), (60, 3.5, "in ninety, days")],
    ids=["strike", "underline", "rule"],
)
def test_only_a_line_through_words_strikes_them(overhang, height, expected):
    left, right = (80 + stringWidth(text, "Helvetica", 12) for text in ("in ", "in ninety"))
    line = b"%f %f %f 0.6 re f" % (left - overhang, 600 + height, right - left + 2 * overhang)
    assert text_of(typed(b"(in ninety, days) Tj", after=line)) == expected


@pytest.mark.parametrize("page", [b"", b"/Rotate 90", b"/CropBox[50 300 500 700]"])
@pytest.mark.parametrize(
    ("before", "after", "is_hidden"),
    [
        (b"", b"1 g 70 590 100 30 re f", True),
        (b"", b"0 g 70 590 100 30 re f", True),
        (b"1 g", b"", True),
        (b"70 590 100 30 re f", b"", True),
        (b"3 Tr", b"", True),
        (b"1 0 0 1 900 0 cm", b"", True),
        (b"70 590 100 30 re f 1 g", b"", False),
        (b"", b"70 590 100 30 re S", False),
        (b"", b"0 0 9 9 re W n 1 g 70 590 100 30 re f", False),
        (b"", b"70 590 100 30 re 72 592 96 26 re f*", False),
    ],
)
def test_text_that_no_reader_sees_is_marked(before, after, is_hidden, page):
    data = typed(b"(9,900) Tj", before, after, page=page)
    assert text_of(data) == ("[hidden: 9,900]" if is_hidden else "9,900")


def test_a_picture_hides_text_unless_it_is_transparent():
    def under(alpha):
        cover = io.BytesIO()
        Image.new("RGBA", (9, 9), (200, 0, 0, alpha)).save(cover, "PNG")

        def paint(canvas):
            canvas.drawString(80, 600, "9,900")
            canvas.drawImage(ImageReader(cover), 70, 590, 100, 30, mask="auto")

        return text_of(drawn_pdf(paint))

    assert (under(255), under(60)) == ("[hidden: 9,900]", "9,900")


def test_the_recognised_text_of_a_scan_is_its_content():
    def over(canvas):
        place(canvas, scan("Total 42"), 0, 0, *PAGE)
        canvas.drawString(80, 600, "Total 42", mode=3)

    def under(canvas):
        canvas.drawString(80, 600, "Total 42")
        place(canvas, scan("Total 42"), 0, 0, *PAGE)

    assert text_of(drawn_pdf(over)) == text_of(drawn_pdf(under)) == "Total 42"


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_table_is_read_upright(angle):
    def paint(canvas):
        canvas.drawString(60, 740, "A heading that stands upright on the page, and is long")
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.grid([0, 80, 160], [0, -20, -40, -60])
        for at, cell in enumerate(["Fluid", "Litres", "Coolant", "7.5", "Oil", "2.1"]):
            canvas.drawString(5 + 80 * (at % 2), -14 - 20 * (at // 2), cell)

    assert "|Coolant|7.5|\n|Oil|2.1|" in text_of(drawn_pdf(paint)).replace(" ", "")


def test_turned_labels_stay_in_their_table():
    def paint(canvas):
        canvas.grid([80, 160, 200, 240], [600, 540, 520, 500])
        for at, cell in enumerate(["Harbour", "1", "2", "Mill lane", "3", "4"]):
            canvas.drawString((85, 165, 205)[at % 3], 526 - 20 * (at // 3), cell)
        canvas.rotate(90)
        canvas.drawString(545, -185, "May")
        canvas.drawString(545, -225, "June")

    assert "|May|June|" in text_of(drawn_pdf(paint)).replace(" ", "")


@pytest.mark.parametrize("has_vertical_font", [True, False])
def test_vertical_japanese_in_a_font_that_is_not_embedded(has_vertical_font):
    columns = ["今日は晴れです。", "明日は雨が降る。", "傘を持って行く。"]
    font = "HeiseiMin-W3" if has_vertical_font else "HeiseiKakuGo-W5"
    registerFont(UnicodeCIDFont(font, isVertical=has_vertical_font))

    def paint(canvas):
        canvas.setFont(font, 12)
        for across, column in enumerate(columns):
            for down, text in enumerate([column] if has_vertical_font else column):
                canvas.drawString(400 - 18 * across, 600 - 12 * down, text)

    assert "".join(text_of(drawn_pdf(paint)).split()) == "".join(columns)


def test_an_unknown_glyph_is_marked_reported_and_shown():
    reading = read(typed(b"(was \\001ned today) Tj", font=b"/Encoding<</Differences[1/g77]>>"))
    assert "was \ufffdned today" in reading.parts[0]
    assert reading.lost == ("unreadable characters (marked \ufffd) on page 1",)
    assert isinstance(reading.parts[-1], Figure)


def test_type_3_text_without_a_map_is_kept():
    glyph = b"500 0 0 0 400 700 d1 0 0 400 700 re f"
    font = (
        b"Type3/FontBBox[0 0 500 700]/FontMatrix[.001 0 0 .001 0 0]/FirstChar 52/LastChar 53"
        b"/Widths[500 500]/Encoding<</Differences[52/g1/g2]>>/CharProcs<</g1 5 0 R/g2 5 0 R>>"
    )
    data = typed(b"(4554) Tj", more=[b"<</Length %d>>stream\n%s\nendstream" % (len(glyph), glyph)])
    assert text_of(data.replace(b"Type1/BaseFont/Helvetica", font)) == "4554"


def test_boxes_in_a_symbol_font():
    data = typed(b"(\\376 \\250) Tj", font=b"/Encoding/WinAnsiEncoding")
    page = PdfDocument(data.replace(b"Helvetica", b"Wingdings"))[0]
    drawing = Drawing(page)
    ticked, empty = page_text(page, drawing, TextLayer(page, drawing)).uprights[0].words
    assert ticked.text in "☑☒"
    assert empty.text in "☐◻□"


def test_a_line_that_is_painted_font_by_font():
    assert (
        text_of(typed(b"12 0 Td [(yes) -1500 (no)] TJ -12 0 Td [(X) -2200 (O)] TJ")) == "X yes O no"
    )


def test_letters_that_are_set_wide_are_one_word():
    letters = b" -300 ".join(b"(%c)" % letter for letter in b"ANNUAL REPORT")
    assert text_of(typed(b"[%s] TJ" % letters)) == "ANNUAL REPORT"
    assert text_of(typed(b"(grades A B C D E F) Tj")) == "grades A B C D E F"


def test_an_emblem_in_the_margin_is_no_loss():
    def paint(canvas):
        canvas.drawString(80, 600, "Dear reader")
        place(canvas, image(20, 20), 60, 730, 40, 40)

    assert read(drawn_pdf(paint)).lost == ()


def letters(text):
    """Unicode counts two loose accents as letters, and we put them on theirs."""
    return Counter(c for c in unicodedata.normalize("NFKD", text) if c.isalnum() and c not in "ˆˇ")


def letters_of_pdfium(data):
    return letters("".join(page.get_textpage().get_text_range() for page in PdfDocument(data)))


@pytest.mark.parametrize("seed", range(40))
def test_no_letter_is_lost_or_doubled(seed):
    chance = random.Random(seed)
    alphabet = "BCDEFGJKQ0234567"  # none is in the writer's own words

    def paint(canvas):
        for _ in range(60):
            canvas.saveState()
            canvas.translate(chance.randrange(0, 650, 40), chance.randrange(0, 800, 6))
            canvas.rotate(chance.choice([0, 0, 0, 0, 90, 180, 270, 33]))
            canvas.setFont(chance.choice(["Helvetica", "Times-Bold"]), chance.choice([7, 10, 18]))
            canvas.setFillGray(chance.choice([0, 0, 0, 1]))
            text = "".join(chance.choices(alphabet + "   -", k=chance.randint(1, 20)))
            canvas.drawString(0, 0, text)
            canvas.line(0, 3, chance.randrange(60), 3)
            canvas.restoreState()

    data = drawn_pdf(paint)
    found = letters(text_of(data))
    assert Counter({c: found[c] for c in alphabet}) == letters_of_pdfium(data)


def real_pdfs():
    """Whole filings would take minutes, and samples/statements has pages of the same kind."""
    return sorted(path for path in FOLDER.parent.rglob("*.pdf") if path.parent.name != "filings")


@pytest.mark.parametrize("path", real_pdfs(), ids=lambda path: path.name)
def test_no_letter_of_a_real_file_is_lost(path):
    data = path.read_bytes()
    try:
        text = text_of(data)
    except LockedFileError:
        pytest.skip("it needs a password")
    layers = [TextLayer(page, Drawing(page)) for page in PdfDocument(data)]
    symbols = [one.text for layer in layers for one in layer.fragments() if one.look.font.dingbats]
    assert not letters_of_pdfium(data) - letters("".join(symbols)) - letters(text)
