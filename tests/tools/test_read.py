import json
import random
import re

import pytest
from make_documents import docx, dot, eml, pptx, xlsx, zipped
from make_media import pdf

from filecontent import FileContent
from filecontent.document.model import Document, Location, Paragraph, Section
from filecontent.document.places import Place, clock
from filecontent.errors import InvalidInputError
from filecontent.tools import read
from filecontent.tools.collection import Collection
from filecontent.tools.opening import Opened
from filecontent.tools.stretches import stretch_of


def collection(name, data):
    data = data.encode() if isinstance(data, str) else data
    return Collection(FileContent.from_bytes(data, filename=name), ocr=False)


def at(files, where=None, size=10_000):
    return read.result(files, files.files[0].name, where, size)


def followed(files, where, sizes):
    """Each result, by the `at` that the one before gave."""
    while True:
        result = at(files, where, size := sizes())
        assert len(result.text.encode()) <= size
        yield result
        if not (more := re.search(r'\nThere is more: read again with at=(".*")\.$', result.text)):
            return
        where = json.loads(more[1])


def words(text):
    return re.findall(r"\bw\d+x\b", text)


class Writer:
    """Words that each occur once."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def __call__(self, most, least=1):
        first, self.count = self.count, self.count + self.random.randint(least, most)
        gaps = [" ", " ", " ", " é ", ". ", " 語 "]
        return "".join(f"w{n}x{self.random.choice(gaps)}" for n in range(first, self.count)).strip()

    def rows(self, count):
        return [["Name", "Sum"], *([self(4), str(n)] for n in range(count))]

    def csv(self, count):
        return "\n".join(map(",".join, self.rows(count)))


MAKERS = {
    "paragraph.txt": lambda w: w(3000, 2000),
    "notes.md": lambda w: "\n\n".join(f"# Part\n\n{w(300)}\n\n<file>" for _ in range(12)),
    "word.docx": lambda w: docx(w(40), w(1500, 900), dot(), w.rows(150), w(200)),
    "slides.pptx": lambda w: pptx(w(10), w(1200, 900), w(30), w(400)),
    "rows.csv": lambda w: w.csv(400) + f'\n"{w(900, 800)}",1',
    "book.xlsx": lambda w: xlsx(w.rows(200), Empty=[], Other=[*w.rows(99), [w(900, 800), 1]]),
    "pack.zip": lambda w: zipped({"a.csv": w.csv(200), "b/c.docx": docx(w(900)), "d.txt": w(99)}),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", MAKERS)
def test_going_on_gives_every_word_once_whatever_the_sizes(name, seed):
    writer = Writer(seed)
    files = collection(name, MAKERS[name](writer))
    results = list(followed(files, None, lambda: writer.random.choice([1500, 2300, 5000])))
    assert len(results) > 2
    found = [word for result in results for word in words(result.text)]
    assert found == [f"w{n}x" for n in range(writer.count)]


@pytest.fixture(scope="module")
def report():
    return collection("report.pdf", pdf(*(f"This page has the word w{n}x." for n in range(1, 7))))


@pytest.mark.parametrize(
    ("where", "pages"),
    [
        *((one, [3]) for one in ["3", "p. 3", "p3", "Page 3", '"page 3"', "report.pdf, page 3"]),
        *((one, [3, 4, 5]) for one in ["page 3-5", "pp. 3–5", "page 3 to page 5", "3, 4 and 5"]),
        *((one, [5, 6]) for one in ["5-", "pages 5-99", "5 to end", "has the word w5x"]),
    ],
)
def test_pages_however_they_are_spelled(report, where, pages):
    result = at(report, where)
    assert words(result.text) == [f"w{page}x" for page in pages]
    assert result.places == tuple(Place("report.pdf", page) for page in pages)


@pytest.mark.parametrize(
    ("where", "said"),
    [("9", "has pages 1-6"), ("Outlook", '"pages 1-6"'), ("@99999", "past the end")],
)
def test_a_bad_place_says_what_there_is(report, where, said):
    with pytest.raises(InvalidInputError, match=said):
        at(report, where)


@pytest.fixture(scope="module")
def book():
    rows = [["Sales in 2026"], [], ["Item", "Sum", "Note"]]
    rows += [[f"w{n}x", n, "a, b"] for n in range(4, 600)]
    return collection("book.xlsx", xlsx([["x", "y"], [1, 2]], **{"Q1 sales": rows}))


@pytest.mark.parametrize(
    "where",
    ["'Q1 sales'!A50:C51", "q1 sales rows 50-51", "book.xlsx, sheet Q1 sales, cells A50:C51"],
)
def test_rows_come_under_their_header_with_their_numbers(book, where):
    result = at(book, where)
    assert '\n3: Item,Sum,Note\n50: w50x,50,"a, b"\n51: w51x,51,"a, b"\n</file>' in result.text
    assert result.places == (Place("book.xlsx", sheet="Q1 sales", cells="A50:C51"),)


def test_some_columns(book):
    assert '\n3: Sum,Note\n7: 7,"a, b"\n</file>' in at(book, "Q1 sales!B7:C7").text


def test_the_places_of_rows_are_those_shown(book):
    seen = []
    for result in followed(book, "Q1 sales!A100:C500", lambda: 1500):
        rows = [int(word[1:-1]) for word in words(result.text)]
        assert [place.cells for place in result.places] == [f"A{rows[0]}:C{rows[-1]}"]
        assert "3: Item,Sum,Note" in result.text
        seen += rows
    assert seen == list(range(100, 501))


def test_rows_past_the_end(book):
    with pytest.raises(InvalidInputError, match="last row is 599"):
        at(book, "Q1 sales, rows 150,000-150,050")


NOTES = "# Item 1\nw1x\n## Costs\nw2x\n# Item 15\nw3x\n## Costs\nw4x\n"


@pytest.mark.parametrize(
    ("where", "numbers"),
    [
        ("item 1.", [1, 2]),
        ("## Costs", [2]),
        (r"&quot;Item\t15&quot;", [3, 4]),
        ("Costs #2", [4]),
        ("Item 15 > Costs", [4]),
        ("section “Item 15”", [3, 4]),
        ("lines 4-6", [2, 3]),
    ],
)
def test_sections_and_lines(where, numbers):
    body = at(collection("notes.md", NOTES), where).text
    assert words(body) == [f"w{n}x" for n in numbers]


def test_a_heading_that_repeats_names_the_next():
    assert 'at="Costs #2"' in at(collection("notes.md", NOTES), "Costs").text


def test_an_inner_file_by_name_or_by_place():
    files = collection("mail.eml", eml("w0x", {"a.pdf": pdf("First is w1x.", "Then comes w2x.")}))
    for file, where in [("mail.eml/a.pdf", "2"), ("mail.eml", "mail.eml/a.pdf, page 2")]:
        result = read.result(files, file, where, 2000)
        assert words(result.text) == ["w2x"]
        assert result.places == (Place("mail.eml/a.pdf", 2),)


def test_a_picture_points_to_look():
    text = at(collection("a.docx", docx("Before", dot(), "After", dot("blue")))).text
    assert 'file="a.docx" and page=1, then with each of 2.' in text
    assert "Not in this text: images not shown" in text


def test_a_numbered_line_of_a_pdf_heads_a_section():
    pages = ["Item 7. Results of the year 3", "Item 7. Results of the year.", "Here stands w1x."]
    files = collection("a.pdf", pdf(*pages, "Item 7A. Risks of the market.", "There stands w2x."))
    assert [place.page for place in at(files, "Item 7").places] == [2, 3]


def test_an_image_without_text_points_to_look():
    assert 'file="a.png" and page=1.' in at(collection("a.png", dot())).text


def test_a_stretch_of_time():
    said = [Paragraph(f"w{n}x", place=Place("a.mp3", seconds=n)) for n in (0, 50, 70, 130)]
    timed = [Section(Location("time", clock(one.place.seconds)), (one,)) for one in said]
    file = Opened(None, "a.mp3", Document(tuple(timed)))
    for where in ("1:00-2:00", "60s to 120s", "a.mp3, 0:50-1:10"):
        assert words(stretch_of(file, where).document.markdown()) == ["w50x", "w70x"]
