import pytest
from make_media import drawn_pdf, image, place, source, write

from filecontent.document import markdown
from filecontent.document.model import Figure
from filecontent.readers.budget import Budget
from filecontent.readers.pdf import pages

PROSE = "A line of ordinary prose that fills the body of the page.\n" * 3


def read(paint):
    """The text under some prose, and whether the page is in doubt."""
    data = drawn_pdf(lambda canvas: (write(canvas, PROSE), canvas.setFontSize(11), paint(canvas)))
    parts = markdown.write(pages.read(source(data), Budget())).parts
    text = "\n".join(part for part in parts if isinstance(part, str))
    return text.rpartition("page.")[2].strip(), any(isinstance(part, Figure) for part in parts)


def question(canvas):
    for x, words in ((80, "Insured?"), (166, "Yes"), (226, "No")):
        canvas.drawString(x, 500, words)


def polygon(canvas, points, *, fill=False):
    path = canvas.beginPath()
    path.moveTo(*points[0])
    for point in points[1:]:
        path.lineTo(*point)
    canvas.drawPath(path, stroke=not fill, fill=fill)


def square(canvas, x, y):
    canvas.rect(x, y, 10, 10)


def four_rules(canvas, x, y):
    for box in ((x, y, 10, 0.4), (x, y + 9.6, 10, 0.4), (x, y, 0.4, 10), (x + 9.6, y, 0.4, 10)):
        canvas.rect(*box, stroke=False, fill=True)


def circle(canvas, x, y):
    canvas.circle(x + 5, y + 5, 5)


def tick(canvas, x, y):
    polygon(canvas, [(x + 2, y + 5), (x + 4, y + 2), (x + 9, y + 9)])


def tick_of_two_lines(canvas, x, y):
    canvas.line(x + 2, y + 5, x + 4, y + 2)
    canvas.line(x + 4, y + 2, x + 11, y + 12)


def cross(canvas, x, y):
    canvas.line(x, y, x + 10, y + 10)
    canvas.line(x, y + 10, x + 10, y)


def dot(canvas, x, y):
    canvas.circle(x + 5, y + 5, 2.5, stroke=False, fill=True)


def typed(canvas, x, y):
    canvas.drawString(x + 1.5, y + 1, "X")


@pytest.mark.parametrize(
    ("frame", "mark", "sign"),
    [
        (square, tick, "☑"),
        (square, tick_of_two_lines, "☑"),
        (square, cross, "☒"),
        (square, typed, "☒"),
        (four_rules, tick, "☑"),
        (circle, dot, "☑"),
        (lambda canvas, x, y: canvas.roundRect(x, y, 10, 10, 2), tick, "☑"),
    ],
)
def test_drawn_boxes_give_their_state(frame, mark, sign):
    def paint(canvas):
        question(canvas)
        frame(canvas, 150, 499)
        frame(canvas, 210, 499)
        mark(canvas, 210, 499)

    assert read(paint) == (f"Insured? ☐ Yes {sign} No", False)


def table(canvas, rows=3):
    for x, name in ((80, "Room"), (200, "Monday"), (300, "Friday")):
        canvas.drawString(x, 600, name)
    for row in range(rows):
        canvas.drawString(80, 586 - 14 * row, f"Hall {row}")
    canvas.grid([75, 195, 295, 395], [611 - 14 * row for row in range(rows + 2)])


def test_a_long_checklist_has_its_ticks_and_crosses_in_their_cells():
    def paint(canvas):
        table(canvas, 32)
        for row in range(32):
            tick(canvas, 220, 585 - 14 * row)
            cross(canvas, 320, 585 - 14 * row)

    text, is_doubtful = read(paint)
    assert (text.count("| ✓ | ✗ |"), is_doubtful) == (32, False)


