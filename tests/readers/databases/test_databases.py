import sqlite3
from contextlib import closing

import pytest
from make_documents import reading_of, text_of

from filecontent import limits
from filecontent.errors import DamagedFileError, LimitError

SCRIPT = """
    CREATE TABLE "a ""b" (id, note, twice AS (id * 2));
    INSERT INTO "a ""b" VALUES (1, 'x,y'), (2, NULL), (3, ''), (4, zeroblob(99)), (5, x'ff');
    CREATE VIEW everything AS SELECT * FROM "a ""b";
"""


@pytest.fixture(params=["delete", "wal"])
def data(request, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript(f"PRAGMA journal_mode = {request.param};{SCRIPT}")
    return (tmp_path / "a.db").read_bytes()


def test_stored_rows_are_read_and_the_rest_is_reported(data):
    assert text_of(data).endswith(
        '## Sheet: a "b\nid,note\n1,"x,y"\n2,\n3,""\n4,[99 bytes]\n5,0xff'
    )
    assert reading_of(data).lost[-3:] == (
        'the computed column twice of the table a "b',
        "the rows of the view everything",
        'binary values in the table a "b',
    )


def test_too_many_cells(data, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 9)
    with pytest.raises(LimitError):
        reading_of(data)


def test_one_that_is_cut_short_is_damaged(data):
    with pytest.raises(DamagedFileError):
        reading_of(data[:4096])
