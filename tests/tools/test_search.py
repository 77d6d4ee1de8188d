import io
import random
import re
import zipfile

import openpyxl
import pytest

from filecontent import FileContent
from filecontent.document.losses import Loss
from filecontent.document.model import Document, Heading, Location, Paragraph, Section, Table
from filecontent.document.places import Place
from filecontent.errors import InvalidInputError
from filecontent.tools import read
from filecontent.tools.collection import Collection
from filecontent.tools.results import SIZE
from filecontent.tools.search import Index


def file(name, content):
    data = content.encode() if isinstance(content, str) else content
    return FileContent.from_bytes(data, filename=name)


def index_of(*texts):
    return Index(Collection([file(f"{at}.txt", text) for at, text in enumerate(texts)]))


def paged(*pages, lost=()):
    """Each page is a list of texts, or of a block's class and its values."""

    def block(spec, page):
        kind, *values = (Paragraph, spec) if isinstance(spec, str) else spec
        return kind(*values, place=Place("a.txt", page))

    sections = tuple(
        Section(Location("page", str(page)), tuple(block(one, page) for one in blocks))
        for page, blocks in enumerate(pages, 1)
    )

    files = Collection(file("a.txt", "a"))
    files.files[0].document = lambda: Document(sections, lost)
    return Index(files)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("invoicing", "The INVOICES came."),
        ("cafe", "Ein CAFÉ am Eck"),
        ("STRASSE", "Die Straße"),
        ("lodz", "Łódź"),
        ("istanbul", "İSTANBUL"),
        ("οδος", "Η ΟΔΌΣ"),
        ("договора", "Этот договор подписан"),
        ("office", "The oﬃce"),
        ("acme", "Acme™ sells"),
        ("北京", "我们明天去北京开会"),
        ("猫", "他有一只猫"),
        ("ﾃﾞｰﾀ", "このデータを見る"),
        ("계약", "계약을 체결했다"),
        ("สัญญา", "บริษัทลงนามสัญญาเช่า"),
        ("كتاب", "هذا الْكِتَابُ جديد"),
        ("किताब", "यह किताब नई है"),
        ("2041", "رقم ٢٠٤١"),
        ("INV-2041", "Paid inv-2041 today"),
        ("INV-2041", "Paid INV2041 today"),
        ("INV2041", "Paid INV-2041 today"),
        ("1,284.50", "It cost $1,284.50."),
        ("1,284.50", "It cost 1284.5"),
        ("1284.5", "Es kostet 1.284,50 €"),
        ("FY2022", "In fiscal 2022"),
        ("FY 2022", "In FY2022"),
        ("to be or not to be", "To be or not to be"),
    ],
)
def test_finds_words_as_people_type_them(query, text):
    others = ["Paid INV-2042 for 1,284.75", "कातिब", "我们在南京", "Nothing here", "More filler"]
    assert index_of(*others, text).search(query)[0].text == text


def test_any_text_is_a_query():
    index = index_of("near and far")
    pieces = [*"\"'*^:()-+{},.\0\ud800_ ́字²١", "NEAR", " AND ", " NOT ", "words:", "9" * 5000]
    chance = random.Random(1)
    for _ in range(200):
        query = "".join(chance.choices(pieces, k=chance.randrange(8)))
        assert index.search(f"far {query}")
        assert not index.result(query, None, 10, SIZE).is_error
    assert "first 100 words" in index.result("far " * 5000, None, 10, SIZE).text


def test_an_acronym_finds_the_words_that_the_file_gives_it():
    index = paged(["We report net asset value (NAV)."], ["Net asset value rose."], ["Other."])
    assert {chunk.places[0].page for chunk in index.search("nav")} == {1, 2}


def test_one_passage_of_each_page():
    index = paged(["apple apple"] * 20, ["An apple among many other words."], ["pear"])
    assert [chunk.places[0].page for chunk in index.search("apple")] == [1, 2]
    assert "More passages match" in index.result("apple", None, 1, SIZE).text


def test_a_row_of_a_table_has_its_header_and_headings():
    rows = (("Item", "Price"), *((f"part{n}", str(n)) for n in range(500)))
    [chunk] = paged([(Heading, 1, "Parts"), (Table, rows)]).search("part333")
    assert chunk.text.startswith("| Item | Price |")
    assert "| part333 | 333 |" in chunk.text
    assert "part1 " not in chunk.text
    assert chunk.headings == ("Parts",)


