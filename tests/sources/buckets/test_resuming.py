import json
from pathlib import Path

from filecontent.batch import Tally, run_batch


def test_a_resumed_batch_fetches_only_what_has_changed(store, connect, server):
    def batch(**options):
        store.requests.clear()
        sources = [f"{store.box}/in", f"{store.box}/named.txt"]
        tally = run_batch(connect("anthropic"), sources, "?", "out", **options)
        return tally.resumed, len(store.downloads)

    for key in ("in/a.txt", "in/b.txt", "named.txt"):
        store.put(key, data=key.encode())
    assert [batch(), batch(), batch(dry_run=True)] == [(0, 3), (3, 0), (3, 0)]
    store.put("in/b.txt", data=b"other text")
    assert [batch(), batch()] == [(2, 1), (3, 0)] and len(server.chats) == 4


def test_a_file_that_moves_to_a_bucket_keeps_its_answer_and_is_fetched_once(store, connect):
    Path("a.txt").write_bytes(b"some text")
    run_batch(connect("anthropic"), ["a.txt"], "?", "out")
    Path("a.txt").unlink()
    store.put("a.txt")
    for _ in range(2):
        tally = run_batch(connect("anthropic"), [store.box], "?", "out")
        assert tally == Tally(total=1, answered=1, resumed=1) and len(store.downloads) == 1
    assert json.loads(Path("out").read_text())["source"] == f"{store.box}/a.txt"
