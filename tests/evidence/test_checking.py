"""The status that a claim gets."""

import random

import pytest
from make_documents import docx, dot, eml, saved, xlsx, zipped
from make_invoices import invented, invoice, misquoted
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
