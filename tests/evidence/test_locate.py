"""What a quote may differ in, what it may not, and where it is said to stand."""

import io
import zipfile

import pytest

from filecontent import Document, FileContent, Place
from filecontent.document.model import (
    Cell,
    Grid,
    Item,
    Lines,
    Link,
    List,
    Location,
    NoteMark,
    Paragraph,
    Section,
    Styled,
    Table,
)
from filecontent.errors import InvalidTypeError
from filecontent.evidence.locating import locate, text_of
from filecontent.evidence.searchable import MAX_MATCHES, Piece, Text

STRUCK = ("Price ", Styled("struck", "100"), " 80 net")
ROW = Table(
    (("Item", "Qty", "Sum"), ("Bolt", "1", "284.50"), ("Nut", "—", "12"), ("Loss", "(5", ")"))
)


def find(block, quote):
    block = Paragraph(block) if isinstance(block, str | tuple) else block
    return Text(Document.of([block])).find(quote)


def file(name, text):
    return FileContent.from_bytes(text.encode() if isinstance(text, str) else text, filename=name)


@pytest.mark.parametrize(
    ("written", "quote"),
    [
        ("The ﬁnal pay-\nment is “due”.", 'the final payment is "DUE"'),
        ("long\u00adterm debt", "long-term  debt"),
        ("Straße in Köln", "STRASSE in Ko\u0308ln"),
        ("本年度の売上高は１２０億円でした", "売上高は120億円"),
        ("المبلغ ١٢٣ ريال", "المبلغ ١٢٣"),
        ("कुल राशि 500 रुपये", "राशि 500"),
        ("Loss of −5.2 %", "loss of -5.2%"),
        ("Total: $ 1,284.50.", "Total 1,284.50"),
        ("Net $ (1,284 )", "Net ($1,284)"),
        ("We cannot pay", "we can not pay"),
        ("Costs (5 items) rose", "5 items"),
        (("Sales", NoteMark("footnote", "1"), " rose"), "Sales rose"),
        (("Sales", NoteMark("footnote", "1"), " rose"), "Sales[^1] rose"),
        (("In 2023", NoteMark("footnote", "1"), " sales rose"), "In 2023 sales rose"),
        (("Sales", Styled("raised", "(1)"), " rose"), "Sales(1) rose"),
        (("10", Styled("raised", "2"), " m"), "10² m"),
        (STRUCK, "Price 80 net"),
        (STRUCK, "Price ~~100~~ 80"),
        (("Pay ", Styled("hidden", "twice")), "Pay [hidden: twice]"),
        ("Pay by May now", "[Page 3]\n## Pay [highlighted: by May] [now](https://example.com/1)"),
        (List((Item((Paragraph("5 bolts"),)),)), "- 5 bolts"),
        (ROW, "| Item | Qty | Sum |\n|---|---|---|\n| Bolt | 1 | 284.50 |"),
        (ROW, "284.50"),
        (ROW, "Nut — 12 Loss (5)"),
        (Table(((Cell((Paragraph("EU"),), rows=2), "a"), ("b",))), "| EU | b |"),
    ],
)
def test_found(written, quote):
    assert find(written, quote)


@pytest.mark.parametrize(
    ("written", "quote"),
    [
        ("Total 1,284.50", "Total 1,284.60"),
        ("Total 1,284.50", "284.50"),
        ("Total 1,284.50", "Total 1,284"),
        ("Total 1,284.50", "Total 1.284,50"),
        ("Total 1 284,50", "284,50"),
        ("Total 1 284,50", "Total 1"),
        ("Total 12.5", "Total 125"),
        ("Rate .5", "Rate 5"),
        *(
            (f"Net: {n}", q)
            for n in ("-5", "(5)", "-$5", "$-5", "- 5", "($5)", "5%", "<5", "5²")
            for q in ("5", "Net 5")
        ),
        *(("Net 5", q) for q in ("-5", "Net -5", "Net - 5", "Net (5)", "Net 5%", "- 5", "Net $5")),
        ("Net 5.00-", "Net 5.00"),
        ("Net ($5.2 million)", "$5.2 million"),
        ("Net $5", "Net €5"),
        ("Net $5", "$5 million"),
        ("10² m", "102 m"),
        ("10² m", "10 m"),
        ("We are unable to pay", "able to pay"),
        ("It is non-refundable", "refundable"),
        ("We are un-\nable", "able"),
        ("A pay-\nment", "A pay"),
        ("不能支付", "能支付"),
        ("Net (1 284,50)", "1 284,50"),
        ("We can't pay", "We can"),
        ("किताबें", "किताब"),
        ("किताब", "ताब"),
        ("It is notable", "It is not able"),
        ("It is not due", "It is due"),
        ("It is not due", "It is ... due"),
        ("It is not due", "It is ~~not~~ due"),
        ("It is due", "It is not due"),
        ("☐ Paid ☒ Open", "☒ Paid"),
        (STRUCK, "Price 100"),
        (STRUCK, "100"),
        (("Pay ", Styled("deleted", "twice")), "Pay twice"),
        (ROW, "Bolt 1284.50"),
        (ROW, "Bolt 1,284.50"),
        (ROW, "Nut -12"),
        (ROW, "Loss 5"),
        ("Anything", ""),
        ("Anything | else", " | "),
    ],
)
def test_refused(written, quote):
    assert not find(written, quote)


