import json
from importlib.util import find_spec

import pytest

from filecontent.cli import terminal

SALES = b"region,amount\nEast,-1.10\nWest,2.25\nWest,3.05\n"
TOTALS = "SELECT region, sum(amount) AS total FROM {} GROUP BY 1 ORDER BY 1"
needs_sql = pytest.mark.skipif(not find_spec("duckdb"), reason="needs the sql extra")


def test_search_names_places_and_goes_on_past_an_unread_file(run, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "one.md").write_text("# Terms\n\nThe notice period is a month.\n")
    (folder / "two.md").write_text("Nothing of the kind.\n")
    (folder / "bad.pdf").write_bytes(b"%PDF-1.7 and no more")
    (folder / ".hidden").write_text("notice")
    status, out, err = run("search", "notice", "notes")
    assert out.startswith("1. notes/one.md") and "    The notice period" in out
    assert "two.md" not in out and "hidden" not in out
    assert status == 1 and '"notes/bad.pdf" was not read' in err and "1 hidden" in err
    status, out, _ = run("search", "notice", "notes", "--exclude", "*.pdf", "--json")
    assert status == 0 and json.loads(out)[0]["places"][0]["file"] == "notes/one.md"
    assert run("search", "zebra", "notes/one.md") == (0, "", "No passage matches.\n")


def test_search_takes_standard_input_passwords_and_pages(run, monkeypatch):
    assert '"stdin"' in run("search", "fox", "--csv", stdin=b"A quick fox")[1]
    status, _, err = run("search", "Two", "locked.pdf")
    assert status == 1 and "FILECONTENT_PASSWORD" in err
    monkeypatch.setenv("FILECONTENT_PASSWORD", "pw1")
    for source in ("locked.pdf", "lock*.pdf"):
        status, out, _ = run("search", "One Two", source, "--pages", "2")
        assert status == 0 and "Two" in out and "One" not in out


def test_a_forgotten_query_or_a_missing_file_is_an_error(run):
    assert "must be the query" in run("search", "a.pdf")[2]
    assert run("sql")[0] == 2 and run("search", "x", "gone.pdf")[0] == 1


@needs_sql
def test_sql_suits_its_output_to_where_it_goes(run, tmp_path, monkeypatch):
    (tmp_path / "sales.csv").write_bytes(SALES)
    as_csv = '"region","total"\n"East",-1.10\n"West",5.30\n'
    assert run("sql", TOTALS.format("sales"), "sales.csv")[:2] == (0, as_csv)
    assert run("sql", TOTALS.format("stdin"), stdin=SALES)[1] == as_csv
    out = run("sql", TOTALS.format("sales"), "sales.csv", "--json")[1]
    assert json.loads(out)[1] == {"region": "West", "total": 5.3}
    status, out, err = run("sql", "SELECT * FROM nowhere", "sales.csv")
    assert (status, out) == (1, "") and "sales" in err
    monkeypatch.setattr(terminal, "is_terminal", lambda _: True)
    assert "West     5.30\n" in run("sql", TOTALS.format("sales"), "sales.csv")[1]


def test_tables_are_listed(run, tmp_path):
    (tmp_path / "sales.csv").write_bytes(SALES)
    status, out, _ = run("sql", "--tables", "sales.csv")
    assert status == 0 and out.startswith("sales: 3 rows") and "decimal    amount" in out
    columns = json.loads(run("sql", "--tables", "sales.csv", "--json")[1])
    assert [column["column"] for column in columns] == ["region", "amount"]
