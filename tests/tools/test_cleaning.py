"""A table as people save it gives the same columns as a clean one."""

from decimal import Decimal

import openpyxl
import pytest

from filecontent import read
from filecontent.document.model import Cell, Document, Location, Section, Table, Verbatim, plain
from filecontent.document.places import Place
from filecontent.document.regions import tables_in
from filecontent.readers.text.structure import structured
from filecontent.tools.cleaning import datasets_of
from filecontent.tools.datasets import SEPARATOR


def document(text):
    return structured(Document.of([Verbatim(text)]), "text/csv")


def only(text):
    [dataset] = datasets_of(document(text))
    return dataset


def values(column):
    return SEPARATOR.join(column.values).split(SEPARATOR)


def total(column):
    assert column.type in ("integer", "decimal")
    return sum(Decimal(value) for value in values(column) if value)


def column_of(*cells):
    dataset = only("Name\tValue\n" + "".join(f"n\t{cell}\n" for cell in cells))
    return dataset.columns[1], " ".join(dataset.notes), dataset


ROWS = "North,1200.5\nSouth,300\nEast,-100.25\n"


@pytest.mark.parametrize(
    "text",
    [
        f"Region,Sales\n{ROWS}",
        ROWS,
        f"Sales report\n\n{ROWS}",
        f"Sales report,\n2024 edition,\n,\nRegion,Sales\n{ROWS}\nSource: our books\n",
        f"Region,Sales\n{ROWS}Total,1400.25\n",
        f"Region,Sales\n{ROWS}\n,1400.25\n",
        f"Region,Sales\n{ROWS}合計,1400.25\n",
        f"Region,Sales\n{ROWS}Grand total,1399\n",
        f"Region,Sales\nTotal,1400.25\n{ROWS}",
        f"Region,Sales\n{ROWS}Total,1400.25\nAverage,466.75\n* provisional\n",
        "Region,Sales\n\nNorth,1200.5\n\nSouth,300\n,\nEast,-100.25\n\n",
        "Region,Sales\nNorth,1200.5\nRegion,Sales\nSouth,300\n\nRegion,Sales\nEast,-100.25\n",
        "Region,Sales\nNorth,1200.5\nSouth,300\nSubtotal,1500.5\nEast,-100.25\n"
        "Subtotal,-100.25\nTotal,1400.25\n",
        "Region;Sales\nNorth;1.200,50 €\nSouth;300,- €\nEast;100,25- €\nSumme;1.400,25 €\n",
        "Region;Sales\nNorth;1\u202f200,5\nSouth; 300 \nEast;−100,25\n",
        "Region;Sales\nNorth;CHF 1'200.50\nSouth;CHF 300\nEast;CHF -100.25\n",
        'Region,Sales\nNorth,"$1,200.50"\nSouth,3e2\nEast,$(100.25)\n',
        'Region,Sales\n"North\n""up""","1,200.50"\nSouth,300\nEast,($100.25)\n',
    ],
)
def test_the_same_sum_however_it_is_saved(text):
    dataset = only(text)
    assert (dataset.row_count, total(dataset.columns[1])) == (3, Decimal("1400.25"))


def test_what_is_set_aside_is_named():
    dataset = only(f"Report\nRegion,Sales\n{ROWS}Total,1400.25\nSource: our books\n")
    assert dataset.title == "Report"
    assert dataset.notes == (
        'Under the table: "Source: our books"',
        'Set aside: 1 total row: "Total | 1400.25".',
    )


@pytest.mark.parametrize(
    "rows", ["Shell,300\nBP,200\nTotal,250", "Total,40\nBP,200\nEni,7", "a,1\nb,2\nc,3"]
)
def test_data_that_looks_like_a_total_stays(rows):
    assert only(f"Company,Sales\n{rows}").row_count == 3


def test_two_header_rows():
    dataset = only("Region,Sales,,Costs,\n,Q1,Q2,Q1,Q2\nA,1,2,3,4\nB,5,6,7,8\nC,1,1,1,1\n")
    names = [column.name for column in dataset.columns]
    assert names == ["Region", "Sales Q1", "Sales Q2", "Costs Q1", "Costs Q2"]


