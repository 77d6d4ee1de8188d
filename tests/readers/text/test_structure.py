import csv
import io
import json
import random

import pytest

from filecontent.document.model import Document, Grid, Heading, List, Paragraph, Table, Verbatim
from filecontent.readers.text.structure import structured

PIECES = [
    *("\n", "\n", "\n", "\n\n", " ", "  ", "\t", "word", "é", "\x0c", "\u2028", "1", "a: b"),
    *("# ", "## ", "- ", "1. ", "```", "~~~", "|", "|---|", "---", "===", "\\", ">"),
    *('"', '""', ",", ";", "{", "[", "}", "]", "},", "],\n"),
]


def found(text, mime_type):
    return structured(Document.of([Verbatim(text)]), mime_type)


@pytest.mark.parametrize(
    "mime_type", ["text/csv", "text/markdown", "text/plain", "application/json"]
)
def test_any_text_is_written_as_it_was(mime_type):
    chance = random.Random(1)
    for _ in range(1500):
        text = "".join(chance.choices(PIECES, k=chance.randrange(40)))
        document = found(text, mime_type)
        assert document.markdown() == text
        for table in document.tables:
            assert len(set(map(len, table.rows()))) <= 1


@pytest.mark.parametrize("separator", ",;\t|")
def test_csv_gives_the_rows_that_were_written(separator):
    chance = random.Random(2)
    for _ in range(100):
        rows = [["Name", "Note", "Count"]]
        for count in range(chance.randrange(1, 9)):
            rows.append(["x", "n" + "".join(chance.choices('a,;"\n|\t ', k=5)), str(count)])
        csv.writer(out := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
        (grid,) = found(out.getvalue(), "text/csv").blocks
        assert isinstance(grid, Grid)
        assert (grid.separator, grid.rows()) == (separator, rows)
        assert grid.place.cells == f"A1:C{len(rows)}"


@pytest.mark.parametrize(
    "text",
    [
        "Item;Price\nTea;1,5\nRye;2,5\n",
        "Prices in May\n\nItem;Price\n\nTea;1,5\n;\nRye;2,5",
        "Prices in May;\nItem;Price;\nTea;1,5;\nRye;2,5;\n\n",
        "sep=;\nItem;Price\nTea;1,5\nRye;2,5\n",
        'Item,Price\nTea, "1,5"\nRye, "2,5"\n',
    ],
)
def test_csv_as_people_save_it(text):
    (grid,) = found(text, "text/csv").tables
    assert grid.rows() == [["Item", "Price"], ["Tea", "1,5"], ["Rye", "2,5"]]


def test_markdown_has_its_blocks():
    text = (
        "---\ntitle: Notes\n---\n# One #\nSome\nwords\n- a\n  - b\n\n```sh\n# no heading\n\n```\n"
        "Two\n---\nBefore\n| A | B |\n|:--|--|\n| x \\| y | |\n"
    )
    front, one, words, listed, code, two, _, table = found(text, "text/markdown").blocks
    assert (front, code) == (Verbatim("title: Notes\n", "yaml"), Verbatim("# no heading\n\n", "sh"))
    assert (one, two, words) == (Heading(1, "One"), Heading(2, "Two"), Paragraph("Some\nwords"))
    assert isinstance(listed, List)
    assert [item.depth for item in listed.items] == [0, 1]
    assert isinstance(table, Table)
    assert table.rows() == [["A", "B"], ["x | y", ""]]


def test_a_log_stays_one_text():
    log = "12:00 started | pid 4\n\n" * 10_000
    (block,) = found(log, "text/plain").blocks
    assert block.text is log


@pytest.mark.parametrize("indent", [None, 2])
def test_json_is_cut_between_its_records(indent):
    records = [{"id": n, "tags": ["},", {"a": 1}, 2]} for n in range(5)]
    blocks = found(json.dumps(records, indent=indent), "application/json").blocks
    assert [json.loads(block.text.strip("[], \n")) for block in blocks] == records
