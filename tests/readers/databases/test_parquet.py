from decimal import Decimal
from io import BytesIO

import pytest
from make_documents import reading_of, text_of

from filecontent import limits
from filecontent.errors import DamagedFileError, LimitError

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")


def parquet(**columns):
    pq.write_table(pa.table(columns), out := BytesIO())
    return out.getvalue()


def test_values_keep_their_precision():
    data = parquet(
        price=[Decimal("1.10"), None],
        at=pa.array([1, None], pa.timestamp("ns")),
        share=pa.array([0.1, 2], pa.float32()),
        tags=[["a"], []],
        took=pa.array([10**9, None], pa.duration("ns")),
    )
    assert text_of(data, "sales.parquet") == (
        "## Sheet: sales\nprice,at,share,tags,took\n"
        '1.10,1970-01-01 00:00:00.000000001,0.1,"[""a""]",1000000000 ns\n,,2,[],'
    )


def test_too_many_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 9)
    with pytest.raises(LimitError):
        reading_of(parquet(a=range(10)), "a.parquet")


def test_one_that_is_cut_short_is_damaged():
    with pytest.raises(DamagedFileError):
        reading_of(parquet(a=[1])[:-20], "a.parquet")