@pytest.mark.parametrize(
    ("cells", "kind", "expected", "note"),
    [
        (["12,34,567.5", "1"], "decimal", ["1234567.5", "1"], ""),
        (["1.234", "2,5"], "decimal", ["1234", "2.5"], ""),
        (["0,125", "1,234"], "decimal", ["0.125", "1.234"], ""),
        (["1,234", "2"], "integer", ["1234", "2"], "decimals or thousands"),
        (["12.5%", "3 %"], "decimal", ["12.5", "3"], "is in %"),
        (["１２．５", "3"], "decimal", ["12.5", "3"], ""),
        (["5", "#DIV/0!", "7"], "integer", ["5", "", "7"], "#DIV/0!"),
        (["007", "12"], "text", ["007", "12"], ""),
        (["9007199254740993", "1"], "integer", ["9007199254740993", "1"], ""),
        (["1" * 22, "1"], "text", ["1" * 22, "1"], ""),
        (["5", "–", "n/a"], "integer", ["5", "", ""], '"–", "n/a"'),
        (["5", "7", "about 9"], "text", ["5", "7", "about 9"], "about 9"),
        (["$5", "€7"], "text", ["$5", "€7"], "mixes units"),
        (["TRUE", "false"], "boolean", ["true", "false"], ""),
        (["01/02/2024", "13/02/2024"], "date", ["2024-02-01", "2024-02-13"], ""),
        (["01/02/2024", "02/13/2024"], "date", ["2024-01-02", "2024-02-13"], ""),
        (["01/02/2024", "03/02/2024"], "date", ["2024-01-02", "2024-03-02"], "day or the month"),
        (["3. März 2024", "Jan 5th, 2024"], "date", ["2024-03-03", "2024-01-05"], ""),
        (["5 мая 2024 г.", "2024-Mar-04"], "date", ["2024-05-05", "2024-03-04"], ""),
        (["3 Şubat 2024", "7 maj 2024"], "date", ["2024-02-03", "2024-05-07"], ""),
        (["5-Jan-24 1:30 PM"], "timestamp", ["2024-01-05 13:30:00"], "two digits"),
        (["9:05", "17:00"], "time", ["09:05:00", "17:00:00"], ""),
    ],
)
def test_values(cells, kind, expected, note):
    column, notes, _ = column_of(*cells)
    assert (column.type, values(column)) == (kind, expected)
    assert note in notes if note else not notes


def test_an_odd_value_stays_within_reach():
    column, notes, dataset = column_of("5", "pending", "7")
    assert total(column) == 12
    assert "pending" in notes
    assert values(dataset.columns[2]) == ["", "pending", ""]


def test_tables_below_and_beside_one_another():
    text = "Item,Price,,City,People\nPen,2,,Rome,30\nInk,5,,Oslo,7\n,,,Bern,1\n\n"
    found = datasets_of(document(text + "Staff\nName,Age,Pay\nAda,36,10\nBo,41,20\n"))
    assert [(one.place.cells, one.title, total(one.columns[-1])) for one in found] == [
        ("A1:B3", "", 7),
        ("D1:E4", "", 38),
        ("A6:C9", "Staff", 30),
    ]


def test_a_spacer_column_parts_nothing():
    [grid] = document("Item,Q1,Q2,,Q3,Q4\nPen,1,2,,3,4\nInk,5,6,,7,8\n").tables
    assert tables_in(grid) == [grid]


def test_each_table_of_a_sheet_goes_on_under_its_own_header():
    first = "Item,Price\n" + "".join(f"pen {n},{n}\n" for n in range(80))
    second = "Name,Age\n" + "".join(f"Ada {n},{n}\n" for n in range(80))
    texts = [chunk.text for chunk in document(f"{first}\n{second}").chunks(100)]
    later = [text for text in texts if "pen" not in text]
    assert len(later) > 2
    assert all("Name,Age" in text and "Item,Price" not in text for text in later)


def test_a_table_goes_on_over_pages():
    def page(number, *rows):
        return Section(Location("page", str(number)), (Table(rows, place=Place(page=number)),))

    header = ("Item", "Price")
    pages = (
        page(1, header, ("a", "10"), ("b", "25")),
        page(2, header, ("c", "30")),
        page(3, ("d", "40"), ("Total", "105")),
    )
    [dataset] = datasets_of(Document(pages))
    assert (dataset.row_count, total(dataset.columns[1])) == (4, 105)


def test_a_cell_that_spans_rows_labels_each_and_counts_once():
    tall = Cell(plain("A"), rows=2), Cell(plain("50"), rows=2)
    table = Table((("Team", "Budget", "Name"), (*tall, "Ada"), ("Bo",), ("B", "7", "Cy")))
    [dataset] = datasets_of(Document.of([table]))
    assert (values(dataset.columns[0]), total(dataset.columns[1])) == (["A", "A", "B"], 57)


