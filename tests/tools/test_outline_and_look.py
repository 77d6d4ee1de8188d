import io
import re
import sqlite3
from contextlib import closing

import pytest
from make_documents import docx, dot, pptx, xlsx, zipped
from make_media import image, pdf
from PIL import Image

from filecontent import FileContent
from filecontent.document.places import Place
from filecontent.errors import InvalidInputError
from filecontent.tools import look, outline, read
from filecontent.tools.collection import Collection


def collection(**files):
    named = [FileContent.from_bytes(d, filename=n.replace("_", ".")) for n, d in files.items()]
    return Collection(named, ocr=False)


def everything(files, file, at, size):
    text = ""
    while True:
        text += (page := outline.result(files, file, at, size).text) + "\n"
        assert len(page.encode()) <= size
        if not (more := re.search(r'at="(@\d+)"\.$', page)):
            return text
        at = more[1]


def pixels(result):
    return Image.open(io.BytesIO(result.picture.payload.data)).convert("RGB")


def test_many_files_are_listed_in_pages_without_being_read(tmp_path):
    for n in range(150):
        (tmp_path / f"{n:03}.pdf").write_bytes(b"not a PDF")
    text = everything(Collection(tmp_path), None, None, 1500)
    assert re.findall(r'(\d+)\.pdf" \(pdf, 9 bytes\)', text) == [f"{n:03}" for n in range(150)]


def test_a_long_table_s_few_different_texts_are_listed_as_sql_spells_them(tmp_path):
    rows = [(f"id{n}", "North" if n else "St John's", "x" * 50) for n in range(100)]
    lines = "\n".join(map(",".join, [("Id", "Region", "Remark"), *rows]))
    (tmp_path / "a.csv").write_text(lines)
    with closing(sqlite3.connect(tmp_path / "b.db")) as database, database:
        database.execute("CREATE TABLE t (Id, Region, Remark)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?)", [*rows, ("id", None, None)])
    for name in ("a.csv", "b.db"):
        text = outline.result(Collection(tmp_path), name, None, 10_000).text
        assert re.findall("Values of (.*)", text) == ["\"Region\": 'North', 'St John''s'"]


def test_a_few_files_are_outlined_at_once():
    book = xlsx([["Region", "Sum"], ["North", 1], ["South", 2]])
    files = collection(sales_xlsx=book, notes_md=b"# Plan\nwords", bad_pdf=b"%PDF-1.4 cut")
    text = outline.result(files, None, None, 10_000).text
    assert 'Columns: "Region" text, "Sum" integer\nExample row: North | 1' in text
    assert "# Plan" in text
    assert '"bad.pdf" is not read' in text


@pytest.mark.parametrize("size", [1500, 4000])
def test_a_long_outline_covers_the_whole_and_leads_to_the_rest(size):
    table = "| a | b |\n|---|---|\n| x | 1 |\n| y | 2 |\n\n"
    parts = (
        f"# Part {n}\n\n" + "".join(f"## Topic {n}.{m}\n\n{table}" for m in range(12))
        for n in range(12)
    )
    files = collection(long_md="".join(parts).encode())
    text = outline.result(files, "long.md", None, size).text
    assert len(text.encode()) <= size
    assert all(f"# Part {n}\n" in text for n in range(12))
    assert re.search(r"Left out: .*tables", text)
    deeper = outline.result(files, "long.md", "Part 11", size).text
    assert "## Topic 11.11" in deeper
    assert "12 tables" in deeper
    whole = everything(files, "long.md", "@0", size)
    assert whole.count("\n## Topic") == whole.count("\nTable ") == 144


def test_a_page_of_an_inner_pdf():
    files = collection(a_zip=zipped({"b.pdf": pdf("The first page", "The second page")}))
    result = look.result(files, "a.zip/b.pdf", 2)
    assert result.places == (Place("a.zip/b.pdf", 2),)
    assert 1000 < pixels(result).height <= 1568
    with pytest.raises(InvalidInputError, match="has pages 1, 2"):
        look.result(files, "a.zip/b.pdf", 3)


def test_an_image_is_bounded():
    result = look.result(collection(a_png=image(1800, 900, noise=True)), "a.png", 1)
    assert result.picture.payload.size <= 500_000


def test_an_inner_image_without_text():
    files = collection(a_zip=zipped({"b.png": dot("blue"), "c.txt": "words"}))
    assert pixels(look.result(files, "a.zip/b.png", 1)).getpixel((0, 0)) == (0, 0, 255)


def test_the_nth_picture():
    files = collection(a_docx=docx("Words", dot("red"), dot("blue")))
    for file, page in [("a.docx", 2), ("a.docx/picture 2", 1)]:
        assert pixels(look.result(files, file, page)).getpixel((0, 0)) == (0, 0, 255)


def test_a_slide_is_not_passed_off_as_drawn():
    files = collection(a_pptx=pptx("One", picture=dot()), b_pptx=pptx("One"))
    result = look.result(files, "a.pptx", 1)
    assert "cannot be drawn" in result.text
    assert not result.places
    with pytest.raises(InvalidInputError, match="no pictures on slide 1"):
        look.result(files, "b.pptx", 1)


def test_a_hint_names_one_call_that_works():
    files = collection(a_zip=zipped({"b.docx": docx("Words", dot("red"), dot("blue"))}))
    text = read.result(files, "a.zip", "b.docx", 10_000).text
    name, page = re.search(r'file="(.+)" and page=(\d), then with each of 2', text).groups()
    assert pixels(look.result(files, name, int(page))).getpixel((0, 0)) == (255, 0, 0)
