"""What stands around the running text, and what goes on over a page."""

import textwrap

import pytest
from reportlab.pdfgen.canvas import Canvas

from filecontent import read

RIVER = (
    "The river rose through the night and by morning it had covered the lower meadow, where the "
    "sheep had been grazing until the farmer moved 85 of them to the higher ground behind the "
    "barn, and in the town the shops stayed shut while volunteers filled bags with sand."
)
HEADER = ("Date", "Details", "Out", "In", "Balance")


@pytest.fixture
def document(tmp_path):
    def of(*pages):
        canvas = Canvas(str(tmp_path / "made.pdf"), pagesize=(600, 800))
        for paint in pages:
            paint(canvas)
            canvas.showPage()
        canvas.save()
        return read(tmp_path / "made.pdf", ocr=False)

    return of


def write(canvas, texts, left=70, top=100, pitch=14, size=10, font="Helvetica"):
    canvas.setFont(font, size)
    for at, text in enumerate(texts):
        canvas.drawString(left, 800 - top - at * pitch, text)


def page_of(texts):
    return lambda canvas: write(canvas, texts)


def table(rows, top):
    def paint(canvas):
        for at, row in enumerate(rows):
            y = 800 - top - 18 * at
            canvas.setFont("Helvetica", 10)
            for x, text in zip((70, 150, 360, 440, 530), row, strict=True):
                (canvas.drawString if x < 200 else canvas.drawRightString)(x, y, text)

    return paint


def entries(count, *, is_paid_in):
    sums = [("", "75.00") if is_paid_in and at % 2 else ("44.00", "") for at in range(count)]
    return [[f"{at + 1} May", "Feed store", *two, f"{900 - at}.00"] for at, two in enumerate(sums)]


def tables_of(section):
    return [block.rows() for block in section.blocks if hasattr(block, "rows")]


@pytest.mark.parametrize(("count", "before"), [(1, 0), (2, 0), (8, 0), (8, 31)])
def test_the_rest_of_a_table_has_its_header_and_its_empty_column(document, count, before):
    rest = entries(count, is_paid_in=False)
    first = table([HEADER, *entries(10, is_paid_in=True)], 560)
    found = document(*[page_of(["Notes"])] * before, first, table(rest, 70))
    assert tables_of(found.sections[-1]) == [[[*HEADER], *rest]]


def test_a_table_with_a_header_of_its_own_gets_no_other(document):
    rows = [["Day", "Payee", "Fee", "Tax", "Total"], *entries(6, is_paid_in=True)]
    found = document(table([HEADER, *entries(10, is_paid_in=True)], 560), table(rows, 70))
    assert tables_of(found.sections[1]) == [rows]


@pytest.mark.parametrize(("header", "top"), [([], 560), ([HEADER], 100)])
def test_no_row_is_repeated_unless_it_heads_a_table_that_ends_its_page(document, header, top):
    rows = entries(10, is_paid_in=True)
    found = document(table([*header, *rows], top), table(rows, 70))
    assert tables_of(found.sections[1]) == [rows]


@pytest.mark.parametrize("left", [40, 400])
def test_line_numbers_leave_the_text_for_a_remark(document, left):
    def paint(canvas):
        for at, text in enumerate(textwrap.wrap(RIVER, 55)):
            write(canvas, [str(at + 11)], left, 100 + 14 * at)
            write(canvas, [text], 70, 100 + 14 * at)

    text = document(paint).markdown()
    assert RIVER in text
    assert "[Lines are numbered in the margin: 11 at “The river rose”, 12 at “" in text


def test_the_numbers_of_items_stay(document):
    items = [f"{at}   Check that the gate of the lower meadow is shut" for at in range(1, 7)]
    assert "numbered" not in document(page_of(items)).markdown()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Chapter 2 ............ 14", "Chapter 2 … 14"),
        ("Name: . . . . . . . . Date:.........", "Name: … Date: …"),
        ("Rate . . . . . . .05", "Rate … .05"),
        ("Wait... and see. . . .", "Wait... and see. . . ."),
    ],
)
def test_a_leader_is_one_ellipsis(document, line, expected):
    assert document(page_of([line])).markdown().endswith(expected)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["the coach will gladly re-", "sign for a year"], "re-sign"),
        (["the harbour is full, and the har-", "bour master knows"], "the harbour master"),
        (["a long meet-", "ing on the pay-", "ment for the har-", "bour"], "the harbour"),
    ],
)
def test_a_hyphen_goes_only_where_the_document_shows_that_it_breaks_words(
    document, lines, expected
):
    assert expected in document(page_of(lines)).markdown()


def test_a_sideways_stamp_and_a_footer_are_no_headings(document):
    def page(number):
        def paint(canvas):
            write(canvas, textwrap.wrap(RIVER * 2, 80))
            write(canvas, [f"Flood report {number}"], top=720, size=14)
            canvas.rotate(90)
            write(canvas, ["Received 3 May"], 300, 840, size=20)

        return paint

    text = document(page(1), page(2)).markdown()
    assert "Received 3 May" in text
    assert "Flood report 2" in text
    assert "#" not in text


def test_a_sidebar_is_read_apart_and_dates_stay_with_their_lines(document):
    skills = ["Bookkeeping", "Forklift licence", "Spanish", "First aid", "Driving"]
    jobs = ["Site manager", "Led a team of forty", "Cut losses", "Shift leader", "Planned the rota"]

    def paint(canvas):
        write(canvas, skills, 50, 107, pitch=19)
        write(canvas, ["2022 to 2027", "2019 to 2022"], 480, pitch=78)
        write(canvas, jobs, 200, pitch=26)

    words = " ".join(document(paint).markdown().split())
    assert " ".join(skills) in words
    assert "Site manager 2022 to 2027 Led a team of forty Cut losses Shift leader 2019" in words


def test_a_table_goes_on_below_the_end_of_a_cut_row(document):
    rest = entries(6, is_paid_in=False)

    def later(canvas):
        write(canvas, ["in town"], 150, 90)
        table(rest, 108)(canvas)

    found = document(table([HEADER, *entries(10, is_paid_in=True)], 560), later)
    [rows] = tables_of(found.sections[1])
    assert (rows[0], rows[-6:]) == ([*HEADER], rest)
    assert "in town" in found.markdown()