def test_a_quote_crosses_a_page_break_with_or_without_what_stands_between():
    def page(number, words):
        texts = ("Annual report", words, str(number))
        blocks = tuple(Paragraph(text, place=Place(page=number)) for text in texts)
        return Section(Location("page", str(number)), blocks)

    text = Text(Document((page(1, "Then the loan was re-"), page(2, "paid in full."))))
    (match,) = text.find("loan was repaid in full")
    assert match.pieces == (
        Piece(Place(page=1), "loan was re-", "Then the"),
        Piece(Place(page=2), "paid in full", ""),
    )
    assert text.find("was re- 1 Annual report paid")


@pytest.mark.parametrize(
    ("quote", "cells"),
    [
        ("Bolt,1,284.50", ["A2:C2"]),
        ("2: Bolt,1,284.50", ["A2:C2"]),
        ("3: Bolt,1,284.50", []),
        ('"Nut, small",7,"1,300.00"', ["A3:C3"]),
        ("1,300.00", ["C3"]),
        ("284.50 | Nut", ["C2", "A3"]),
        ("1,284.50", []),
        ("300.00", []),
    ],
)
def test_cells(quote, cells):
    sheet = file("a.csv", 'Item,Qty,Sum\nBolt,1,284.50\n"Nut, small",7,"1,300.00"\n')
    assert [place.cells for place in locate(sheet, quote)] == cells


def test_hidden_cells_count_only_if_the_quote_says_so():
    grid = Grid((Lines.of([0, 1], ["Bolt,old,5", "Nut,new,7"]),), frozenset({1}), ("B",))
    assert not find(grid, "Nut,new,7")
    assert not find(grid, "old")
    assert find(grid, "[hidden row] Nut,new,7")
    assert find(grid, "2 (hidden): Nut,new,7")
    assert find(grid, "Bolt 5")[0].pieces[0].place.cells == "A1:C1"


def test_a_time_in_a_recording():
    said = Paragraph("We ship in May.", place=Place(seconds=750))
    (match,) = find(said, "[12:30] We ship in May")
    assert match.pieces[0].place.seconds == 750


def test_a_quote_stands_in_one_member_of_an_archive():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("a.txt", "The rent is")
        archive.writestr("b.txt", "900 a month")
    packed = file("all.zip", data.getvalue())
    assert locate(packed, "900 a month") == [Place("all.zip/b.txt")]
    assert locate(packed, "rent is 900") == []


def test_a_file_is_read_once_and_occurrences_are_capped():
    sheet = file("a.csv", "Item,Qty\n" + "Bolt,1\n" * 500)
    assert text_of(sheet, True) is text_of(sheet, True)
    assert len(locate(sheet, "Bolt")) == MAX_MATCHES


def test_a_path_and_wrong_types(tmp_path):
    (path := tmp_path / "a.txt").write_text("The rent is 900.")
    assert locate(path, "rent is 900") == [Place("a.txt")]
    for source, quote in ((path, 900), (b"rent", "rent")):
        with pytest.raises(InvalidTypeError):
            locate(source, quote)


@pytest.mark.parametrize("name", ["a.csv", "a.md", "a.txt"])
def test_what_is_struck_in_a_cell_or_a_text_file_counts_only_with_its_mark(name):
    prices = file(name, "Item,Price\nBolt,~~100~~ 80\n")
    assert not locate(prices, "100")
    assert locate(prices, "Bolt,~~100~~ 80")
    assert locate(prices, "Bolt 80")


def test_a_quote_crosses_the_cuts_in_a_long_line():
    words = [f"w{number}x" for number in range(2000)]
    (match,) = find(" ".join(words), " ".join(words[100:1900]))
    assert [piece.text.split() for piece in match.pieces] == [words[100:1900]]


@pytest.mark.parametrize(
    ("written", "quote", "is_found"),
    [
        ("Total 36.50 €", "36.50 €-", False),
        ("Total 36.50 € - paid", "36.50 €-", False),
        ("Total 36.50 EUR", "36.50 EUR-", False),
        ("Total 1,200", "Total 1,200-", False),
        ("Total 36.50 €-", "Total 36.50 €", False),
        ("Total 36.50 €-", "Total 36.50 €-", True),
        ("From 30 €-40 €", "From 30 €", True),
        ("Total 36.50 kr", "36.50 kr-", False),
        ("Total 36.50 kr", "(36.50 kr)", False),
        ("Total (36.50 SEK)", "36.50 SEK", False),
        ("Total SEK 36.50", "Total -SEK 36.50", False),
        ("Total -SEK 36.50", "SEK 36.50", False),
        ("Total -SEK 36.50", "Total -NOK 36.50", False),
        ("Total -SEK 36.50", "Total -SEK 36.50", True),
        ("A 10-\nyear loan", "10-year loan", True),
    ],
)
def test_a_sign_beside_a_currency_is_neither_added_nor_dropped(written, quote, is_found):
    assert bool(find(written, quote)) is is_found