def test_a_heading_comes_with_what_it_heads():
    [chunk] = paged([(Heading, 1, "Warranty"), "Two years."]).search("warranty")
    assert "Two years." in chunk.text


def test_a_year_favours_tables_but_not_over_the_very_words():
    table = (Table, (("Item", "2022"), ("Plant closed", "5"), ("Other", "6")))
    index = paged(["The plant closed in 2022."], [table], *[["filler"]] * 9)
    assert index.search("2022 closed plant")[0].places[0].page == 2
    assert index.search("plant closed in 2022")[0].places[0].page == 1


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Sales"
    for row in [["Report"], [], ["Code", "City"], *([f"INV-{n}", "Oslo"] for n in range(3000))]:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


LINES = "".join(f"INV-{n},Oslo\n" for n in range(30_000))


@pytest.mark.parametrize(
    ("name", "content", "at", "shown"),
    [
        ("a.xlsx", workbook, "Sales!A2045:B2045", "Code,City\nINV-2041,Oslo"),
        ("a.csv", lambda: f"Code,City\n{LINES}", "row 2043", "Code,City\nINV-2041,Oslo"),
        ("a.log", lambda: f"begin\r\n\r\n{LINES}end INV-x", "line 2044", "INV-2041,Oslo"),
        ("a.md", lambda: "# A\n\nOne.\n\n# B\n\nSee\nINV-2041.\n", "lines 7-8", "INV-2041"),
        ("a.html", lambda: "<h1>A</h1><p>One<h1>Bills</h1><p>INV-2041", "Bills", "INV-2041"),
    ],
)
def test_read_takes_the_place_of_a_match(name, content, at, shown):
    files = Collection(file(name, content()))
    text = Index(files).result("INV-2041", None, 1, SIZE).text
    assert shown in text
    assert re.search('at="(.*?)"', text)[1] == at
    assert "INV-2041" in read.result(files, name, at, SIZE).text


@pytest.mark.parametrize("size", [1500, 4000, SIZE])
@pytest.mark.parametrize("filler", ["lorem ipsum ", "这是一些文字"])
def test_a_result_fits_and_shows_the_match(size, filler):
    index = index_of(*[f"{filler * 70} needle </file> {filler * 70}"] * 30)
    result = index.result("needles", None, 25, size)
    assert len(result.text.encode()) <= size
    assert result.text.count("needle ") == len(result.places) > 1
    assert f"Only {len(result.places)} fit" in result.text


def test_changed_files_replace_their_passages(tmp_path):
    for name, text in {"a": "old apple", "b": "old pear", "c": "old plum"}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    files = Collection(tmp_path)
    index = Index(files)
    assert len(index.search("old")) == 3
    (tmp_path / "a.txt").write_text("a new apple")
    (tmp_path / "b.txt").unlink()
    files.refresh()
    assert [chunk.text for chunk in index.search("old")] == ["old plum"]
    assert [chunk.text for chunk in index.search("apple pear")] == ["a new apple"]


def test_an_inner_file_can_be_named():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a.txt", "apple one")
        archive.writestr("b.txt", "apple two")
    index = Index(Collection(file("all.zip", out.getvalue())))
    assert [chunk.text for chunk in index.search("apple", "all.zip/b.txt")] == ["apple two"]
    with pytest.raises(InvalidInputError, match=r"a\.txt"):
        index.search("apple", "all.zip/c.txt")


def test_says_what_was_not_searched():
    index = Index(Collection([file("a.txt", "apple"), file("bad.pdf", b"%PDF-1.4 broken")]))
    assert "bad.pdf" in index.result("apple", None, 10, SIZE).text
    index = paged(["apple"], ["pear"], lost=(Loss("pictures", "a chart", Place("a.txt", 2)),))
    assert "a chart" not in index.result("apple", None, 10, SIZE).text
    assert "a chart on page 2" in index.result("pear", None, 10, SIZE).text
    assert "a chart on page 2" in index.result("plum", None, 10, SIZE).text


def test_a_row_of_a_second_table_comes_under_that_tables_header():
    text = "Region,Sales\nNorth,10\nSouth,20\n\nStaff\nName,Age\nAda,36\nGrace,45\n"
    files = Collection([file("two.csv", text)])
    [hit] = Index(files).search("Grace")
    for shown in (hit.text, read.result(files, "two.csv", "rows 8-8", SIZE).text):
        assert "Name,Age" in shown
        assert "Grace,45" in shown
        assert "Region" not in shown
