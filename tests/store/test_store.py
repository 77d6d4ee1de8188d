import datetime
import os
import random
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from bodies import asking, file
from histories import PDF, every_part

from filecontent import ChatMessage, FileContent, Store
from filecontent.errors import InvalidInputError, StoreError, UnknownConversationError

MEGABYTE = random.Random(1).randbytes(1_000_000)

# Saves a conversation that grows by one file in each turn, and reports each finished save.
WRITER = """
import random, sys
from filecontent import ChatMessage, FileContent, Store
store, name, turns = Store(sys.argv[1]), sys.argv[2], int(sys.argv[3])
for turn in range(turns):
    data = random.Random(f"{name}{turn}").randbytes(300_000)
    message = ChatMessage.from_user(content_parts=[FileContent.from_bytes(data)])
    store.append(name, [message])
    store.append("shared", [ChatMessage.from_user(name)])
    print(turn + 1, flush=True)
"""


def writer(path, name, turns):
    command = [sys.executable, "-c", WRITER, path, name, str(turns)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def written(name, turns):
    return [random.Random(f"{name}{turn}").randbytes(300_000) for turn in range(turns)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store" / "chats.db"


@pytest.fixture
def store(path):
    with Store(path) as opened:
        yield opened


def bytes_on_disk(path):
    return sum(entry.stat().st_size for entry in path.parent.iterdir())


def test_a_loaded_history_equals_the_saved_one(store, path):
    untyped = FileContent("SGVsbG8=", filename="caf\udce9", extra={"sha256": 2**70})
    untyped.mime_type = None
    history = every_part() + asking(untyped, file(bytes(range(256))))
    store.save("all", history)
    with Store(path) as again:
        assert [m.to_dict() for m in again.load("all")] == [m.to_dict() for m in history]
        assert again.names() == ["all"] and "all" in again and "other" not in again


def test_the_source_may_vanish(store, tmp_path):
    (source := tmp_path / "a.pdf").write_bytes(PDF)
    history = asking(FileContent.from_file_path(source))
    source.write_bytes(b"changed")
    store.save("a", history)
    source.unlink()
    assert store.load("a")[0].file.data == PDF


def test_a_file_is_kept_once(store, path):
    history = []
    for turn in range(50):
        history += asking(file(MEGABYTE, f"copy{turn}"))
        store.save("long", history)
    store.save("other", history)
    assert bytes_on_disk(path) < 1_300_000
    assert store.load("long") == history


def test_deleting_frees_only_what_no_other_holds(store, path):
    own, shared = file(MEGABYTE), file(MEGABYTE[::-1])
    store.save("a", asking(own, shared))
    store.save("b", asking(shared))
    store.delete("a")
    assert store.load("b") == asking(shared) and bytes_on_disk(path) < 1_300_000
    assert MEGABYTE[5000:5100] not in path.read_bytes()
    store.save("b", [ChatMessage.from_user("No files")])
    assert bytes_on_disk(path) < 300_000
    store.save("a", asking(own))
    assert store.load("a") == asking(own)
    for call in (store.load, store.delete):
        with pytest.raises(UnknownConversationError, match="nope"):
            call("nope")


@pytest.mark.parametrize("value", [(1, 2), {1: 2}, datetime.date(2027, 1, 1), b"x", float("nan")])
def test_what_would_not_come_back_equal_is_refused(store, value):
    store.save("a", every_part())
    with pytest.raises(InvalidInputError, match="JSON"):
        store.save("a", [ChatMessage.from_user("Hi", meta={"value": value})])
    assert store.load("a") == every_part()


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_only_the_owner_can_read_it(store, path):
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("spot", "named"), [(MEGABYTE[9000:9020], "big.bin"), (b"What is", "chat")]
)
def test_damage_is_named_and_a_new_save_mends_it(path, spot, named):
    history = asking(file(MEGABYTE, "big.bin"))
    with Store(path) as store:
        store.save("chat", history)
    path.write_bytes(path.read_bytes().replace(spot, spot[::-1]))
    with Store(path) as store, pytest.raises(StoreError, match=f"{named}.*damaged"):
        store.load("chat")
    with Store(path) as store:
        store.save("chat", history)
        assert store.load("chat") == history


@pytest.mark.parametrize("kind", ["newer", "foreign", "document", "one byte"])
def test_other_files_are_refused_untouched(path, kind):
    Store(path).close()
    if kind in ("document", "one byte"):
        path.write_bytes(PDF if kind == "document" else b"x")
    else:
        change = "user_version = 2" if kind == "newer" else "application_id = 0"
        with closing(sqlite3.connect(path)) as db:
            db.execute(f"PRAGMA {change}")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="newer" if kind == "newer" else "not a filecontent store"):
        Store(path)
    assert path.read_bytes() == before and os.listdir(path.parent) == [path.name]


