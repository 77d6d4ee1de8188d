import pytest

from filecontent.document.colours import name_of, name_of_fill
from filecontent.document.decoration import without_decoration
from filecontent.document.model import Cell, Document, Field, Heading, Link, Paragraph, Table, plain
from filecontent.readers.runs import coloured

BODY = Paragraph("The tide reaches the outer wall shortly after dawn and covers the lower steps.")
FILLS = {"b": "blue", "s": "light blue", "g": "green", "r": "red", "y": "grey", ".": ""}


def written(*blocks):
    return without_decoration(Document.of(blocks)).markdown()


def table(drawing):
    """A letter is a fill, and a capital or "x" a cell with text."""
    return Table(
        tuple(
            tuple(
                Cell(plain("x" * (c.isupper() or c == "x")), fill=FILLS.get(c.lower(), ""))
                for c in row
            )
            for row in drawing.split()
        )
    )


@pytest.mark.parametrize(
    ("rgb", "of_text", "of_fill"),
    [
        (0xFF0000, "red", "red"),
        ("#00B050", "green", "green"),
        ("FFFFEB9C", "yellow", "light yellow"),
        ("FFC000", "orange", "orange"),
        ("1F3864", "blue", "dark blue"),
        ("D9D9D9", None, "grey"),
        (0, None, "black"),
        ("FFFFFF", None, None),
        ("auto", None, None),
    ],
)
def test_colours_have_plain_names(rgb, of_text, of_fill):
    assert (name_of(rgb), name_of_fill(rgb)) == (of_text, of_fill)


@pytest.mark.parametrize(
    ("drawing", "kept"),
    [
        ("BBB xxx xxx", "... ... ..."),
        ("BBB SSS xxx SSS xxx", "... ... ... ... ..."),
        ("BBB xxx xxx SSS", "... ... ... ..."),
        ("Yx Yx Yx", ".. .. .."),
        ("SS SS SS", ".. .. .."),
        ("xxx bbb xxx", "... ... ..."),
        ("xxx xg. xgr", "... .g. .gr"),
        ("BBB Bg. B.r B..", "... .g. ..r ..."),
        ("BBB xxx RRR xxx xxx", "... ... rrr ... ..."),
        ("BB xG xR xG", ".. .g .r .g"),
        ("xxx x.y x..", "... ..y ..."),
        ("gx rx", "g. r."),
        ("GR", "gr"),
    ],
)
def test_only_fills_that_set_cells_apart_stay(drawing, kept):
    (found,) = without_decoration(Document.of([table(drawing)])).tables
    assert [[cell.fill for cell in row] for row in found.cells] == [
        [FILLS[letter] for letter in row] for row in kept.split()
    ]


def test_colours_are_in_the_text_and_not_in_the_values():
    cells = ("Team", "Mon"), ("Quay", Cell(plain(coloured("4", "red")), fill="green")), ("Gate", "")
    document = Document.of([Table(cells)])
    assert "| Quay | [in red: 4] [green fill] |" in document.markdown()
    assert "[green fill]" in document.chunks()[0].text
    assert document.tables[0].rows()[1] == ["Quay", "4"]
    assert Document.from_dict(document.to_dict()) == document


def test_runs_of_one_colour_are_marked_together():
    runs = coloured("o", "red"), coloured("ne ", "red"), coloured("two", None, "green")
    assert written(BODY, Paragraph(runs)).endswith("[in red: one] [highlighted green: two]")


@pytest.mark.parametrize(
    "block",
    [
        Heading(1, coloured("Rules", "red")),
        Paragraph(coloured("Harbour rules", "blue")),
        Paragraph((coloured("Note:", "blue"), " wait here.")),
        Paragraph((coloured("• ", "red"), "Wait here.")),
        Paragraph(("See ", Link(coloured("this", "blue"), "https://example.com"))),
        Paragraph(coloured(BODY.text * 9, "blue")),
        Paragraph((coloured("let", "blue"), " a = ", coloured("f", "red"), "(1); ") * 3),
        Field("Header", (Paragraph(coloured("Draft.", "red")), table("xx xg")), is_margin=True),
    ],
)
def test_decoration_is_dropped(block):
    assert "[in " in Document.of([block]).markdown() or "•" in block.markdown()
    assert "[in " not in (text := written(block, BODY))
    assert "fill]" not in text


def test_a_short_answer_is_no_title():
    text = written(BODY, Paragraph("Is the crane free?"), Paragraph(coloured("Yes", "blue")))
    assert text.endswith("[in blue: Yes]")
