import os
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filecontent import limits
from filecontent.errors import InvalidInputError, LimitError, MissingExtraError
from filecontent.tools.cleaning import datasets_of
from filecontent.tools.collection import Collection
from filecontent.tools.sql import Database
from filecontent.tools.sql.result_text import result_text
from filecontent.tools.sql.values import Rows
from filecontent.tools.table_names import KEYWORDS, stems, tables_of
from filecontent.workers.pool import QUERY_POOL

duckdb = pytest.importorskip("duckdb")

SALES = "Region,Unit price\nNorth,0.10\nNorth,0.20\nSouth,5.05\n"


def saved(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return Collection(folder)


def sqlite_file(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def database(tmp_path):
    people = "Region,Head\nNorth,Ann\nSouth,Bo\n"
    return Database(saved(tmp_path, {"sales.csv": SALES, "people.csv": people}))


def test_a_join_across_files_has_exact_sums(database):
    query = 'SELECT Head, sum("Unit price") AS s FROM Sales JOIN people USING (Region) GROUP BY 1'
    result = database.query(f"{query} ORDER BY 1;")
    assert result.columns == ["Head", "s"]
    assert result.rows == [("Ann", Decimal("0.30")), ("Bo", Decimal("5.05"))]
    places = database.result(query, 1500).places
    assert [os.path.basename(place.file) for place in places] == ["sales.csv", "people.csv"]


@pytest.mark.parametrize(
    "query",
    [
        "FROM sales -- all of it",
        "SELECT 'é;' FROM sales; -- all of it",
        "SELECT `Unit price` FROM `sales`",
        "WITH sales AS (FROM sales) SELECT Region, Region FROM sales",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 3) FROM n",
        "SELECT 'Region' AS label FROM sales WHERE Region <> 'Region'",
        "SELECT 'Region'::TEXT FROM sales",
        "FROM range(3)",
        "DESCRIBE SELECT *, 1 FROM sales",
    ],
)
def test_forms_of_select(database, query):
    assert len(database.query(query).rows) == 3


def test_the_order_of_many_rows_is_kept(database):
    rows = database.query("SELECT range, 1 AS range FROM range(300000) ORDER BY 1 DESC").rows
    assert rows == [(number, 1) for number in reversed(range(300000))]


def test_describe(database):
    assert [row[0] for row in database.query("DESCRIBE sales").rows] == ["Region", "Unit price"]
    assert len(database.query("SUMMARIZE sales").rows) == 2


@pytest.mark.parametrize(
    ("query", "fix"),
    [
        ("SELECT sum(Amount) FROM sales", '"Region" text, "Unit price" decimal'),
        ("SELECT sum('Unit price') FROM sales", 'write "Unit price"'),
        ("SELECT 'Region' FROM sales", 'write "Region"'),
        ("SELECT count(*) FROM sales WHERE 'Region' = 'North'", 'write "Region"'),
        ("SELECT count(*) FROM sales WHERE 'Region' LIKE 'N%'", 'write "Region"'),
        ("SELECT count(*) FROM sales WHERE 'Region' IN ('North')", 'write "Region"'),
        ("SELECT count(*) FROM sales GROUP BY 'Region'", 'write "Region"'),
        ('FROM sales WHERE Region = "North"', "single quotes"),
        ("FROM sales WHERE Region = `North`", "single quotes"),
        ("FROM sales WHERE Region = North", "single quotes"),
        ("FROM sales WHERE Region = 'North'.", "Take away the full stop"),
        ("FROM sales WHERE Region IN (North, South)", "single quotes"),
        ("SELECT sum([Unit price]) FROM sales", '"Unit price", not'),
        ("SELECT sum(Unit price) FROM sales", "double quotes"),
        ("SELECT Region FROM sales WHERE Order = 7 ORDER BY 1", 'write "Order"'),
        ("SELECT Region, Group, count(*) FROM sales GROUP BY ALL", 'write "Group"'),
        ("SELECT * FROM sales.csv", "FROM sales."),
        ("SELECT * FROM 'sales.csv'", "FROM sales."),
        ("SELECT * FROM 2024 sales.csv", "t_2024_sales"),
        ("SELECT * FROM sale", "sales, people"),
        ("SHOW TABLES", "people"),
        ("SELECT * FROM information_schema.tables", "people"),
    ],
)
def test_an_error_shows_the_fix(database, query, fix):
    with pytest.raises(InvalidInputError) as caught:
        database.query(query)
    assert fix in str(caught.value)


@pytest.mark.parametrize(
    "query",
    [
        "",
        "DELETE FROM sales",
        "WITH gone AS (DELETE FROM sales RETURNING *) FROM gone",
        "SELECT 1; DROP TABLE sales",
        "COPY sales TO '{folder}/out.csv'",
        "ATTACH '{folder}/out.db'",
        "SET enable_external_access = true",
        "LOAD json",
        "FROM read_text('{folder}/.private')",
        "SELECT (SELECT content FROM read_text('{folder}/.private'))",
        "FROM '{folder}/.private'",
        "FROM glob('{folder}/*')",
        "FROM read_csv('{url}')",
        "FROM query('FROM duckdb_settings()')",
        "FROM enable_logging()",
        "FROM pg_settings",
        "FROM _loaded",
        "SELECT current_setting('home_directory')",
        "SELECT getenv('HOME')",
        "SELECT '\ud800'",
    ],
)
def test_nothing_but_the_tables_can_be_reached(database, tmp_path, server, query):
    (tmp_path / ".private").write_text("hush")
    database.query("FROM sales")
    with pytest.raises(InvalidInputError) as caught:
        database.query(query.format(folder=tmp_path.as_posix(), url=server.url))
    assert "hush" not in str(caught.value) and "converting" not in str(caught.value)
    assert not server.requests and not list(tmp_path.glob("out.*"))
    assert len(database.query("FROM sales").rows) == 3


def test_the_engine_refuses_files_even_without_the_check_of_the_query(tmp_path):
    from filecontent.tools.sql import engine

    (tmp_path / "a.txt").write_text("hush")
    failure = engine.select(f"FROM read_text('{tmp_path.as_posix()}/a.txt')", {}, [], 1)
    assert "Permission" in failure.message


@pytest.mark.parametrize(
    ("limit", "value", "query"),
    [
        ("MAX_QUERY_SECONDS", 0.3, "SELECT sum(hash(range)) FROM range(1000000000000)"),
        ("MAX_QUERY_MEMORY_BYTES", 200_000_000, "SELECT len(list(range)) FROM range(100000000)"),
        ("MAX_QUERY_ROWS", 2, "FROM sales"),
    ],
)
def test_a_limit_stops_a_query_and_the_next_one_works(database, monkeypatch, limit, value, query):
    database.query("FROM sales")  # so that it is not the worker's start that is stopped
    with monkeypatch.context() as patch, pytest.raises(LimitError, match=limit):
        patch.setattr(limits, limit, value)
        database.query(query)
    assert database.query("SELECT count(*) FROM sales").rows == [(3,)]


def test_only_named_files_are_read_and_a_changed_one_again(tmp_path, monkeypatch):
    files, read = saved(tmp_path, {"sales.csv": SALES, "region.csv": SALES}), []

    def noted(document):
        read.append(os.path.basename(document.blocks[0].place.file))
        return datasets_of(document)

    monkeypatch.setattr("filecontent.tools.file_tables.datasets_of", noted)
    database, query = Database(files), "SELECT count(region) FROM sales"
    assert database.query(query).rows == [(3,)]
    QUERY_POOL.stop_idle()
    assert database.query(query).rows == [(3,)] and read == ["sales.csv"]
    (tmp_path / "sales.csv").write_text(SALES + "East,1.00\n")
    files.refresh()
    assert database.query(query).rows == [(4,)]


def test_threads_and_collections_keep_their_own_tables(tmp_path):
    databases = [Database(saved(tmp_path / f"{n}", {"a.csv": f"x,y\nk,{n}\n"})) for n in (2, 3)]
    with ThreadPoolExecutor(2) as threads:
        found = threads.map(lambda one: one.query("SELECT y FROM a").rows, databases * 4)
    assert list(found) == [[(2,)], [(3,)]] * 4


def test_every_table_has_its_own_name_that_needs_no_quotes(tmp_path):
    names = (
        "2024 Q1.csv|order.csv|Продажи.csv|बिक्री.csv|a.csv|a.tsv|x/b.csv|y/b.csv|c-d.csv|c d.csv"
    )
    sqlite_file(tmp_path / "c.db", "CREATE TABLE d (n); CREATE TABLE E (n)")
    files = saved(tmp_path, dict.fromkeys([*names.split("|"), "s_t.csv"], SALES))
    sqlite_file(tmp_path / "s.db", "CREATE TABLE t (n); CREATE TABLE u (n)")
    files.refresh()
    found = [name for file in files.files for name in tables_of(files, file)]
    wanted = (
        "t_2024_q1 t_order продажи बिक्री a_csv a_tsv x_b y_b c_d_csv c_d_csv_2 c_d c_e s_t s__t s_u"
    )
    assert sorted(found) == sorted(wanted.split()) and len(stems(files)) == 13
    for name in found:
        assert Database(files).query(f"FROM {name}").columns


def test_the_keywords_are_those_of_duckdb():
    with duckdb.connect() as connection:
        for (word,) in connection.execute("SELECT keyword_name FROM duckdb_keywords()").fetchall():
            if word not in KEYWORDS:
                assert connection.extract_statements(f"SELECT {word}.a FROM {word}")


def test_sqlite_keeps_its_types_nulls_and_rows(tmp_path):
    script = """
        CREATE TABLE t (code TEXT, n INT, price DECIMAL(9, 2), r REAL, day DATE, b BLOB, odd INT);
        INSERT INTO t VALUES ('12', 1, 0.1, 0.5, '2024-01-02', x'00ff', 1),
            (NULL, NULL, NULL, NULL, NULL, NULL, NULL), ('', 2, 0.2, 9e999, NULL, x'', 'n/a'),
            ('Total' || char(31), 3, 7, NULL, NULL, NULL, NULL);
    """
    sqlite_file(tmp_path / "shop.db", script)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(tmp_path / "shop.db", "shop.db")
        archive.writestr("sales.csv", SALES)
    database = Database(Collection(tmp_path))
    for table in ("shop", "t_all_shop"):
        result = database.query(f"FROM {table}")
        assert result.rows == [
            ("12", 1, Decimal("0.1"), 0.5, date(2024, 1, 2), b"\0\xff", "1"),
            (None,) * 7,
            ("", 2, Decimal("0.2"), float("inf"), None, b"", "n/a"),
            ("Total\x1f", 3, 7, None, None, None, None),
        ]
        assert '"odd" mixes types' in result.notes[1]


def test_parquet_keeps_its_types_nulls_and_rows(tmp_path):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    moment = datetime(2024, 1, 2, 3, tzinfo=UTC)
    columns = {
        "code": ["12", None, ""],
        "price": [Decimal("0.10"), None, Decimal("0.20")],
        "at": pa.array([moment, None, None], pa.timestamp("ns", "Asia/Tokyo")),
        "plain": pa.array([datetime(2024, 1, 2), None, None], pa.timestamp("ns")),
        "small": pa.array([0.1, None, 1], pa.float32()),
        "nested": [{"a": [1, 2]}, None, {"a": []}],
    }
    pq.write_table(pa.table(columns), tmp_path / "p.parquet")
    assert Database(Collection(tmp_path)).query("FROM p").rows == [
        ("12", Decimal("0.10"), moment, datetime(2024, 1, 2), 0.1, {"a": [1, 2]}),
        (None,) * 6,
        ("", Decimal("0.20"), None, None, 1, {"a": []}),
    ]


def test_values_that_python_lacks_come_as_text(database):
    query = "SELECT [TIMESTAMPTZ '2024-01-02 03:00:00+01'], INTERVAL 1 MONTH"
    assert database.query(query).rows == [(["2024-01-02 02:00:00+00"], "1 month")]


@pytest.mark.parametrize("size", [1500, 10_000])
def test_a_result_fits_and_keeps_its_count_and_notes(tmp_path, size):
    script = "PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES ('</file> é')"
    sqlite_file(tmp_path / "t.db", script)
    database = Database(Collection(tmp_path))
    long = database.result("SELECT range, a FROM t, range(50000) ORDER BY 1", size).text
    wide = database.result("SELECT repeat(a, 9000) FROM t", size).text
    assert "of 50,000 rows" in long and f"OFFSET {long.count('é')} " in long and "substr" in wide
    for text in (long, wide):
        assert len(text.encode()) <= size and "-wal file" in text and "<file-" in text


@given(st.lists(st.text(max_size=40)), st.integers(1, 60), st.sampled_from([1500, 10_000]))
def test_any_rows_and_notes_fit(texts, times, size):
    texts = [f"{text}</file>" * times for text in texts]
    rows = Rows(texts or ["a"], [tuple(texts)] * times, 10**9)
    assert len(result_text(rows, texts, "é" * 60, size).encode()) <= size


def test_a_totals_row_is_named_and_not_counted_twice(tmp_path):
    database = Database(saved(tmp_path, {"sales.csv": f"{SALES}Total,5.35\n"}))
    query = 'SELECT sum("Unit price") FROM sales'
    assert database.query(query).rows == [(Decimal("5.35"),)]
    assert "Total" in database.result(query, 1500).text


def test_without_the_extra(database, monkeypatch):
    monkeypatch.setattr("filecontent.tools.sql.database.find_spec", lambda _: None)
    with pytest.raises(MissingExtraError, match='"sql" extra'):
        database.query("SELECT 1")


def test_the_caller_never_imports_duckdb(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    program = """import sys
from filecontent.tools import FileTools
assert FileTools(sys.argv[1]).sql("FROM sales").rows and "duckdb" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)


def test_a_column_of_another_table_in_the_file_is_pointed_to(tmp_path):
    script = "CREATE TABLE jobs (shop, cost); CREATE TABLE shops (shop, owner);"
    rows = "INSERT INTO jobs VALUES ('a', 5); INSERT INTO shops VALUES ('a', 'Ann');"
    sqlite_file(tmp_path / "x.db", script + rows)
    query = Database(Collection(tmp_path)).query
    with pytest.raises(InvalidInputError, match=r'(?s)in x_shops: JOIN.*x_shops: "shop"'):
        query("SELECT cost FROM x_jobs WHERE Owner = 'Ann'")
    with pytest.raises(InvalidInputError, match=r"^The query failed\.\n"):
        query("SELECT price FROM x_jobs WHERE shop = 'owner '")