def test_a_workbook_gives_what_it_stores_and_not_what_it_shows(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (("Team", "Cost", "Budget"), ("A", 1.234, 50), (None, -2000.555), ("B", 1500, 7)):
        sheet.append(row)
    sheet["B2"].number_format = sheet["B3"].number_format = '"$"#,##0;("$"#,##0)'
    sheet["B4"].number_format = "#,##0,"
    sheet.merge_cells("A2:A3")
    sheet.merge_cells("C2:C3")
    sheet.row_dimensions[4].hidden = True
    book.save(tmp_path / "book.xlsx")
    [dataset] = datasets_of(read(tmp_path / "book.xlsx"))
    team, cost, budget = dataset.columns
    assert (values(team), total(cost), total(budget)) == (["A", "A", "B"], Decimal("-499.321"), 57)
    assert "It includes 1 hidden row." in dataset.notes


def test_years_and_units_under_the_header_are_no_data():
    dataset = only(",Year ended,\nItem,2019,2018\n,$m,$m\nPens,$  15,$-\nInk,7,9\nPads,1,5\n")
    assert [total(column) for column in dataset.columns[1:]] == [23, 14]
    assert "2019" in dataset.columns[1].name


def test_a_long_table_with_a_sum_that_has_no_known_label():
    rows = "".join(f"item {n},{n % 7}.5\n" for n in range(21_000))
    dataset = only(f"Item,Price\n{rows}All items,73500\n")
    assert (dataset.row_count, total(dataset.columns[1])) == (21_000, 73_500)


def test_a_remark_after_an_empty_row_starts_no_table():
    dataset = only("Name,Amount\nx,1\ny,5\n\nz,on hold\nw,6\nv,9\n")
    assert total(dataset.columns[1]) == 21


@pytest.mark.parametrize(
    "lower",
    [
        "city,people\nx,100\ny,200\n",
        "Cities\ncity,people\nx,100\ny,200\n",
        "city,people,area\nx,3,1\ny,297,2\n",
    ],
)
def test_tables_that_touch_are_two(lower):
    first, second = datasets_of(document(f"item,amount\na,1\nb,2\n{lower}"))
    assert (total(first.columns[1]), total(second.columns[1])) == (3, 300)
    assert second.columns[1].name == "people" and "another table" in first.notes[0]


@pytest.mark.parametrize("row", ["c,refunded", "item,amount", "Drinks,"])
def test_a_row_of_words_among_like_figures_parts_nothing(row):
    assert total(only(f"item,amount\na,1\nb,20\n{row}\nd,4\ne,50\n").columns[1]) == 75


def test_a_header_without_rows_is_an_empty_table():
    dataset = only("item,amount\n")
    assert [one.name for one in dataset.columns] == ["item", "amount"] and not dataset.row_count


def test_cells_beyond_the_header_are_named():
    assert "more cells" in only("name,amount\na,1\nb,1,200\nc,3\nd,4\n").notes[0]


def test_remarks_in_several_columns_are_no_header():
    assert only("name,q1,q2\na,1,2\nb,3,4\nBob,absent,sick\nc,5,6\nd,7,8\n").row_count == 5


def test_a_total_that_alone_is_rounded_is_set_aside():
    assert only("name,amount\na,10.4\nb,10.4\nc,10.4\nTotal,31\n").row_count == 3


def test_years_name_columns_though_a_figure_below_looks_like_one():
    dataset = only("region,2022,2023\nN,2010,2020\nS,5,6\n")
    assert [one.name for one in dataset.columns] == ["region", "2022", "2023"]


@pytest.mark.parametrize(
    ("cells", "units"),
    [
        (("1,200.50 CR", "36.50 Dr.", "5.00CR"), ["CR", "DR", "CR"]),
        (("$1,200.50 CR", "$36.50", "$5.00"), ["$ CR", "$", "$"]),
    ],
)
def test_credits_and_debits_are_numbers_that_are_not_summed_blindly(cells, units):
    column, notes, dataset = column_of(*cells)
    assert column.type == "text"
    assert "count against each other" in notes
    assert total(dataset.columns[2]) == 1242
    assert values(dataset.columns[3]) == units


def test_labels_in_the_first_row_of_their_groups_are_repeated_in_an_added_column():
    dataset = only(
        "Region,Town,Item,Sales\nNorth,Leeds,Tea,1\n,,Jam,20\n,York,Tea,300\nSouth,,Tea,7\n,,Jam,50\n"
    )
    columns = {column.name: values(column) for column in dataset.columns}
    assert columns["Region"] == ["North", "", "", "South", ""]
    assert columns["Region filled"] == ["North"] * 3 + ["South"] * 2
    assert columns["Town filled"] == ["Leeds", "Leeds", "York", "", ""]
    assert '"Region filled"' in " ".join(dataset.notes)
    assert len(only("Item,Remark,Sales\nTea,new,1\nJam,,20\nOil,,7\n").columns) == 3


@pytest.mark.parametrize(
    "rows",
    [
        "N,a,10\nN,b,25\nN,,35\nS,c,7\nS,d,9\nS,,16",
        "N,a,10\nN,b,25\nN,All,35\nS,c,7\nS,d,9\nS,All,16",
        "N,,35\nN,a,10\nN,b,25\nS,,16\nS,c,7\nS,d,9",
        "Whole,,51\nN,,35\nN,a,10\nN,b,25\nS,,16\nS,c,7\nS,d,9",
        "N,a,10\nN,b,25\n,Carried forward,35\n,Brought forward,35\nS,c,7\nS,d,9\n,Total,51",
        "N,a,10\nN,b,25\nS,c,7\nS,d,9\nCount,,4\nMax,,25\nMin,,7\nMedian,,9.5\nTotal,,51",
    ],
)
def test_rows_that_sum_up_others_are_set_aside_whatever_they_are_called(rows):
    dataset = only(f"Region,Item,Sales\n{rows}\n")
    assert (dataset.row_count, total(dataset.columns[2])) == (4, 51)


def test_a_sum_over_its_group_leaves_its_name_to_the_group():
    dataset = only("Region,Item,Sales\nN,,35\n,a,10\n,b,25\nS,,16\n,c,7\n,d,9\n")
    assert values(dataset.columns[-1]) == ["N", "N", "S", "S"]


def test_rows_with_a_blank_that_add_up_by_chance_stay():
    rows = "".join(f"n{n},{'x' * bool(n % 3)},{n * n % 7 + 1}\n" for n in range(300))
    assert only(f"Name,Remark,Count\n{rows}").row_count == 300
    assert only("Name,Remark,Count\na,x,50\nb,x,50\nc,,100\nd,x,7\n").row_count == 4


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ("World,613\na,100\nb,200\nc,300\nd,13", 4),
        ("All regions,600\na,100\nb,200\nc,300", 3),
        ("a,500\nb,200\nc,150\nd,100\ne,50", 5),
        ("Europe,100\nof which Spain,40\nAsia,50\nTotal,150", 3),
        ("a,7:30\nb,8:15\nTotal,15:45", 2),
        ("a,1\nb,20\n# end,2 rows", 2),
    ],
)
def test_the_first_and_the_last_row(rows, count):
    assert only(f"Name,Value\n{rows}\n").row_count == count