def test_a_store_of_format_1_opens(path):
    """Built as docs/conversations.md describes it, without the code under test."""
    import hashlib
    import json

    from xxhash import xxh3_128_hexdigest as checksum

    digest = hashlib.sha256(PDF).hexdigest()
    fields = {"mime_type": "application/pdf", "filename": "a.pdf", "extra": {}, "validation": True}
    content = [{"file": {"sha256": digest, **fields}}, {"text": "What is in it?"}]
    text = json.dumps([{"role": "user", "meta": {}, "name": None, "content": content}]).encode()
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("""
            PRAGMA application_id = 0x46436E74; PRAGMA user_version = 1;
            CREATE TABLE files (sha256 UNIQUE, checksum, data);
            CREATE TABLE conversations (name UNIQUE, checksum, messages);
            CREATE TABLE holdings (name, sha256);
            CREATE TABLE uploads (owner, file_id, sha256, expires_at);
        """)
        db.execute("INSERT INTO files VALUES (?, ?, ?)", (digest, checksum(PDF), PDF))
        db.execute("INSERT INTO conversations VALUES ('old', ?, ?)", (checksum(text), text))
        db.execute("INSERT INTO holdings VALUES ('old', ?)", (digest,))
    with Store(path) as store:
        assert store.load("old") == asking(file(PDF, "a.pdf"))


def test_killing_a_writer_loses_no_finished_save(path):
    moments = random.Random(5)
    kept = {}
    for attempt in range(8):
        with writer(path, f"run{attempt}", 1000) as process:
            process.stdout.readline()
            time.sleep(moments.uniform(0, 0.04))
            process.kill()
            kept[f"run{attempt}"] = 1 + len(process.stdout.read().split())
        with Store(path) as store:
            for name, turns in kept.items():
                loaded = [message.file.data for message in store.load(name)]
                assert len(loaded) >= turns and loaded == written(name, len(loaded))


def test_a_full_disk_loses_nothing(store, path):
    resource = pytest.importorskip("resource")
    store.save("a", every_part())
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 200_000, usual[1]))
    try:
        with pytest.raises(StoreError, match="disk"):
            store.save("a", asking(file(MEGABYTE)))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert store.load("a") == every_part()
    store.save("b", asking(file(MEGABYTE)))
    assert store.load("b")[0].file.data == MEGABYTE


def test_processes_and_threads_write_at_once(path):
    processes = [writer(path, f"process{n}", 6) for n in range(3)]
    with Store(path) as store, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.append("shared", [ChatMessage.from_user(f"{n}")]), range(20)))
        for n, process in enumerate(processes):
            process.communicate()
            assert [m.file.data for m in store.load(f"process{n}")] == written(f"process{n}", 6)
        assert len(store.load("shared")) == 20 + 3 * 6


def test_another_programs_pending_log_is_left_alone(path):
    path.parent.mkdir()
    program = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); "
        "db.executescript('PRAGMA journal_mode = WAL; CREATE TABLE theirs (a)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", program, path], check=True)
    theirs = [path, path.with_name("chats.db-wal")]
    before = [entry.read_bytes() for entry in theirs]
    with pytest.raises(StoreError, match="not a filecontent store"):
        Store(path)
    assert [entry.read_bytes() for entry in theirs] == before


def test_a_damaged_schema_is_a_store_error(path):
    Store(path).close()
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE files", b"CREATE T\xffBLE files"))
    with pytest.raises(StoreError):
        Store(path).names()
