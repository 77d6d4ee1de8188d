import io

import pytest
from make_documents import docx, dot, pptx, xlsx
from make_media import saved
from PIL import Image

from filecontent import FileContent, prepare, select_pages, split, to_text
from filecontent.cli import main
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


def test_an_edited_selection_is_ordinary_markdown():
    data = select_pages(book(Two=[["second"]]), "2").data + b"\nAdded by hand"
    assert to_text(FileContent.from_bytes(data, filename="a.md")).endswith("Added by hand")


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
