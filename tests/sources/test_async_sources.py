import asyncio
import io
import threading

import pytest
from make_media import pdf
from starlette.datastructures import Headers, UploadFile

from filecontent import FileContent, limits
from filecontent.data import media_types
from filecontent.data.payload import Payload
from filecontent.errors import DamagedFileError, InvalidTypeError, LimitError

LONG = b"a line without an end " * 120_000


def upload(data, name="a.txt", kind="application/octet-stream"):
    return UploadFile(io.BytesIO(data), filename=name, headers=Headers({"content-type": kind}))


async def pieces(*given):
    for piece in given:
        yield piece


def load(source, **options):
    return asyncio.run(FileContent.from_bytes_async(source, **options))


class AllAtOnce:
    async def read(self):
        return LONG


@pytest.mark.parametrize(
    "make",
    [upload, bytes, io.BytesIO, lambda d: pieces(b"", d[:9], b"", d[9:]), lambda _: AllAtOnce()],
)
def test_every_kind_of_source_is_read_whole(make):
    assert load(make(LONG), filename="b.txt") == FileContent.from_bytes(LONG, filename="b.txt")


@pytest.mark.parametrize(
    ("data", "name", "declared", "expected"),
    [
        (pdf("Hello"), "a.png", "image/png", ("a.png", "application/pdf")),
        (b"a,b\n1,2\n", "C:\\in\\a.csv", "application/vnd.ms-excel", ("a.csv", "text/csv")),
        (b"a,b\n1,2\n", "", "text/csv; charset=utf-8", (None, "text/csv")),
        (b"# Title", "../a.md", "application/octet-stream", ("a.md", "text/markdown")),
    ],
    ids=range(4),
)
def test_an_uploads_name_and_type_are_hints(data, name, declared, expected):
    file = load(upload(data, name, declared))
    assert (file.filename, file.mime_type) == expected


@pytest.mark.parametrize("options", [{}, {"max_bytes": 2500}, {"max_bytes": 10**9}])
def test_reading_stops_at_the_limit(options, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 5500)
    given = []

    async def many():
        for _ in range(100):
            given.append(1000)
            yield bytes(1000)

    with pytest.raises(LimitError, match=r'"big": the file is larger than [25]\.5 KB'):
        load(many(), filename="big", **options)
    assert sum(given) == (3000 if options.get("max_bytes") == 2500 else 6000)


def test_bad_sources_get_clear_errors():
    with pytest.raises(DamagedFileError, match=r'"a\.txt": the file is empty'):
        load(upload(b""))
    with pytest.raises(InvalidTypeError, match="gives str, not bytes"):
        load(pieces("text"))
    with pytest.raises(InvalidTypeError, match="not str"):
        load("a.pdf")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [upload, pieces, lambda _: AllAtOnce()])
def test_from_bytes_names_the_async_way(make):
    with pytest.raises(InvalidTypeError, match=r"await FileContent\.from_bytes_async"):
        FileContent.from_bytes(make(b"text"))


def test_hashing_and_detection_are_off_the_loop(monkeypatch):
    threads = []
    for owner, name in ((media_types, "detect"), (Payload, "_hash")):
        monkeypatch.setattr(owner, name, lambda *_: threads.append(threading.current_thread()))
    repr(load(upload(LONG)))
    assert len(threads) == 2 and threading.current_thread() not in threads
