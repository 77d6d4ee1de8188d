"""Parts that `split` and `select_pages` gave in 0.2.0 keep their pictures and page numbers."""

import json
from pathlib import Path

import pytest

from filecontent import FileContent, prepare, read, select_pages, to_text

MODEL = "anthropic/claude-haiku-4-5"


def part(name):
    return FileContent.from_file_path(Path(__file__).parent / "0.2.0" / "parts" / name)


def test_slides_keep_their_numbers_and_text():
    text = to_text(part("slides-3-6.md"))
    for number in range(3, 7):
        assert f"## Slide {number}\n\n### Quarter {number}\n" in text
        assert f"Sales were {number}00 crates." in text
    assert "base64" not in text and "<!--" not in text


@pytest.mark.parametrize(
    ("name", "words"), [("slides-3-6.md", "600 crates"), ("archive-end.md", "The end.")]
)
def test_pictures_reach_the_model(name, words):
    request = prepare([part(name), "What is shown?"], MODEL)
    assert (request.report[0].images, request.report[0].lost) == (1, [])
    assert words in json.dumps(request.json())


def test_a_sheet_keeps_its_name_and_row_numbers():
    expected = '## Sheet: Stock\nitem,count\npears,3\n[row 7]\n"plums, red",5'
    assert to_text(part("sheet-stock.md")) == expected
    assert to_text(select_pages(part("sheet-stock.md"), "Stock")) == expected


def test_a_pdf_keeps_its_page_numbers():
    pages = (f"[Page {number}]\nClause {number} applies." for number in (4, 5, 6))
    assert to_text(part("pages-4-6.pdf")) == "\n\n".join(pages)


def test_slides_have_places_and_are_selected_by_their_numbers():
    slides = part("slides-3-6.md")
    assert {block.place.page for block in read(slides, ocr=False).blocks} == {3, 4, 5, 6}
    assert to_text(select_pages(slides, "3")) == (
        "## Slide 3\n\n### Quarter 3\n\nSales were 300 crates."
    )
    assert prepare([select_pages(slides, "4")], MODEL).report[0].images == 1


def test_a_sheet_gives_its_rows():
    [sheet] = read(part("sheet-stock.md")).tables
    assert sheet.rows() == [["item", "count"], ["pears", "3"], ["plums, red", "5"]]


def test_a_page_of_a_pdf_is_selected_by_its_number():
    assert to_text(select_pages(part("pages-4-6.pdf"), "5")) == "[Page 5]\nClause 5 applies."


def test_an_edited_excerpt_is_ordinary_markdown():
    data = part("sheet-stock.md").data + b"\nAdded by hand"
    assert to_text(FileContent.from_bytes(data, filename="a.md")).endswith("Added by hand")
