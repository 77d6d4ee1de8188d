import io
import json

import pytest
from make_documents import docx, dot, pptx, xlsx
from make_media import pdf, saved
from PIL import Image

from filecontent import (
    Document,
    FileContent,
    Loss,
    Place,
    prepare,
    read,
    select_pages,
    split,
    to_text,
)
from filecontent.cli import main
from filecontent.document.model import Field, Location, Paragraph, Section, plain
from filecontent.errors import InvalidInputError, UnsupportedFileError

CLAUDE = "anthropic/claude-haiku-4-5"


def book(**sheets):
    return FileContent.from_bytes(xlsx([["first"]], **sheets), filename="a.xlsx")


def test_slides_keep_their_numbers_and_a_picture_first_shown_on_another():
    deck = FileContent.from_bytes(pptx("one", "two", "three", picture=dot()), filename="a.pptx")
    some = select_pages(deck, "3,2")
    text = to_text(some)
    assert text.index("Slide 3") < text.index("Slide 2")
    assert "one" not in text and some.filename == "a.pptx, slides 3,2"
    assert prepare([some], CLAUDE).report[0].images == 1


@pytest.mark.parametrize("wanted", ["2", "Costs, net", "costs, NET", "2-2"])
def test_a_sheet_is_chosen_by_number_or_name(wanted):
    some = select_pages(book(**{"Costs, net": [["second"]], "2024": [["third"]]}), wanted)
    assert to_text(some).strip() == "## Sheet: Costs, net\nsecond"


def test_a_name_that_is_a_number_counts_unless_it_could_mean_another_sheet():
    file = book(**{"2024": [["second"]], "1": [["third"]]})
    assert to_text(select_pages(file, "2024,Sheet")).split()[3::4] == ["second", "first"]
    with pytest.raises(InvalidInputError, match="3-3"):
        select_pages(file, "1")
    with pytest.raises(InvalidInputError, match=r'no sheet "Costs".*"Sheet", "2024"'):
        select_pages(file, "Costs")


def test_a_selected_sheet_can_be_split_under_its_header():
    some = select_pages(book(Long=[["name", "n"], *(["pear", n] for n in range(500))]), "Long")
    parts = split(some, CLAUDE, max_tokens=500)
    assert len(parts) > 2 and all("name,n\n" in to_text(part) for part in parts)


def test_a_pdf_keeps_its_page_numbers_through_two_selections(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(*(f"Clause {n}." for n in range(1, 21))))
    two = select_pages(tmp_path / "a.pdf", "12,20")
    assert to_text(two) == "[Page 12]\nClause 12.\n\n[Page 20]\nClause 20."
    assert [block.place.page for block in read(two).blocks] == [12, 20]
    assert to_text(select_pages(two, "20-")) == "[Page 20]\nClause 20."
    assert to_text(select_pages(two, "12-20")) == to_text(two)
    part = select_pages(tmp_path / "a.pdf", "11-20")
    assert to_text(select_pages(part, "12")) == "[Page 12]\nClause 12."
    with pytest.raises(InvalidInputError, match="no page 2: the PDF has pages 11-20"):
        select_pages(part, "2")


@pytest.mark.parametrize("model", [CLAUDE, "openai/gpt-4o", "gemini/gemini-2.5-flash"])
def test_a_model_that_takes_the_pdf_is_told_the_original_numbers(model):
    whole = FileContent.from_bytes(pdf("one", "two", "three"), filename="a.pdf")
    request = prepare([select_pages(whole, "3,1")], model)
    assert "pages 3, 1 of the original" in json.dumps(request.json())
    assert "application/pdf" in json.dumps(request.json())
    assert "the original" not in json.dumps(prepare([whole], model).json())


def test_a_slide_is_selected_again_by_its_own_number():
    deck = FileContent.from_bytes(pptx(*"abcdef"), filename="a.pptx")
    some = select_pages(deck, "3-6")
    assert to_text(select_pages(some, "3")) == to_text(select_pages(deck, "3"))
    assert str(read(select_pages(some, "4")).blocks[0].place) == "a.pptx, slide 4"
    with pytest.raises(InvalidInputError, match="no slide 1: the file has slides 3-6"):
        select_pages(some, "1")


def test_what_belongs_to_no_slide_stays_and_the_others_losses_go():
    slides = [Section(Location("slide", str(n)), plain(f"Sales {n}")) for n in (1, 2)]
    units = (Paragraph("In thousands of EUR"), Paragraph("In millions of USD"))
    layouts = Section(None, (Field("Layouts", units, shown_on=((1,), (2,))),))
    clips = [Loss("sound", "clips", Place(page=n, is_slide=True)) for n in (1, 2)]
    deck = Document((*slides, layouts), (*clips, Loss("code", "macros")))
    some = select_pages(FileContent.from_bytes(json.dumps(deck.to_dict()).encode()), "1")
    assert to_text(some) == "## Slide 1\n\nSales 1\n\nLayouts: In thousands of EUR"
    assert prepare([some], CLAUDE).report[0].lost == ["clips on slide 1", "macros"]


def test_a_tiff_keeps_its_page_numbers():
    first, *others = (Image.new("L", (20 + n, 20), 60 * n) for n in range(4))
    tiff = FileContent.from_bytes(saved(first, "TIFF", save_all=True, append_images=others))
    some = select_pages(tiff, "4,2")
    assert "[page 4]" in json.dumps(prepare([some], CLAUDE).json())
    one = select_pages(some, "2")
    assert select_pages(one, "2").data == one.data
    assert "page 2 of the original" in json.dumps(prepare([one], CLAUDE).json())


def test_a_tiff_stays_a_tiff():
    first, *others = (Image.new("L", (20 + n, 20), 60 * n) for n in range(4))
    tiff = FileContent.from_bytes(saved(first, "TIFF", save_all=True, append_images=others))
    with Image.open(io.BytesIO(select_pages(tiff, "4,2").data)) as some:
        assert (some.format, some.n_frames, some.width, some.getpixel((0, 0))) == (
            "TIFF",
            2,
            23,
            180,
        )
    with pytest.raises(InvalidInputError, match="no page 5"):
        select_pages(tiff, "5")


def test_a_word_file_has_no_pages():
    with pytest.raises(UnsupportedFileError, match="slides or sheets"):
        select_pages(FileContent.from_bytes(docx("Text")), "1")


def test_the_command_selects_slides(tmp_path, capsys):
    (tmp_path / "a.pptx").write_bytes(pptx("one", "two"))
    assert not main(["text", str(tmp_path / "a.pptx"), "--pages", "2"])
    words = capsys.readouterr().out.split()
    assert "two" in words and "one" not in words
