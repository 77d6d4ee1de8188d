import asyncio
import gzip
import os
import sys
import traceback
from pathlib import Path

import pytest

from filecontent import ChatMessage, FileContent, limits, prepare
from filecontent.errors import (
    BlockedAddressError,
    DamagedFileError,
    LimitError,
    MissingExtraError,
    MissingFileError,
    UnreadablePathError,
)
from filecontent.sources.buckets import is_bucket, matches, version_of

SECRET = "U0VDUkVUU0VDUkVU"
read = FileContent.from_file_path


def only(*stores):
    return pytest.mark.parametrize("store", stores, indirect=True)


def test_any_key_gives_its_own_object(store):
    names = ["a", "a b+c.txt", "a?", "a?b=c.txt", "a#1", "a[1].txt", "a*", "größe 表.txt", "a%20b "]
    for name in names:
        store.put(f"in/{name}", data=name.encode())
    for name in names:
        file = read(f"{store.box}/in/{name}")
        assert (file.filename, file.data) == (name, name.encode())


@only("S3")
def test_a_key_that_the_library_would_cut_short_gives_no_other_object(store):
    store.put("a.txt")
    with pytest.raises(UnreadablePathError, match="cannot ask for this name"):
        read("s3://box/a.txt?versionId=1")


def test_a_change_is_seen_at_once(store):
    store.put("a.txt")
    location = f"{store.box}/a.txt"
    first = version_of(location)
    assert first and version_of(location) == first and not store.downloads
    assert read(location).data == b"some text"
    store.put("a.txt", data=b"other, longer text")
    assert version_of(location) != first
    assert read(location).data == b"other, longer text"
    assert version_of(f"{store.box}/absent") is version_of("a.txt") is None


def test_the_limit_holds_before_a_download(store, monkeypatch):
    store.put("a.txt", data=b"x" * 101)
    store.put("b.txt", data=b"x" * 100)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    with pytest.raises(LimitError, match=r"a\.txt"):
        read(f"{store.box}/a.txt")
    assert not store.downloads
    assert read(f"{store.box}/b.txt").size == 100


def test_the_limit_holds_for_an_object_that_grows(store, monkeypatch):
    store.put("a.txt")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    store.before = lambda request: (
        request in store.downloads and store.put("a.txt", data=bytes(999))
    )
    with pytest.raises(LimitError):
        read(f"{store.box}/a.txt")
    (download,) = store.downloads
    assert "bytes=0-100" in download.headers.values()


@only("Google", "Azure")
def test_an_object_stored_with_gzip_is_not_unpacked_past_the_limit(store, monkeypatch):
    store.put("a.txt", data=(packed := gzip.compress(b"x" * 100_000)))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    assert read(f"{store.box}/a.txt").data == packed


def test_what_is_no_file_is_called_what_it_is(store):
    store.put("in/a.txt")
    store.put("empty.txt", data=b"")
    for path, kind, words in [
        ("box/absent.txt", MissingFileError, "no such object"),
        ("other/a.txt", MissingFileError, "no such bucket"),
        ("box/in", UnreadablePathError, "a folder"),
        ("box/empty.txt", DamagedFileError, "empty"),
        ("", UnreadablePathError, "BUCKET/KEY"),
    ]:
        with pytest.raises(kind, match=words):
            read(f"{store.scheme}://{path}")


@pytest.mark.parametrize(("status", "words"), [(403, "access is denied"), (418, "HTTP 418")])
def test_a_refusal_is_told_in_our_own_words(store, status, words):
    store.before = lambda request: status
    with pytest.raises(UnreadablePathError, match=words) as caught:
        read(f"{store.box}/a.txt")
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "path",
    [f"box/a.txt?sv=1&sig={SECRET}", f"box/a?X-Amz-Signature={SECRET}", f"id:a/{SECRET}@box/a.txt"],
)
def test_a_secret_in_a_path_is_neither_sent_nor_repeated(store, path):
    with pytest.raises(UnreadablePathError, match="box/a") as caught:
        read(f"{store.scheme}://{path}")
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    assert not store.requests


def test_missing_credentials_are_named(store, monkeypatch):
    for name in store.settings.keys() - {"AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST"}:
        monkeypatch.delenv(name)
    store.before = lambda request: 401
    with pytest.raises(
        UnreadablePathError, match=r"no usable credentials: set (AWS|GOOGLE|AZURE)_"
    ):
        read(f"{store.box}/a.txt")


@pytest.mark.parametrize(("scheme", "extra"), [("s3", "s3"), ("gs", "gcs"), ("az", "azure")])
def test_a_missing_extra_is_named(scheme, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    with pytest.raises(MissingExtraError, match=f'"{extra}" extra'):
        read(f"{scheme}://box/a.txt")


@only("S3")
def test_nothing_else_leads_to_a_bucket(store):
    class Spelled(os.PathLike):
        def __fspath__(self):
            return "s3://box/a.txt"

    store.put("a.txt")
    store.requests.clear()
    with pytest.raises(BlockedAddressError):
        FileContent.from_url("s3://box/a.txt", allow_private=True)
    for path in (Path("s3://box/a.txt"), Spelled()):
        with pytest.raises(MissingFileError, match="named by a str"):
            prepare([path, "What is it?"], "openai/gpt-5")
    for other in ("simplecache::s3://box/a.txt", "zip://a::s3://box/a.txt", "s3a://box/a.txt"):
        assert not is_bucket(other)
        with pytest.raises(MissingFileError):
            read(other)
    prepare([ChatMessage.from_user("s3://box/a.txt")], "openai/gpt-5")
    assert not store.requests


@only("Google")
@pytest.mark.parametrize("key", ["a.txt", "folder/"])
def test_googles_retries_have_a_deadline(store, monkeypatch, key):
    monkeypatch.setattr("filecontent.sources.buckets.objects._GOOGLE_SECONDS", 0.2)
    store.before = lambda _: 503
    with pytest.raises(UnreadablePathError, match="does not answer"):
        matches(f"{store.box}/{key}")


@only("Azure")
def test_azure_tries_again_after_short_pauses(store, monkeypatch):
    pauses, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))
    store.before = lambda _: 503
    with pytest.raises(UnreadablePathError, match="HTTP 503"):
        read(f"{store.box}/a.txt")
    assert len(store.requests) > 1 and 0 < sum(pauses) < 15
