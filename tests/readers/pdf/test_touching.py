"""Cells that touch, accents that are painted apart, and cells that wrap."""

import pytest
from make_media import drawn_pdf, source
from reportlab.pdfbase.pdfmetrics import stringWidth

from filecontent.document import markdown
from filecontent.readers.budget import Budget
from filecontent.readers.pdf import pages

STOCK = [
    ("Item", "Count", "Notes"),
    ("Pipe", "8", "3 are bent"),
    ("Valve", "120", "ordered"),
    ("Tap", "14", "sold out"),
]


def read(draw):
    parts = markdown.write(pages.read(source(drawn_pdf(draw)), Budget())).parts
    return "\n".join(part for part in parts if isinstance(part, str))


def test_cells_without_padding_are_parted():
    def draw(canvas):
        for at, (item, count, note) in enumerate(STOCK):
            canvas.drawString(80, 600 - 16 * at, item)
            canvas.drawRightString(200, 600 - 16 * at, count)
            canvas.drawString(200, 600 - 16 * at, note)

    text = read(draw)
    assert all(f"| {' | '.join(row)} |" in text for row in STOCK)


def test_a_rule_ends_a_word():
    def draw(canvas):
        canvas.drawRightString(200, 600, "London")
        canvas.drawString(200, 600, "Daily")
        canvas.line(200, 590, 200, 615)

    assert "London Daily" in read(draw)


@pytest.mark.parametrize("pieces", [("201", "9"), ("Y", "es"), ("1", "2"), tuple("Daily")])
def test_a_column_of_words_in_pieces_stays_whole(pieces):
    def draw(canvas):
        for y in range(600, 520, -16):
            x = 200
            for piece in pieces:
                canvas.drawString(x, y, piece)
                x += stringWidth(piece, "Helvetica", 12)

    assert read(draw).count("".join(pieces)) == 5


@pytest.mark.parametrize(
    ("before", "after", "rise", "word"),
    [("Fern", "andez", 0, "Fernández"), ("Saint ", "Etienne", 3, "Saint Étienne")],
)
def test_an_accent_goes_on_its_letter(before, after, rise, word):
    def draw(canvas):
        x = 80 + stringWidth(before, "Helvetica", 12)
        canvas.drawString(80, 600, before)
        canvas.drawString(x + 1.5, 600 + rise, "´")
        canvas.drawString(x, 600, after)

    assert word in read(draw)


def test_an_accent_for_an_apostrophe_stays():
    assert "d´entrée" in read(lambda canvas: canvas.drawString(80, 600, "prix d´entrée"))


def test_wrapped_cells_are_whole():
    def draw(canvas):
        cells = [
            [["Route", "Number"], ["Opened"], ["Series"]],
            [["North"], ["August", "12, 1995"], ["Cars 10-", "15"]],
            [["South"], ["May", "3, 1990"], ["Cars 7"]],
            [["West"], ["June"], ["Cars 9"]],
        ]
        for y, row in enumerate(cells):
            for x, cell in enumerate(row):
                canvas.setFont("Helvetica" if y else "Helvetica-Bold", 12)
                for at, line in enumerate(cell):
                    canvas.drawString(80 + 120 * x, 600 - 28 * y - 14 * at, line)

    text = read(draw)
    assert "| Route Number | Opened | Series |" in text
    assert "| North | August 12, 1995 | Cars 10-15 |" in text


def test_a_wrapped_heading_is_over_the_same_columns():
    def draw(canvas):
        canvas.drawRightString(330, 630, "Year ended on the last of")
        canvas.drawRightString(330, 616, "May")
        rows = [("", "2019", "2018"), ("Sales", "1,200", "900"), ("Costs", "700", "650")]
        for at, (name, *values) in enumerate([*rows, ("Profit", "500", "250")]):
            canvas.drawString(80, 600 - 16 * at, name)
            for x, value in zip((250, 330), values, strict=True):
                canvas.drawRightString(x, 600 - 16 * at, value)

    assert read(draw).count("Year ended on the last of May") == 2