def test_a_word_is_found_among_rows_that_hold_it_inside_others():
    rows = file("a.csv", "id,state\n1,open\n2,pending\n3,open pen\n4,open\n")
    assert [place.cells for place in locate(rows, "pen")] == ["B4"]


def test_a_number_is_found_among_rows_that_hold_it_inside_dates():
    rows = file("a.csv", "day,sum\n2024-01-05,7\n2024-01-06,2024\n05-Jan-2024,9\n")
    assert [place.cells for place in locate(rows, "2024")] == ["B3"]


@pytest.mark.parametrize(
    ("written", "cut", "whole"),
    [
        ("Total 5 million", "Total 5", "Total 5 million"),
        ("Loss $(5) billion", "Loss $(5)", "Loss $(5) billion"),
        ("Umsatz 2,5 Mio. EUR", "Umsatz 2,5", "Umsatz 2,5 Mio"),
        ("Sales 2.5 M", "Sales 2.5", "2.5 M"),
        ("金额120万元", "金额120", "金额120万"),
        ("Total 36.50 CR", "Total 36.50", "36.50 CR"),
        ("Total 36.50 € Dr", "Total 36.50", "36.50 € Dr"),
        ("共一万二千元", "二千元", "一万二千元"),
        ("共一万二千元", "共一万", "共一万二千"),
        ("計1万2000円", "2000円", "1万2000円"),
        ("Room 12 Dr. Lee", "Room 1", "Room 12"),
        ("Gate 5 Millionaire Road", "5 Million", "Gate 5"),
        ("Total EUR36.50", "6.50", "36.50"),
        ("Total 36.50EUR", "Total 36", "Total 36.50"),
        ("Part AMATEUR36 or 36EURO", "36", "AMATEUR36"),
        ("Under <EUR36.50", "36.50", "<EUR36.50"),
    ],
)
def test_an_amount_is_quoted_with_all_that_makes_its_size(written, cut, whole):
    assert not find(written, cut)
    assert find(written, whole)


def test_the_end_of_a_tag_and_the_mark_of_a_reply_are_no_comparison():
    assert find('<Amount currency="EUR">1284.50</Amount>', "1284.50")
    assert find("<Name>Acme</Name>", "Acme") and find("> Total 36.50", "Total 36.50")
    assert not find("<Note>Orders >100</Note>", "100")


def test_digits_of_another_script_are_the_same_digits():
    assert find("المبلغ ١٢٣٫٥", "المبلغ 123.5") and not find("المبلغ ١٢٣٫٥", "المبلغ 123.6")


def test_a_label_is_read_with_the_value_under_it():
    struck = Cell((Paragraph(Styled("struck", "30")),))
    form = Table((("Order", "Date", "Days"), ("PO 55", "3 May", struck), ("PO 66", "4 May", "")))
    assert len(find(form, "Order: PO 55")) == len(find(form, "Date 3 May")) == 1
    assert not any(find(form, one) for one in ("Order 3 May", "Order PO 66", "Days 30"))


def test_an_address_is_read_down_its_column():
    rows = ("From", "To"), ("Nord AB", "Harbour Ltd"), ("Kajgatan 4", "Dock Road"), ("Lund", "Hull")
    assert len(find(Table(rows), "Harbour Ltd, Dock Road, Hull")) == 1
    assert not find(Table(rows), "Harbour Ltd, Dock Road, Lund")


@pytest.mark.parametrize(
    "cell",
    [
        ("Assets ", Styled("raised", "(2)(3)")),
        ("Assets (", Styled("raised", "2"), ")"),
        ("Assets", Styled("raised", "2,3")),
        ("Assets", Styled("raised", "2"), ",", Styled("raised", "3")),
        ("See ", Link("the terms", "https://example.com/1")),
    ],
)
def test_a_row_is_found_as_the_model_saw_it(cell):
    head = (Cell((Paragraph("Held"),), columns=2), "Due")
    table = Table((head, (Cell((Paragraph(cell),)), "23,717", "20")))
    first, _, row = Document.of([table]).markdown().splitlines()
    assert find(table, first) and find(table, row)
    assert not find(table, row.replace("²", "⁴").replace("terms", "fees"))


def test_a_date_or_a_code_before_a_comma_ends_its_cell():
    rows = file("a.csv", "day,count\n2026-04-03,15\nA-7,150\n1,50\n")
    assert locate(rows, "2026-04-03,15") and locate(rows, "A-7,150") and not locate(rows, "1,50")
