"""Words painted letter by letter, formulas, and colours that set words apart."""

import pytest
from make_media import drawn_pdf, source
from reportlab.pdfbase.pdfmetrics import stringWidth

from filecontent.document import markdown
from filecontent.readers.budget import Budget
from filecontent.readers.pdf import opening, pages
from filecontent.readers.pdf.drawing import Drawing
from filecontent.readers.pdf.text_layer import TextLayer


class Pen:
    """Writes from left to right, as a typesetter would."""

    def __init__(self, canvas):
        self.canvas, self.x, self.y = canvas, 80, 600

    def write(self, text, size=12, rise=0, colour="black", font="Helvetica"):
        self.canvas.setFillColor(colour)
        self.canvas.setFont(font, size)
        for letter in text:  # an object for each, as browsers paint them
            self.canvas.drawString(self.x, self.y + rise, letter)
            self.x += stringWidth(letter, font, size)
        return self

    def fraction(self, over, under, size=12):
        left = self.x + 1
        width = max(stringWidth(text, "Helvetica", size) for text in (over, under))
        for text, rise in (over, 3 + 0.4 * size), (under, 3 - 0.95 * size):
            self.x = left + (width - stringWidth(text, "Helvetica", size)) / 2
            self.write(text, size, rise)
        self.canvas.rect(left, self.y + 3, width, 0.4, stroke=0, fill=1)
        self.x = left + width + 1
        return self

    def root(self, radicand):
        left = self.write("√", font="Symbol").x
        self.write(radicand)
        self.canvas.rect(left, self.y + 10.5, self.x - left, 0.4, stroke=0, fill=1)
        return self

    def down(self):
        self.x, self.y = 80, self.y - 15
        return self


def written(write):
    return drawn_pdf(lambda canvas: write(Pen(canvas)))


def read(write):
    """The text, and whether the page's picture goes with it."""
    parts = markdown.write(pages.read(source(written(write)), Budget())).parts
    texts = [part for part in parts if isinstance(part, str)]
    return "\n".join(texts).removeprefix("[Page 1]").strip(), len(texts) < len(parts)


def test_a_word_of_many_objects_is_one_fragment():
    pdf = opening.Pdf(written(lambda pen: pen.write("net sales rose")))
    with pdf.page(0) as page:
        fragments = TextLayer(page, Drawing(page)).fragments()
        assert [one.text for one in fragments] == ["net", "sales", "rose"]


@pytest.mark.parametrize("spaces", ["painted", "left out"])
def test_an_italic_ff_keeps_both_letters(spaces):
    text = "Officers write off staff, as one-off effects of tariff"

    def write(pen):
        pen.canvas.scale(0.5, 0.5)  # as a browser does
        for word in text.split():
            pen.write(word + " " * (spaces == "painted"), 24, font="Times-Italic")
            pen.x += 6 * (spaces == "left out")

    assert read(write) == (text, False)


def test_an_f_overprinted_to_look_bold_is_one_letter():
    def write(pen):
        for letter in "proof of life":
            left = pen.x
            pen.x += 0.4
            pen.write(letter, font="Times-Italic").x = left
            pen.write(letter, font="Times-Italic")

    assert read(write) == ("proof of life", False)


def test_a_small_letter_lends_its_size_to_no_other():
    pdf = opening.Pdf(written(lambda pen: pen.write("a", 8).write("b c")))
    with pdf.page(0) as page:
        fragments = TextLayer(page, Drawing(page)).fragments()
        assert [one.look.size for one in fragments] == [8, 12, 12]


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (lambda pen: pen.write("pure H").write("2", 8, -2).write("O"), "pure H₂O"),
        (lambda pen: pen.write("over 10").write("5", 8, 4).write(", or"), "over 10⁵, or"),
        (lambda pen: pen.write("pay ").write("never", colour="white"), "pay\n\n[hidden: never]"),
        (lambda pen: pen.write("add 2").fraction("1", "2", 8).write(" cups"), "add 2 1/2 cups"),
        (lambda pen: pen.write("for ").fraction("3", "4", 8).write(" hour"), "for 3/4 hour"),
        (lambda pen: pen.write("d = ").fraction("V + 12", "4k"), "d = (V + 12)/(4k)"),
        (lambda pen: pen.write("y = ").fraction("1", "2").write("x"), "y = (1/2)x"),
        (lambda pen: pen.fraction("5", "8"), "5/8"),
        (lambda pen: pen.root("20 + 16").write(" + 13"), "√(20 + 16) + 13"),
        (lambda pen: pen.write("t = ").root("2").write(" + 1"), "t = √2 + 1"),
    ],
)
def test_what_stands_above_and_below_the_line(write, expected):
    assert read(write) == (expected, False)


def test_the_rule_of_a_total_is_no_fraction():
    text, _ = read(lambda pen: pen.write("12", rise=7).down().fraction("30", "42", 12))
    assert text.split() == ["12", "30", "42"]


@pytest.mark.parametrize("sign", "∑∫")
def test_harder_mathematics_comes_with_the_picture(sign):
    assert read(lambda pen: pen.write("s = ").write(sign, font="Symbol").write(" x"))[1]


def test_a_red_figure_is_marked():
    text, _ = read(lambda pen: pen.write("The balance is ").write("40 EUR", colour="red"))
    assert text == "The balance is [in red: 40 EUR]"


@pytest.mark.parametrize(
    "write",
    [
        lambda pen: pen.write("Terms", colour="red").down().write("All is paid in advance."),
        lambda pen: pen.write("1.", colour="red").write(" All is paid in advance."),
        lambda pen: pen.write("All is said in the ").write("terms", colour="blue"),
        lambda pen: pen.write("All ").write("is paid in advance", colour="green"),
    ],
    ids=["heading", "number", "link", "theme"],
)
def test_decoration_is_not_marked(write):
    assert "[in " not in read(write)[0]
