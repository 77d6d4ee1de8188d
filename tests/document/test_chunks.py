import json
import random
import re
from itertools import chain, count, pairwise

import pytest
from make_documents import xlsx, zipped
from make_media import pdf

from filecontent import FileContent, read
from filecontent.data.tokens import of_text
from filecontent.document.model import (
    Cell,
    Document,
    Field,
    Grid,
    Heading,
    Item,
    Lines,
    List,
    Location,
    Note,
    Paragraph,
    Section,
    Table,
    Verbatim,
    plain,
)
from filecontent.errors import InvalidInputError, InvalidTypeError

WORD = re.compile(r"[whc]\d+,5z")


def chunks_of(data, name, *limit, **options):
    return read(FileContent.from_bytes(data, filename=name)).chunks(*limit, **options)


def any_document(chance):
    """No word stands twice. Those of headings start with h, and those of code with c."""
    numbers = count()

    def words(most, letter="w"):
        return " ".join(f"{letter}{next(numbers)},5z" for _ in range(chance.randint(1, most)))

    def some(make, most):
        return tuple(make() for _ in range(chance.randint(1, most)))

    def text():
        return words(chance.choice([2, 2, 2, 9, 120]))

    def grid():
        lines = some(lambda: f'"{text()}",7,"{text()}"', 20)
        return Grid((Lines.of(range(len(lines) + 1), ["name,sum,note", *lines]),))

    def blocks():
        make = chance.choice(
            [
                lambda: Paragraph(". ".join(some(text, 5))),
                lambda: Verbatim("\n".join(some(lambda: words(4, "c"), 40)), "python"),
                lambda: List(some(lambda: Item(plain(text())), 9)),
                lambda: Table((("name", "note"), *some(lambda: (text(), Cell(plain(text()))), 9))),
                lambda: Note("footnote", plain(text()), "1"),
                lambda: Field("Notes", plain(text())),
                grid,
            ]
        )
        return [Heading(chance.randint(1, 3), words(1, "h"))] * chance.randint(0, 1) + [make()]

    pages = range(1, chance.randint(2, 4))
    return Document(
        tuple(Section(Location("page", str(n)), tuple(chain(*some(blocks, 6)))) for n in pages)
    )


@pytest.mark.parametrize("seed", range(40))
def test_any_document_is_cut_within_the_limit_and_loses_no_word(seed):
    chance = random.Random(seed)
    document, limit = any_document(chance), chance.choice([100, 200, 512])
    chunks, words = document.chunks(limit), WORD.findall(document.markdown())
    assert [word for chunk in chunks for word in WORD.findall(chunk.text)] == words
    for chunk in chunks:
        assert of_text(chunk.text).most == chunk.tokens <= limit
        assert chunk.text.startswith("[Page ")
        assert not re.search(r"\bc\d", "".join(chunk.text.split("```")[::2]))
        assert "| w" not in chunk.text or "| name | note |\n|---|---|" in chunk.text
        if own := WORD.findall(chunk.text):
            above = [word for word in words[: words.index(own[0]) + 1] if word[0] == "h"]
            assert list(chunk.headings[-1:]) == above[-1:]
    overlapping = document.chunks(limit, overlap=limit // 4)
    assert all(chunk.tokens <= limit for chunk in overlapping)
    assert list(dict.fromkeys(w for c in overlapping for w in WORD.findall(c.text))) == words


def test_a_heading_stays_with_what_follows_even_on_the_next_page():
    pages = (
        Section(Location("page", str(n)), (Paragraph("Some words. " * 30), Heading(2, f"On {n}")))
        for n in range(1, 6)
    )
    chunks = Document((Section(None, (Heading(1, "All"),)), *pages)).chunks(200)
    assert [chunk.headings for chunk in chunks[:3]] == [("All",), ("All", "On 1"), ("All", "On 2")]
    assert all(chunk.text.endswith("words.") for chunk in chunks[:-1])


def test_overlap_repeats_the_end_of_the_chunk_before():
    chunks = Document.of(plain(" ".join(f"w{n},5z" for n in range(500)))).chunks(200, overlap=50)
    for before, after in pairwise(chunk.text.split() for chunk in chunks):
        assert 0.1 < len(before[before.index(after[0]) :]) / len(before) < 0.3


def test_rows_of_a_sheet_have_their_header_and_cells():
    chunks = chunks_of(xlsx([["Name", "Sum"], *([f"r{n}", n] for n in range(2, 300))]), "a.xlsx")
    assert len(chunks) > 2
    for chunk in chunks[1:]:
        rows, [place] = re.findall(r"(?m)^r(\d+),", chunk.text), chunk.places
        assert chunk.text.startswith("## Sheet: Sheet\nName,Sum\n")
        assert (place.sheet, place.cells) == ("Sheet", f"A{rows[0]}:B{rows[-1]}")


def test_a_long_header_row_is_cut_between_its_cells():
    names = [f"Turnover{n}" for n in range(400)]
    chunks = chunks_of(xlsx([names, list(range(10_000, 10_400))]), "a.xlsx", 400)
    found = [word for chunk in chunks for word in re.findall(r"\w+", chunk.text.split("\n")[-1])]
    assert set(found) <= {*names, *map(str, range(10_000, 10_400))}
    assert re.findall(r"Turnover\d+", " ".join(chunk.text for chunk in chunks)) == names


def test_inner_files_keep_their_path_and_pages():
    [chunk] = chunks_of(zipped({"b.pdf": pdf("One", "Two")}), "a.zip")
    places = json.loads(json.dumps(chunk.to_dict()))["places"]
    assert [(place["file"], place["page"]) for place in places] == [
        ("a.zip/b.pdf", 1),
        ("a.zip/b.pdf", 2),
    ]


def test_limits_that_make_no_sense_are_errors():
    document = Document.of(plain("Some words"))
    for limit, overlap in ((0, 0), (1, 0), (9, 9), (9, -1)):
        with pytest.raises(InvalidInputError, match="max_tokens"):
            document.chunks(limit, overlap=overlap)
    with pytest.raises(InvalidTypeError):
        document.chunks("9")
    assert Document(()).chunks() == []


def test_a_short_document_takes_an_overlap():
    assert [chunk.text for chunk in Document.of([Paragraph("a")]).chunks(256, overlap=32)] == ["a"]
    assert Document.of([]).chunks(256, overlap=32) == []


def web_table(header, rows):
    body = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    return read(
        FileContent.from_bytes(f"<table>{header}{body}</table>".encode(), filename="a.html")
    )


def test_every_row_of_a_header_is_repeated():
    header = "<tr><th rowspan=2>Region<th colspan=2>Sales<tr><th>Online<th>Shop"
    chunks = web_table(header, [(f"R{n}", "231", "232") for n in range(90)]).chunks(200)
    assert len(chunks) > 2 and all("| Online | Shop |" in chunk.text for chunk in chunks)


def test_a_first_row_of_words_under_a_wide_heading_is_no_header():
    people = [["Ann", "ann@x.org", "Paris"], ["Bob", "bob@x.org", "Rome"], ["Cy", "-", "Oslo"]]
    [table] = web_table("<tr><th>Name<th colspan=2>Contact", people).tables
    assert table.rows() == [["Name", "Contact", "Contact"], *people]
