import pickle

import pytest

from filecontent import limits
from filecontent.document.markdown import write
from filecontent.document.markers import caption
from filecontent.document.model import (
    Cell,
    Document,
    Embedded,
    Field,
    Figure,
    Heading,
    Item,
    Link,
    List,
    Location,
    Note,
    NoteMark,
    Paragraph,
    Section,
    Styled,
    Table,
    Verbatim,
    plain,
)
from filecontent.errors import LimitError

LOGO = Figure(Embedded(b"logo"), "Our logo")


def text(*blocks):
    parts = write(Document.of(blocks)).parts
    return "\n".join(part if isinstance(part, str) else f"<{caption(part)}>" for part in parts)


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([Heading(2, "Prices"), Paragraph(" "), Paragraph("Low")], "## Prices\n\nLow"),
        ([Paragraph(("10", Styled("raised", "5"), " H", Styled("lowered", "2")))], "10⁵ H₂"),
        ([Paragraph(("2", Styled("raised", "n"), Styled("lowered", "i+1")))], "2^(n)_(i+1)"),
        ([Paragraph(("2", Styled("raised", "nd")))], "2nd"),
        ([Paragraph((Styled("struck", "nine"), Styled("struck", "ty"), "!"))], "~~ninety~~!"),
        ([Paragraph(Link("Home", "http://a"))], "[Home](http://a)"),
        ([Paragraph(("Go ", Link("home", "http://a")))], "Go home\nLinks: [home](http://a)"),
        (
            [Paragraph(("Fee", NoteMark("endnote", "1"))), Note("endnote", plain("Net"), "1")],
            "Fee[^e1]\n\n[^e1]: Net",
        ),
        (
            [Paragraph("A"), Note("comment", plain("No"), "B2", "Al")],
            "A\n[Comment on B2 by Al: No]",
        ),
        (
            [List((Item(plain("one"), "(a)"),)), List((Item(plain("two"), depth=1),))],
            "(a) one\n  - two",
        ),
        ([Field("Header", plain("Draft"), is_margin=True)] * 2, "Header: Draft"),
        ([Verbatim("```", "sh")], "````sh\n```\n````"),
        ([Table((("a|b", "c\nd"), ("", ""), ("e",)))], "| a\\|b | c d |\n|---|---|\n| e |"),
        ([Table((("framed",),))], "framed"),
        ([LOGO, Paragraph("and"), LOGO], "<picture 1: Our logo>\nand\n\n[picture 1 again]"),
        (
            [Table((("a", Cell((LOGO,))),))],
            "| a | [picture 1] |\n|---|---|\n<picture 1: Our logo>",
        ),
    ],
)
def test_spelling(blocks, expected):
    assert text(*blocks) == expected


def test_spans_keep_cells_in_their_columns_and_add_none():
    rows = ((Cell(plain("a"), 1000), Cell(plain("b"), 1000)), (Cell((), 1000), "c"))
    assert text(Table(rows)) == "| a | b |\n|---|---|\n| | c |"


@pytest.mark.parametrize(
    ("wide", "under", "expected"),
    [
        ("2023/24", ("Plan", "Actual"), "| | 2023/24 | 2023/24 |"),
        ("Born in", (Cell(plain("Oslo"), 2),), "| | Born in | |"),
        ("$1,200", ("Plan", "Actual"), "| | $1,200 | |"),
        ("1.200,50", ("Plan", "Actual"), "| | 1.200,50 | |"),
    ],
)
def test_only_a_heading_is_repeated_and_only_over_names(wide, under, expected):
    body = ("Rent", Cell(plain("70"), 2)), ("Water", "3", "4")
    lines = text(Table((("", Cell(plain(wide), 2)), ("", *under), *body))).splitlines()
    assert (lines[0], lines[3]) == (expected, "| Rent | 70 |")


def test_a_table_in_a_cell_follows_the_outer_one():
    inner = Cell((Table((("x", "y"),)),))
    assert text(Table((("a", inner),))) == (
        "| a | [cell 1, below] |\n|---|---|\n\n[Cell 1]\n| x | y |\n|---|---|\n[End of cell 1]"
    )


def test_pictures_are_the_content_only_where_there_are_no_words():
    def pages(*blocks):
        return write(Document((Section(Location("slide", "1"), blocks),))).pages

    assert pages(LOGO, Field("Footer", plain("Ltd"), is_margin=True)) == ["picture 1"]
    assert pages(LOGO, Heading(1, "Sheet metal prices")) == []


def test_a_long_text_comes_in_parts_that_join_to_it():
    whole = "\n".join(["a line of text"] * 100_000)
    parts = write(Document.of([Verbatim(whole)])).parts
    assert len(parts) > 1 and "\n".join(parts) == whole


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 10)
    document = Document.of([Paragraph("0123456789")] * 2)
    assert write(document, file_bytes=10).parts
    with pytest.raises(LimitError, match="MAX_CHARACTERS"):
        write(document, file_bytes=9)


def test_a_document_and_its_reading_can_be_pickled():
    document = Document.of([Paragraph("words"), LOGO])
    for value in (document, write(document)):
        assert pickle.loads(pickle.dumps(value)) == value
