import json
from pathlib import Path

import pytest

from filecontent.batch import run_batch
from filecontent.cli import main

pytestmark = pytest.mark.parametrize("store", ["S3"], indirect=True)


def lines():
    written = map(json.loads, Path("out.jsonl").read_text("utf-8").splitlines())
    return {line["source"]: line for line in written}


def test_the_commands_read_from_a_bucket(store, server, monkeypatch, capsys):
    monkeypatch.setenv("FILECONTENT_MODEL", "openai-chat/m")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    store.put("in/a b.txt", data=b"The total is 7.")
    assert main(["text", "s3://box/in/a b.txt"]) == 0
    assert "The total is 7." in capsys.readouterr().out
    assert main(["inspect", "s3://box/in/*.txt"]) == 0
    assert "in/a b.txt" in capsys.readouterr().out
    assert main(["ask", "s3://box/in", "What is the total?"]) == 0
    assert b"The total is 7." in server.chats[-1].body
    assert main(["ask", "s3://box/in/"]) != 0
    assert "must be the question" in capsys.readouterr().err


def test_no_key_leads_out_of_the_output_folder(store, tmp_path):
    keys = ["in/../../up.txt", "in//tmp/root.txt", "in/x\\..\\..\\back.txt"]
    for key in keys:
        store.put(key, data=key.encode())
    assert main(["text", "s3://box/in", f"s3://box/{keys[0]}", "-o", "a/b/out"]) == 0
    texts = list(tmp_path.rglob("*.md"))
    assert all(text.is_relative_to(tmp_path / "a/b/out") for text in texts)
    assert sorted(text.read_text().strip() for text in texts) == sorted(keys)


def test_the_output_folder_mirrors_the_bucket(store):
    store.put("in/a.txt", "in/x/a.txt")
    assert main(["text", "s3://box/in/**/*.txt", "-o", "out"]) == 0
    assert set(Path("out").rglob("*.md")) == {Path("out/a.txt.md"), Path("out/x/a.txt.md")}


def test_a_batch_names_each_object_and_no_secret(store, connect):
    store.put("in/a#1.txt", "in/a#2.txt", "in/b?page=2")
    sources = ["s3://box/in", "s3://box/c.txt?token=hunter2", "s3://id:hunter2@box/d.txt"]
    tally = run_batch(connect("openai"), sources, "What?", "out.jsonl")
    assert (tally.answered, tally.failed) == (3, 2)
    assert {f"s3://box/{key}" for key in store.objects} < lines().keys()
    assert "hunter2" not in Path("out.jsonl").read_text()


def test_a_resumed_batch_fetches_only_what_has_changed(store, connect, server):
    for name in "abc":
        store.put(f"in/{name}.txt", data=name.encode())
    client = connect("openai")
    run_batch(client, "s3://box/in/", "What?", "out.jsonl")
    store.requests.clear()
    assert run_batch(client, "s3://box/in/", "What?", "out.jsonl").resumed == 3
    assert [request.path for request in store.requests] == ["/box"]
    store.put("in/b.txt", data=b"other text")
    assert run_batch(client, "s3://box/in/", "What?", "out.jsonl").resumed == 2
    assert [request.path for request in store.downloads] == ["/box/in/b.txt"]
    assert len(server.chats) == 4


@pytest.mark.parametrize("given", ["in/**/*.txt", "in//", "in//a.txt"])
def test_a_key_with_two_slashes_or_long_names_gets_its_text(store, given):
    keys = ["in//a.txt", "in//x//b.txt", f"in//{'😀' * 90}/{'表' * 85}.txt"]
    for key in keys:
        store.put(key, data=key.encode())
    assert main(["text", f"s3://box/{given}", "-o", "out"]) == 0
    texts = {text.read_text("utf-8").strip() for text in Path("out").rglob("*.md")}
    assert texts == set(keys[:1] if given.endswith("a.txt") else keys)


@pytest.mark.parametrize("key", ["x//a.txt", "x///a.txt", "x/y//a.txt", "x//b.txt"])
def test_a_key_with_two_slashes_beside_others(store, key):
    store.put("x/b.txt", data=b"B")
    store.put(key, data=b"A")
    assert main(["text", "s3://box/x/", "-o", "out"]) == 0
    assert {text.read_text() for text in Path("out").rglob("*.md")} == {"A\n", "B\n"}


def test_a_secret_is_sent_only_if_it_is_named(store, server, connect, monkeypatch, capsys):
    monkeypatch.setenv("FILECONTENT_MODEL", "openai-chat/m")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    store.put("in/b.txt", data=b"Plain")
    store.put("in/a", "in/prod.env", "in/server.key", "in/z.txt", data=b"DB_PASSWORD=MadeUp")
    assert main(["ask", "s3://box/in", "What?"]) == 0
    notes = capsys.readouterr().err
    assert all(f'"in/{name}"' in notes for name in ("a", "prod.env", "server.key", "z.txt"))
    assert main(["text", "s3://box/in/*", "-o", "out"]) == 0
    assert list(Path("out").glob("*.md")) == [Path("out/b.txt.md")]
    run_batch(connect("openai"), "s3://box/in", "What?", "out.jsonl")
    assert len(server.chats) == 2 and not any(b"MadeUp" in chat.body for chat in server.chats)
    assert main(["ask", "s3://box/in", "s3://box/in/z.txt", "What?"]) == 0
    assert server.chats[-1].body.count(b"MadeUp") == 1
