"""Odd replies, and a machine that runs short, cost neither the run nor an answer."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial

import pydantic
import pytest
from servers import Reply, provider_reply

from filecontent import FileContent, workers
from filecontent.batch import Tally, run_batch
from filecontent.batch.job import Job
from filecontent.errors import AuthenticationError

posix = pytest.mark.skipif(os.name != "posix", reason="POSIX signals and limits")
OPTIONAL = {"type": "object", "properties": {"total": {"type": "number"}}}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name in "ab":
        (tmp_path / "in" / f"{name}.txt").write_text(f"Invoice {name}.")


@pytest.fixture
def batch(server, connect, tmp_path):
    def run(*answers, **options):
        server.queue += [lambda request, it=it: provider_reply(request, it) for it in answers]
        tally = run_batch(connect("anthropic"), ["in"], "?", "out", concurrency=1, **options)
        text = (tmp_path / "out").read_text(encoding="utf-8")
        return tally, [json.loads(line, parse_constant=pytest.fail) for line in text.splitlines()]

    return run


def command(server):
    arguments = ["batch", "in", "--prompt", "?", "-o", "out.jsonl", "-j", "1", "-m", "anthropic/m"]
    return [sys.executable, "-m", "filecontent", *arguments, "--base-url", server.url]


@posix
@pytest.mark.parametrize("status", [429, 503])
def test_sigterm_ends_a_retry_after_and_nothing_more_is_sent(server, status):
    def busy(_):
        process.send_signal(signal.SIGTERM)
        return Reply({"error": "Later"}, status, {"retry-after": 100})

    server.answer = busy
    with subprocess.Popen(command(server)) as process:
        try:
            assert process.wait(20) == 130 and len(server.chats) == 1
        finally:
            process.kill()


@posix
def test_a_terminal_that_closes_costs_no_answer(server, tmp_path):
    ours, theirs = os.openpty()

    def hanging_up(request):
        os.close(ours)
        for _ in range(2):  # from the terminal, and from its shell
            process.send_signal(signal.SIGHUP)
            time.sleep(0.3)
        return provider_reply(request, "Paid")

    server.answer = hanging_up
    as_in_a_shell = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(command(server), stderr=theirs, preexec_fn=as_in_a_shell) as process:
        os.close(theirs)
    assert json.loads((tmp_path / "out.jsonl").read_text())["answer"] == "Paid"
    assert len(server.chats) == 1


@posix
def test_under_nohup_a_batch_goes_on(server):
    def hanging_up(request):
        process.send_signal(signal.SIGHUP)
        return provider_reply(request, "Paid")

    server.answer = hanging_up
    nohup = partial(signal.signal, signal.SIGHUP, signal.SIG_IGN)
    process = subprocess.Popen(command(server), preexec_fn=nohup)
    assert process.wait() == 0 and len(server.chats) == 2


def test_half_an_emoji_costs_only_that_character(batch, server):
    _, lines = batch("Paid \ud83d", "\\ud83d \U0001f600")
    assert [line["answer"] for line in lines] == ["Paid \ufffd", "\\ud83d \U0001f600"]
    assert batch()[0].resumed == len(server.chats) == 2


def test_half_an_emoji_within_a_json_answer(batch):
    class Note(pydantic.BaseModel):
        text: str

    _, lines = batch('{"text": "\\udE00"}', '{"text": "\\ud83d\\ude00"}', schema=Note)
    assert [line["answer"]["text"] for line in lines] == ["\ufffd", "\U0001f600"]


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ('{"total": 1e999}', "out of range"),
        ('{"total": null, "more": [-1e999]}', "out of range"),
        ('{"more": ' + "[" * 500 + "]" * 500 + "}", "nested"),
        ("[" * 100_000 + "]" * 100_000, "nested"),
    ],
    ids=["huge", "huge and restored", "deep", "deeper"],
)
def test_json_that_cannot_be_written_is_one_files_error(batch, server, answer, why):
    _, (bad, good) = batch(answer, '{"total": 1}', schema=OPTIONAL)
    assert why in bad["error"] and bad["reply"] == answer and good["answer"] == {"total": 1}
    assert batch(schema=OPTIONAL)[0].resumed == len(server.chats) == 2


@posix
def test_a_full_disk_is_named_and_leaves_whole_lines(server, tmp_path):
    import resource

    server.answer = lambda request: provider_reply(request, "x" * 3000)
    ended = subprocess.run(
        command(server),
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert ended.returncode == 1 and "out.jsonl" in ended.stderr
    assert json.loads((tmp_path / "out.jsonl").read_text())["answer"] == "x" * 3000


def test_a_file_that_exhausts_memory_stops_no_other(batch, monkeypatch):
    read = FileContent.from_file_path

    def short_of_memory(path, **options):
        if path.endswith("a.txt"):
            raise MemoryError
        return read(path, **options)

    monkeypatch.setattr(FileContent, "from_file_path", short_of_memory)
    assert "not enough memory" in batch()[1][0]["error"]
    assert batch()[0] == Tally(total=2, answered=1, failed=1, resumed=1)


class Model(pydantic.BaseModel):
    total: Decimal
    due: date
    currency: str = "eur"

    @pydantic.model_validator(mode="after")
    def checked(self):
        assert self.total > 0, "nothing is due"
        self.currency = self.currency.upper()
        return self


@dataclass
class Record:
    total: Decimal
    due: date
    currency: str = "eur"

    __post_init__ = Model.checked


@pytest.mark.parametrize("kind", [Model, Record])
def test_a_types_validators_judge_and_shape_the_answer(batch, kind):
    answers = (json.dumps({"total": total, "due": "2026-03-01"}) for total in (12.5, -1))
    _, (good, bad) = batch(*answers, schema=kind)
    assert good["answer"] == {"total": 12.5, "due": "2026-03-01", "currency": "EUR"}
    assert "nothing is due" in bad["error"] and "usage" in bad


def test_a_stop_ends_conversions_and_still_writes_the_table(server, connect, tmp_path, monkeypatch):
    load, mark, ended = Job.load, tmp_path / "started", tmp_path / "ended"

    def slow(job, source):
        if source.location.endswith("b.txt"):
            names = {"mark": mark, "ended": ended, "sleep": time.sleep}
            workers.run(partial(eval, "mark.touch(), sleep(20), ended.touch()", names))
        return load(job, source)

    def interrupt(tally):
        while tally.answered and not mark.exists():
            time.sleep(0.02)
        if tally.answered:
            raise KeyboardInterrupt

    monkeypatch.setattr(Job, "load", slow)
    server.answer = lambda request: provider_reply(request, "Paid")
    with pytest.raises(KeyboardInterrupt):
        run_batch(connect("anthropic"), ["in"], "?", "out", csv="t.csv", on_progress=interrupt)
    assert not ended.exists() and len(server.chats) == 1
    _, answered, unreached = (tmp_path / "t.csv").read_text("utf-8").splitlines()
    assert "Paid" in answered and "b.txt" in unreached and "stopped before" in unreached
    assert "b.txt" not in (tmp_path / "out").read_text()


def test_a_stop_before_any_result_writes_no_table(server, connect, tmp_path):
    server.answer = lambda _: Reply({"error": "Bad key"}, 401)
    with pytest.raises(AuthenticationError):
        run_batch(connect("anthropic"), ["in"], "?", "out", csv="t.csv")
    assert not (tmp_path / "t.csv").exists()
