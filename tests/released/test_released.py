"""What released versions wrote still opens. Each folder here was written by that version."""

import json
import shutil
from pathlib import Path

import pytest

from filecontent import ChatMessage, Client, Store, to_text
from filecontent.batch import Tally, run_batch


@pytest.fixture(autouse=True)
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "0.1.0", tmp_path / "written"))


@pytest.fixture
def batch(server):
    with Client("anthropic/claude-haiku-4-5", base_url=server.url, api_key="k") as client:
        yield lambda output: run_batch(client, ["invoices"], "Which?", output)


def answers(path):
    return sorted(json.loads(line)["answer"] for line in path.read_text().splitlines())


def test_dicts_and_a_store_open_whole():
    dicts = json.loads(Path("messages.json").read_text())
    messages = [ChatMessage.from_dict(one) for one in dicts]
    assert [message.to_dict() for message in messages] == dicts
    with Store("chats.db") as store:
        assert store.load("vault") == messages
        assert "7391" in to_text(store.load("vault")[1].files[0])


def test_a_batch_resumes_without_asking_again(batch, server):
    for _ in range(2):
        assert batch("results.jsonl") == Tally(total=2, answered=2, resumed=2)
        assert answers(Path("results.jsonl")) == ["Number-1", "Number-2"]
    assert not server.chats


def test_its_answers_outlive_a_run_over_namesakes(batch, server, tmp_path, monkeypatch):
    output = Path("results.jsonl").absolute()
    (tmp_path / "invoices").mkdir()
    (tmp_path / "invoices" / "1.txt").write_text("Another.")
    monkeypatch.chdir(tmp_path)
    batch(output)
    monkeypatch.chdir(output.parent)
    assert batch(output).resumed == 2 and len(server.chats) == 1
    assert answers(output) == ["Hello there", "Number-1", "Number-2"]
