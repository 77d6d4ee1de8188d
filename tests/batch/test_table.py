import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from servers import provider_reply

from filecontent.batch import run_batch
from filecontent.batch.table import cells_of, write_table
from filecontent.errors import InvalidInputError

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def record(**fields):
    return {"type": "object", "properties": fields}


def list_of(items):
    return {"type": "array", "items": items}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a.txt").write_text("Invoice a.")


@pytest.fixture
def batch(connect):
    client = connect("anthropic")
    return lambda sources=("in",), **options: run_batch(client, sources, "?", "out", **options)


def read(path="t.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def table(schema, *answers):
    """Without the columns that every table has."""
    write_table("t.csv", [{"source": "a", "answer": answer} for answer in answers], schema)
    return [row[1:-2] for row in read()]


def test_all_results_are_there_with_errors_in_the_order_of_the_sources(batch, server):
    server.answer = lambda request: provider_reply(request, "Zwölf\r\n€")
    batch()
    Path("in/0.pdf").write_bytes(b"%PDF-1.4 not really")
    assert batch(csv="t.csv").resumed == 1
    header, bad, good = read()
    assert header == ["source", "answer", "error", "lost"] and "0.pdf" in bad[2]
    assert good == [os.path.join("in", "a.txt"), "Zwölf\n€", "", ""]
    data = Path("t.csv").read_bytes()
    assert data.count(b"\xef\xbb\xbf") == 1 and data[0] == 0xEF and data.count(b"\r\n") == 3


def test_losses_are_shown():
    write_table("t.csv", [{"source": "a", "answer": "Yes", "lost": ["a chart", "a map"]}], None)
    assert read()[1] == ["a", "Yes", "", "a chart\na map"]


def test_an_objects_one_list_of_items_gives_the_rows():
    seller = {"anyOf": [{"$ref": "#/$defs/party"}, {"type": "null"}]}
    schema = record(seller=seller, lines=list_of(record(what=TEXT, net=NUMBER)), tags=list_of(TEXT))
    schema["$defs"] = {"party": record(name=TEXT, city=TEXT)}
    lines = [{"net": -5, "what": "Refund"}, {"what": "Ink", "net": 2.5, "vat": True}]
    first = {"tags": ["x", "y"], "lines": lines, "seller": {"name": "Acme"}}
    assert table(schema, first, {"seller": None, "lines": [], "tags": ["z"]}) == [
        ["seller.name", "seller.city", "lines.what", "lines.net", "lines.vat", "tags"],
        ["Acme", "", "Refund", "-5", "", "x; y"],
        ["Acme", "", "Ink", "2.5", "TRUE", "x; y"],
        ["", "", "", "", "", "z"],
    ]


@pytest.mark.parametrize(
    ("schema", "answer", "rows"),
    [
        (list_of(record(n=NUMBER)), [{"n": 1}, {"n": 2}], [["n"], ["1"], ["2"]]),
        (list_of(TEXT), ["a", "b"], [["answer"], ["a"], ["b"]]),
        (record(names=list_of(TEXT)), {"names": ["a", "b"]}, [["names"], ["a"], ["b"]]),
        (record(n=NUMBER, t=list_of(TEXT)), {"n": 1, "t": ["a", "b"]}, [["n", "t"], ["1", "a; b"]]),
        (
            {},
            {"a": [{"n": 1}], "b": [{}, {"n": 2}]},
            [["a", "b"], ['[{"n": 1}]', '[{}, {"n": 2}]']],
        ),
        ({}, {"a": [{}], "n": 1}, [["a", "n"], ["[{}]", "1"]]),
        (record(n=NUMBER, up={"$ref": "#"}), {"n": 1}, [["n", "up.n", "up.up"], ["1", "", ""]]),
        (
            {},
            {"error": 1, "=x": 2, "a.b": 3, "a": {"b": 4}},
            [["answer.error", "'=x", "a.b", "a.b (2)"], ["1", "2", "3", "4"]],
        ),
    ],
)
def test_shapes(schema, answer, rows):
    assert table(schema, answer) == rows


GUARDED = ["=1+1", "+49 30", "-2+3", "@SUM(A1)", " =1", "\t=1", "\uff1d1", "007", "12E3", "3-4"]
GUARDED += ["4111111111111111", 12345678901234567890]
PLAIN = [-5, -1.5e-07, "-12.50", "-1,200.00", "0.5", "0", "2026-03-01", "a;=1+1", "A-1"]


def test_only_what_would_be_misread_gets_an_apostrophe():
    assert [cells_of(value) for value in GUARDED] == [[f"'{value}"] for value in GUARDED]
    assert [cells_of(value) for value in PLAIN] == [[value] for value in PLAIN]


def test_a_long_text_goes_on_in_the_next_columns():
    text = "x" + "\U0001f600" * 16_382 + "x" + "=" * 40_000
    header, cells, short = table(None, text, "Short")
    assert header == ["answer", "answer (2)", "answer (3)"] and short == ["Short", "", ""]
    assert "".join(cell.removeprefix("'") for cell in cells) == text and cells[1][0] == "'"
    assert max(len(cell.encode("utf-16-le")) for cell in cells) == 2 * 32_767


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_finds_text_and_numbers_but_no_formula(tmp_path):
    import openpyxl

    table(list_of({}), [*GUARDED, -5, "-12.50", "Zwölf\n€"])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--infilter=CSV:44/59,34,76", "--convert-to"]
    subprocess.run([*command, "xlsx", "t.csv"], check=True, capture_output=True)
    cells = openpyxl.load_workbook("t.xlsx").active["B"][1:]
    assert [cell.value for cell in cells[-3:]] == [-5, -12.5, "Zwölf\n€"]
    kept = [(cell.data_type, cell.value.removeprefix("'")) for cell in cells[:-3]]
    assert kept == [("s", str(value)) for value in GUARDED]


def test_a_table_is_no_source(batch, server):
    batch(csv="in/t.csv")
    assert batch(["in", "in/t.csv"], csv="in/t.csv").total == 1
    assert batch().left_out == {"written by a batch": 1, "hidden": 1} and len(server.chats) == 1


@pytest.mark.parametrize("path", ["in/data.csv", "in/../out", "in", "nowhere/t.csv", ""])
def test_a_place_that_will_not_do_is_refused_before_anything_is_sent(batch, server, path):
    Path("in/data.csv").write_text("source,sum\nweb,1\n")
    with pytest.raises(InvalidInputError):
        batch(csv=path)
    assert not server.chats and Path("in/data.csv").read_text() == "source,sum\nweb,1\n"


@pytest.mark.parametrize("path", ["in/excluded.csv", "schema.json", "in/.hidden.csv"])
def test_a_file_that_no_batch_wrote_is_never_replaced(batch, server, path):
    Path(path).write_text("source,sum\nweb,1\n")
    with pytest.raises(InvalidInputError, match="not a table that a batch wrote"):
        batch(csv=path, exclude=["*.csv"])
    assert not server.chats and Path(path).read_text() == "source,sum\nweb,1\n"


@pytest.mark.skipif(os.name != "posix", reason="Windows limits the whole path")
def test_an_empty_file_with_the_longest_name_takes_the_table(batch):
    Path(name := "n" * 251 + ".csv").touch()
    batch(csv=name)
    assert len(read(name)) == 2


def test_copies_are_marked_in_a_table_that_is_still_known_as_ours(batch):
    shutil.copy("in/a.txt", "in/b.txt")
    for _ in range(2):
        batch(csv="t.csv", concurrency=1)
    header, first, copy = read()
    assert header[-3:] == ["error", "same_as", "lost"] and (first[-2], copy[-2]) == ("", first[0])


def test_an_edited_table_is_kept_beside_the_new_one(batch):
    batch(csv="t.csv")
    Path("in/b.txt").write_text("Invoice b.")
    assert batch(csv="t.csv").edited_table is None
    for name in ("t~2.csv", "t~3.csv"):
        Path("t.csv").write_bytes(edited := Path("t.csv").read_bytes() + name.encode())
        assert Path(batch(csv="t.csv").edited_table).samefile(name)
        assert Path(name).read_bytes() == edited and len(read()) == 3


def test_a_failed_write_leaves_the_earlier_table(batch, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    table(None, "Earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"t\.csv.*No space"):
        batch(csv="t.csv")
    assert read()[1][1] == "Earlier" and sorted(os.listdir()) == ["in", "out", "t.csv", "t~2.csv"]
    assert json.loads(Path("out").read_text())["answer"]
