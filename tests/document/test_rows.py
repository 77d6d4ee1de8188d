from filecontent.document.model import Cell, Link, NoteMark, Styled, Table, plain
from filecontent.document.tables import grid_area, header_of
from filecontent.readers.sheets.sheet import Sheet, Tally


def sheet_of(rows):
    sheet = Sheet(Tally(0))
    for index, row in rows.items():
        sheet.add_row(index, row if isinstance(row, dict) else dict(enumerate(row.split(","))))
    return sheet


def grid_of(rows):
    return sheet_of(rows).section().blocks[0]


def test_spans_name_their_columns_and_label_their_rows_but_double_no_amount():
    table = Table(
        (
            (Cell(plain("Sales"), columns=3),),
            (Cell(plain("Region"), rows=2), Cell(plain("Tea"), columns=2)),
            ("2023", "2024"),
            (Cell(plain("North"), rows=2), "1", "2"),
            (Cell(plain("7"), columns=2),),
        )
    )
    assert table.rows() == [
        ["Region", "Tea 2023", "Tea 2024"],
        ["North", "1", "2"],
        ["North", "7", ""],
    ]


def test_a_cell_is_its_value():
    area = Link("5 m", "https://example.com"), Styled("raised", "2"), NoteMark("footnote", "1")
    assert Table((("a", "b"), (Cell(plain(area)),))).rows() == [["a", "b"], ["5 m²", ""]]


def test_a_title_is_not_the_header():
    grid = grid_of({0: "Stock", 2: ",Item,Count,Shelf", 3: ",Tea,4,a", 4: ",Rye,5,b"})
    assert header_of(grid) == range(1, 2)
    assert grid.rows() == [["Item", "Count", "Shelf"], ["Tea", "4", "a"], ["Rye", "5", "b"]]
    assert (grid.place.cells, grid_area(grid, 3, 4)) == ("A1:D5", "A4:D5")


def test_a_header_of_two_rows_is_one():
    data = dict.fromkeys(range(2, 6), "North,1,2")
    assert grid_of({0: "Region,Tea", 1: ",Sold,Kept", **data}).rows()[:2] == [
        ["Region", "Tea Sold", "Tea Kept"],
        ["North", "1", "2"],
    ]


def test_a_header_of_two_rows_is_one_above_sums_that_were_never_calculated():
    rows = ["Shop,Tea", "Name,Sold,Kept", "North,1,2", "West,3,4", "Total,=SUM(B3:B4),=SUM(C3:C4)"]
    assert header_of(grid_of(dict(enumerate(rows)))) == range(2)


def test_words_under_a_header_with_a_gap_are_data():
    assert len(grid_of({0: ",Colour,Shape", 1: "x,red,round", 2: "y,blue,flat"}).rows()) == 3


def test_a_far_cell_has_a_column_of_its_own():
    grid = grid_of({0: "Item,Count", 1: {0: "Tea", 1: "4", 9000: '"far, away"'}, 2: "[A3] x,5"})
    assert grid.rows() == [["Item", "Count", ""], ["Tea", "4", "far, away"], ["[A3] x", "5", ""]]


def test_comments_and_links_have_their_cells():
    sheet = sheet_of({1: "a,b"})
    sheet.add_comment("B2", None, "Check")
    sheet.add_link("A2", "https://example.com")
    assert [block.place.cells for block in sheet.section().blocks] == ["A2:B2", "B2", "A2"]


def test_a_name_reaches_only_as_far_as_its_merged_cell():
    sheet = sheet_of({0: "Region,Tea,,,Rye", 1: ",Sold,Kept,Note,Sold", 2: "North,1,2,x,3"})
    sheet.merged.append("B1:C1")
    header = sheet.section().blocks[0].rows()[0]
    assert header == ["Region", "Tea Sold", "Tea Kept", "Note", "Rye Sold"]
