"""The status that a claim gets."""

import random

import pytest
from make_documents import docx, dot, eml, saved, xlsx, zipped
from make_invoices import invented, invoice, misquoted
from make_media import pdf
from PIL import Image

from filecontent import FileContent, ImageContent
from filecontent.convert.picture_text import can_recognise
from filecontent.evidence.checking import MOST_OCCURRENCES, Checker
from filecontent.evidence.model import Claim

INVENTION = Claim("Total 999.99", "total", 999.99)
PHOTO = saved(Image.new("L", (900, 1200), 200), "PNG")


def file(data, name):
    return FileContent.from_bytes(data, filename=name)


def statuses(files, *claims, ocr=False):
    return [one.status for one in Checker(files, ocr).check(claims)]


def test_each_status_with_its_places():
    files = [file(b"Nothing here", "a.txt"), file(b"Net 10.00\nTax 2.00\nPaid in full", "b.txt")]
    claims = [
        Claim("Net 10.00", "net", 10),
        Claim("Paid in full"),
        Claim("Paid in full", "is_paid", True),
        Claim("Net 10.00 Tax 2.00", "total", 12),
        Claim("", "total", 12),
        INVENTION,
    ]
    evidence = Checker(files, False).check(claims)
    assert [one.status for one in evidence] == ["found"] * 2 + ["derived"] * 2 + ["missing"] * 2
    assert [{p.file for p in one.places} for one in evidence] == [{"b.txt"}] * 4 + [set()] * 2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["digital", "sheet"])
def test_only_the_truth_is_found(kind, seed):
    content, claims = invoice(kind, seed)
    untrue = [*invented(kind, seed), *(misquoted(one, random.Random(seed)) for one in claims)]
    assert set(statuses([content], *claims)) == {"found"}
    assert set(statuses([content], *untrue)) == {"missing"}


def test_a_scan_is_unchecked_without_ocr():
    content, claims = invoice("scanned", 0)
    assert statuses([content], claims[0], Claim("", "total", 1)) == ["unchecked", "missing"]


