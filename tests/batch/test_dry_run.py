import os
from pathlib import Path

import pytest
from servers import MODELS

from filecontent import Profile, prepare
from filecontent.batch import Tally, run_batch
from filecontent.cli import main
from filecontent.errors import InvalidInputError

MODEL = MODELS["anthropic"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    Path("a.txt").write_text("An invoice. " * 3000)
    Path("b.txt").write_text("A receipt.")
    Path("bad.pdf").write_bytes(b"%PDF-1.4 not really")


def test_it_counts_what_is_left_and_changes_nothing(connect, server):
    client = connect("anthropic")
    run_batch(client, ["b.txt", "missing"], "?", "out")
    Path("b.txt").rename("moved")
    Path("new").mkdir()
    Path("moved").rename("new/b.txt")
    Path("out").write_bytes(before := Path("out").read_bytes() + b'{"source": "cut')
    sources = ["a.txt", "new", "bad.pdf"]
    tally = run_batch(client, sources, "?", "out", csv="t.csv", dry_run=True, max_tokens=1000)
    assert tally == Tally(total=3, answered=2, failed=1, resumed=1)
    forecast, estimate = tally.forecast, prepare([Path("a.txt"), "?"], MODEL).estimate
    assert (forecast.files, forecast.tokens, forecast.cost) == (1, estimate.tokens, estimate.cost)
    assert forecast.cost_with_answers > forecast.cost > 0 and list(forecast.errors) == ["bad.pdf"]
    assert len(server.requests) == 1 and Path("out").read_bytes() == before
    assert not os.path.exists("t.csv")


def test_a_long_file_fails_unless_it_goes_in_parts():
    small = {"dry_run": True, "profile": Profile(context_tokens=4000), "max_tokens": 100}
    assert "a.txt" in run_batch(MODEL, ["a.txt"], "?", **small).forecast.errors
    forecast = run_batch(MODEL, ["a.txt"], "?", in_parts=True, **small).forecast
    assert (forecast.files, forecast.uncounted) == (1, 1) and forecast.tokens > 6000


def test_only_a_dry_run_does_without_a_client_or_an_output(connect):
    for client, output in ((MODEL, "out"), (connect("anthropic"), None)):
        with pytest.raises(InvalidInputError, match="dry run"):
            run_batch(client, ["a.txt"], "?", output)


@pytest.mark.parametrize("more", [[], ["-o", "out", "--context", "100000"]])
def test_the_command_needs_no_key(capsys, monkeypatch, more):
    monkeypatch.setattr("socket.socket.connect", pytest.fail)
    assert main(["batch", ".", "--prompt", "?", "-m", MODEL, "--dry-run", *more]) == 1
    printed = capsys.readouterr().out
    assert "2 to send, 1 would fail" in printed and "bad.pdf" in printed and "$0.0" in printed
    assert len(os.listdir()) == 3