def test_a_forms_values_stand_at_their_labels():
    def paint(canvas):
        question(canvas)
        canvas.drawString(80, 400, "Surname")
        fields = canvas.acroForm
        fields.radio(name="r", value="a", selected=True, x=150, y=498, size=12)
        fields.radio(name="r", value="b", selected=False, x=210, y=498, size=12)
        fields.textfield(name="f1", value="Okafor", x=130, y=395, height=18)
        fields.textfield(name="f2", value="alone", x=130, y=200, height=18)

    expected = 'Insured? ☑ Yes ☐ No Surname Okafor [Form field "f2": alone]'
    text, is_doubtful = read(paint)
    assert (" ".join(text.split()), is_doubtful) == (expected, False)


def fill(canvas, colour, *box):
    canvas.saveState()
    canvas.setFillColor(colour)
    canvas.rect(*box, stroke=False, fill=True)
    canvas.restoreState()


@pytest.mark.parametrize(
    "mark",
    [
        lambda canvas: fill(canvas, "yellow", 165, 497, 21, 13),
        lambda canvas: canvas.highlightAnnotation("", Rect=(165, 497, 186, 510)),
    ],
)
def test_a_highlight_styles_its_words(mark):
    assert read(lambda c: (mark(c), question(c))) == ("Insured? [highlighted: Yes] No", False)


def test_two_colours_of_highlight_are_worth_seeing():
    def paint(canvas):
        fill(canvas, "yellow", 165, 497, 21, 13)
        fill(canvas, "lime", 225, 497, 16, 13)
        question(canvas)

    text, is_doubtful = read(paint)
    assert ("Yes" in text.partition("[highlighted")[2], is_doubtful) == (True, True)


def coloured_dots(canvas, colours):
    for at, colour in enumerate(colours):
        canvas.setFillColor(colour)
        canvas.circle(84, 403 - 15 * at, 3, stroke=False, fill=True)
        canvas.setFillColor("black")
        canvas.drawString(95, 400 - 15 * at, "A task")


@pytest.mark.parametrize(
    "mark",
    [
        lambda c: polygon(c, [(250, 500), (258, 500), (254, 507)], fill=True),
        lambda c: c.ellipse(160, 495, 192, 513),
        lambda c: c.roundRect(160, 495, 32, 17, 8),
        lambda c: c.circle(260, 504, 4, fill=True),
        lambda c: coloured_dots(c, ["red", "green", "red", "green"]),
        lambda c: (table(c), fill(c, "green", 195, 569, 100, 14)),
        lambda c: place(c, image(10, 10), 250, 499, 10, 10),
    ],
    ids=["arrow", "circled", "framed", "dot", "statuses", "filled cell", "icon"],
)
def test_a_mark_that_is_not_explained_puts_the_page_in_doubt(mark):
    assert read(lambda canvas: (question(canvas), mark(canvas)))[1]


@pytest.mark.parametrize(
    "paint",
    [
        lambda c: coloured_dots(c, ["blue"] * 3),
        lambda c: (fill(c, "lightblue", 75, 569, 320, 14), table(c)),
        lambda c: c.circle(500, 760, 10, fill=True),
    ],
    ids=["bullets", "shaded row", "letterhead"],
)
def test_decoration_is_neither_a_doubt_nor_a_highlight(paint):
    text, is_doubtful = read(paint)
    assert ("highlighted" in text, is_doubtful) == (False, False)


def test_a_column_in_two_shades_of_a_theme_is_not_highlighted():
    def paint(canvas):
        for row in range(4):
            fill(canvas, ("#a7bfde", "#d3dfee")[row % 2], 300, 494 - 22 * row, 70, 21)
            canvas.drawString(80, 500 - 22 * row, "Programme")
            canvas.drawString(320, 500 - 22 * row, f"{row}.5")

    assert "highlighted" not in read(paint)[0]


def test_a_header_whose_cells_and_lines_are_both_filled_is_not_highlighted():
    def paint(canvas):
        canvas.drawString(80, 500, "Prose that stands beside the table")
        for x, name in ((340, "Age"), (400, "Pupils"), (460, "Share")):
            fill(canvas, "#ffff9a", x, 495, 60, 16)
            fill(canvas, "#ffff9a", x + 5, 497, 50, 12)
            canvas.drawString(x + 15, 500, name)

    assert "highlighted" not in read(paint)[0]