@pytest.mark.skipif(not can_recognise(), reason="needs the ocr extra")
def test_a_scan_is_checked_with_ocr(extras):
    content, claims = invoice("rotated", 0)
    assert statuses([content], claims[-1], INVENTION, ocr=True) == ["found", "missing"]
    mail = file(eml(attachments={"photo.png": PHOTO}), "mail.eml")
    assert statuses([mail, file(PHOTO, "photo.png")], INVENTION, ocr=True) == ["missing"]


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (PHOTO, "photo.png"),
        (docx(PHOTO), "pasted.docx"),
        (eml(attachments={"photo.png": PHOTO}), "mail.eml"),
        (zipped({"a.txt": "Words", "scan.pdf": invoice("scanned", 0).file.data}), "all.zip"),
        (b"%PDF-1.7 cut off", "damaged.pdf"),
        (b"ID3" + bytes(200), "call.mp3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_text_leaves_only_the_quotes_that_are_not_found_unchecked(data, name):
    files = [file(data, name), file(b"Net 10.00", "a.txt")]
    assert statuses(files, INVENTION, Claim("Net 10.00")) == ["unchecked", "found"]


def test_an_image_without_a_name_is_unchecked():
    image = ImageContent(file(dot(), "a.png").base64_data)
    assert statuses([image], INVENTION) == ["unchecked"]


def test_logos_and_illustrations_excuse_no_invention():
    files = [
        file(docx("Our new office", PHOTO), "letter.docx"),
        file(eml(attachments={"logo.png": dot(), "data.bin": bytes(range(256))}), "mail.eml"),
        file(dot(), "logo.png"),
    ]
    assert statuses(files, INVENTION) == ["missing"]


def test_a_common_quote_has_few_places():
    [evidence] = Checker([file(xlsx([["a", 1]] * 500), "a.xlsx")], False).check([Claim("1")])
    assert len(evidence.places) == MOST_OCCURRENCES


def test_the_file_says_where_one_number_of_a_row_ends():
    sheet = file(xlsx([["Item", "Count", "Price"], ["Bolts", 2, 150]]), "a.xlsx")
    word = file(docx([["Item", "Count", "Price"], ["Bolts", "2", "150"]]), "a.docx")
    for content, quote in (sheet, "Bolts,2,150"), (word, "Bolts 2 150"):
        claims = [Claim(quote, "value", value) for value in (2, 150, 2150)]
        assert statuses([content], *claims) == ["found", "found", "derived"]


def status(text, quote, value):
    return statuses([file(text.encode(), "a.txt")], Claim(quote, "value", value))[0]


@pytest.mark.parametrize(
    ("quote", "elsewhere", "right", "wrong"),
    [
        ("Date 03/04/2026", "Due 30/04/2026", "2026-04-03", "2026-03-04"),
        ("Date 03/04/26", "Due 04/30/26, sort code 20-04-15", "2026-03-04", "2026-04-03"),
        ("Date 03.04.2026", "Due 04.30.2026", "2026-03-04", "2026-04-03"),
        ("Date 03/04/2026", "Total 36,50 €", "2026-04-03", "2026-03-04"),
        ("Menge 1.284", "Pos. 1.1 vom 30.04. Summe 36,50", 1284, 1.284),
        ("PPN 128.400", "Total 1.284.000", 128400, 128.4),
        ("Qty 1,284", "Sum 36.50.", 1284, 1.284),
        ("Total KWD 1.284", "VAT KWD 0.064", 1.284, 1284),
        ("Bolts 2 150.00", "Total 1,284.50", 150, 2150),
    ],
)
def test_the_rest_of_the_file_settles_what_has_two_readings(quote, elsewhere, right, wrong):
    text = f"{quote}\n{elsewhere}"
    assert (status(text, quote, right), status(text, quote, wrong)) == ("found", "derived")


@pytest.mark.parametrize("elsewhere", ["", "30/04/2026 04/30/2026 36,50 36.50"])
def test_both_readings_count_where_the_file_does_not_settle_it(elsewhere):
    quote = "On 03/04/2026: 1.284"
    values = ("2026-03-04", "2026-04-03", 1284, 1.284)
    assert {status(f"{quote}\n{elsewhere}", quote, value) for value in values} == {"found"}


def test_each_page_and_inner_file_has_its_own_convention():
    texts = "Menge 1.284 zu 36,50", "Rate 1.284 on 36.50"
    for content in (
        file(pdf(*texts), "a.pdf"),
        file(zipped(dict(zip("ab", texts, strict=True))), "a.zip"),
    ):
        claims = [Claim("1.284", "value", value) for value in (1284, 1.284)]
        german, english = Checker([content], False).check(claims)
        assert german.status == english.status == "found"
        assert len(german.places) == len(english.places) == 1 and german.places != english.places


def test_a_workbook_stores_its_numbers_with_a_point():
    sheet = file(xlsx([["Rate", 1.284]]), "a.xlsx")
    claims = [Claim("Rate,1.284", "rate", value) for value in (1.284, 1284)]
    assert statuses([sheet], *claims) == ["found", "derived"]


@pytest.mark.parametrize(
    ("text", "quote", "right", "wrong"),
    [
        ("Total 1 284,50", "Total 1 | 284,50", 1284.5, 284.5),
        ("Qty 2\n150 units", "Qty 2 150", 150, 2150),
        ("Sizes 12, 345", "Sizes 12 345", 345, 12345),
        ("Rebate • 36.50", "Rebate - 36.50", 36.5, -36.5),
        ("Rebate: - 36.50", "Rebate: - 36.50", -36.5, 36.5),
        ("Total:- 500", "Total:- 500", 500, 50),
        ("Rebate -R 36.50", "36.50", -36.5, 36.5),
        ("Rebate (36.50 Ft)", "36.50", -36.5, 36.5),
        ("Rebate 1,200-", "Rebate 1,200-", -1200, 1200),
        ("Cable 5 m", "Cable 5 M", 5, 5_000_000),
        ("On 4ᵗʰ May, 10² m", "10² m", "10² m", 102),
        ("It is not paid", "paid", None, "paid"),
        ("Mail a.b@acme.com", "Mail ab@acme.com", None, "ab@acme.com"),
        ("By Mül-\nler, İzmir", "By Müller, İzmir", "Müller, İzmir", "Müll"),
    ],
)
def test_a_value_is_read_as_the_file_spells_it(text, quote, right, wrong):
    assert status(text, quote, wrong) == "derived"
    assert right is None or status(text, quote, right) == "found"