def test_a_dated_entry_is_no_total_by_chance():
    rows = "".join(f"2024-01-0{n},x,{v}\n" for n, v in enumerate((100, 100, 50, 250, 500), 1))
    assert only(f"Date,Name,Amount\n{rows}").row_count == 5


def test_a_printed_report_is_one_table_and_like_tables_tell_of_each_other():
    def report(*titles):
        return "\n".join(f"{title}\nRegion,Sales\n{ROWS}" for title in titles)

    dataset = only(report("Sales page 1", "Sales page 2"))
    assert (dataset.row_count, dataset.place.cells) == (6, "A1:B11")
    first, _ = datasets_of(document(report("Sales 2023", "Sales 2024")))
    assert "one of 2 tables" in first.notes[0]


def test_rows_under_the_total_are_named():
    assert "Last year" in only(f"Region,Sales\n{ROWS}Total,1400.25\nLast year,900\n").notes[-1]


def test_a_missing_header_is_said():
    assert '"Item | 1 | 2"' in only("Item,1,2\na,10,20\nb,25,26\n").notes[0]


def test_codes_are_no_powers_of_ten():
    assert values(column_of("12E3", "45E1", "1234")[0]) == ["12E3", "45E1", "1234"]


def test_section_numbers_stay_apart():
    sections = ["1.1", "1.9", "1.10", "2"]
    assert values(column_of(*sections)[0]) == sections
    assert column_of(*sections, "1.05")[0].type == "decimal"


def test_a_number_among_dates_does_not_make_them_text_in_silence():
    column, notes, _ = column_of(*["13/01/2024"] * 5, "45400")
    assert column.type == "date" and "45400" in notes


def test_a_stored_number_among_decimal_commas_is_in_doubt(tmp_path):
    book = openpyxl.Workbook()
    for row in (("Item", "Weight"), ("a", 1.234), ("b", "2,5")):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert "decimals or thousands" in datasets_of(read(tmp_path / "book.xlsx"))[0].notes[0]
