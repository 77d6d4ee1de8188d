from io import BytesIO

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule, FormulaRule, IconSetRule
from openpyxl.styles import Alignment, Color, Font, PatternFill

from filecontent import FileContent, read
from filecontent.document.model import Grid

COSTS = [["Item", "Units", "Cost"], *([f"Part {n}", n, n * 3] for n in range(1, 9))]
PLANNER = [["Post", "Mon", "Tue", "Wed"], ["Desk"], ["Kitchen"], ["Garden"]]


def fill(colour):
    return {"fill": PatternFill("solid", fgColor=colour)}


def saved(rows, looks, rule=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells, look in looks.items():
        for row in book.active[cells if ":" in cells else f"{cells}:{cells}"]:
            for cell in row:
                for name, value in look.items():
                    setattr(cell, name, value)
    if rule:
        book.active.conditional_formatting.add("A2:C9", rule)
    book.save(file := BytesIO())
    return read(FileContent.from_bytes(file.getvalue(), filename="book.xlsx"))


def told(rows, looks):
    lines = saved(rows, looks).markdown().splitlines()
    return [line for line in lines[1:] if ": " in line]


def test_empty_cells_are_listed_with_the_name_of_their_row():
    looks = {"A1:D1": fill("1F4E78"), "B2:C2": fill("00B050"), "D3": fill("FF0000")}
    assert told(PLANNER, looks) == ["Green fill: B2, C2 (Desk)", "Red fill: D3 (Kitchen)"]


def test_a_key_above_the_header_is_kept():
    rows = [[None, "Paid"], [], *COSTS]
    assert told(rows, {"A1": fill("00B050"), "C5": fill("00B050")}) == [
        "Green fill: A1 (Paid), C5 (Part 2)"
    ]


@pytest.mark.parametrize(
    ("colour", "name"),
    [
        (Color(indexed=13), "Yellow"),
        (Color(theme=4), "Blue"),
        (Color(theme=4, tint=0.8), "Light blue"),
    ],
)
def test_numbered_and_theme_colours_are_resolved(colour, name):
    assert told(COSTS, {"B3": fill(colour)}) == [f"{name} fill: B3 (Part 2)"]


def test_shades_of_one_name_stay_apart():
    assert told(COSTS, {"B3": fill("00B050"), "B4": fill("92D050")}) == [
        "Green fill #00B050: B3 (Part 2)",
        "Green fill #92D050: B4 (Part 3)",
    ]


@pytest.mark.parametrize(
    "looks",
    [
        {"A1:C1": fill("FFFF00")},
        {"A1:C1": fill("1F4E78"), "A9:C9": fill("1F4E78")},
        {f"A{n}:C{n}": fill("DDEBF7") for n in (2, 4, 6, 8)},
        {"A2:A9": fill("DDEBF7")},
        {"A1:F20": fill("FFF2CC")},
        {"A3": {"font": Font(color="0000FF", underline="single")}},
        {"A2:A9": {"alignment": Alignment(indent=1)}},
    ],
    ids=["header", "total", "stripes", "column", "ground", "link", "padding"],
)
def test_decoration_is_left_out(looks):
    assert told(COSTS, looks) == []


def test_a_marked_row_among_stripes_is_told():
    looks = {f"A{n}:C{n}": fill("DDEBF7") for n in (2, 4, 6, 8)} | {"A5:C5": fill("FFFF00")}
    assert told(COSTS, looks) == ["Yellow fill: A5, B5, C5 (Part 4)"]


def test_text_colours_and_indents_leave_the_values_alone():
    looks = {"C3": {"font": Font(color="C00000")}, "A4": {"alignment": Alignment(indent=2)}}
    assert told(COSTS, looks) == ["Indent 2: A4 (Part 3)", "Red text: C3 (Part 2)"]
    grid = saved(COSTS, looks).sections[0].blocks[0]
    assert isinstance(grid, Grid)
    assert grid.rows() == [list(map(str, row)) for row in COSTS]


def test_one_marked_cell_in_the_first_row_is_told():
    assert told(COSTS, {"C1": fill("FF0000")}) == ["Red fill: C1 (Item)"]


def test_a_long_sheet_has_ranges():
    rows = [COSTS[0], *([f"Part {n}", n, None] for n in range(12_000))]
    assert told(rows, {"B9000:C11000": fill("FF0000")}) == ["Red fill: B9000:C11000"]


@pytest.mark.parametrize(
    ("rule", "is_lost"),
    [
        (FormulaRule(["$B2>$Z$1"], **fill("FF0000")), True),
        (FormulaRule(["MOD(ROW(),2)=0"], **fill("DDEBF7")), False),
        (CellIsRule("lessThan", ["0"], **fill("FF0000")), True),
        (FormulaRule(["INDEX(Z:Z,ROW())=1"], **fill("FF0000")), True),
        (IconSetRule("3Arrows", "percent", [0, 33, 67]), True),
    ],
)
def test_colours_from_rules_are_reported(rule, is_lost):
    assert bool(saved(COSTS, {}, rule).lost) == is_lost


def test_a_word_in_a_signal_colour_is_marked_in_its_cell():
    def note(colour):
        return CellRichText("due ", TextBlock(InlineFont(color=colour), "in May"))

    rows = [["Note"], [note("FF0000")], [note(Color(indexed=17))], [note("0000FF")]]
    lines = saved(rows, {}).markdown().splitlines()
    assert lines[2:] == ["due [in red: in May]", "due [in green: in May]", "due in May"]


def test_a_colour_that_all_its_words_have_leaves_a_value_as_it_is():
    runs = (TextBlock(InlineFont(color="FF0000", b=is_bold), "no ") for is_bold in (True, False))
    assert "[in red" not in saved([["Note"], [CellRichText(*runs)]], {}).markdown()
