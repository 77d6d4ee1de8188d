import json
import os
import re
import signal
import subprocess
import sys
import threading
import time

import pytest
from make_media import pdf
from servers import Reply, provider_reply, whole_reply

from filecontent.batch import Tally, run_batch
from filecontent.errors import AuthenticationError, InvalidInputError, ProviderError

SCHEMA = {
    "type": "object",
    "properties": {"total_due": {"type": "number"}},
    "required": ["total_due"],
}


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "files"
    for n in range(20):
        (root / f"part{n % 2}").mkdir(parents=True, exist_ok=True)
        (root / f"part{n % 2}" / f"{n}.txt").write_text(f"Number-{n}.")
    (root / ".hidden").write_text("Not for the model.")
    return root


@pytest.fixture
def output(folder):
    return folder / "results.jsonl"


@pytest.fixture
def batch(server, connect, folder, output):
    server.answer = echo

    def run(sources=(folder,), prompt="Which?", **options):
        return run_batch(connect("anthropic", max_retries=0), sources, prompt, output, **options)

    return run


def echo(request):
    return provider_reply(request, re.search(r"Number-\d+", request.body.decode())[0])


def results(output):
    lines = [json.loads(line) for line in output.read_text().splitlines()]
    by_name = {os.path.basename(line["source"]): line for line in lines}
    assert len(by_name) == len(lines)
    return by_name


def test_each_file_gets_one_line_and_a_bad_one_stops_nothing(batch, folder, output):
    (folder / "bad.pdf").write_bytes(b"%PDF-1.4 not really")
    tally = batch([folder, folder / "part0" / "*.txt", folder / "missing.txt"])
    assert tally == Tally(total=22, answered=20, failed=2)
    lines = results(output)
    assert all(lines[f"{n}.txt"]["answer"] == f"Number-{n}" for n in range(20))
    assert lines["3.txt"]["usage"]["total_tokens"] == 18
    assert (
        "bad.pdf" in lines["bad.pdf"]["error"] and "No such file" in lines["missing.txt"]["error"]
    )


def test_a_second_run_asks_only_about_what_failed_or_changed(batch, server, folder, output):
    server.queue.append(Reply({"error": "Busy"}, 503))
    assert batch(concurrency=1).failed == 1
    (folder / "part1" / "1.txt").write_text("Number-100.")
    with output.open("a") as file:
        file.write('{"source": "cut o')
    assert batch() == Tally(total=20, answered=20, resumed=18)
    assert len(server.chats) == 22 and results(output)["1.txt"]["answer"] == "Number-100"


def test_another_jobs_output_is_left_alone(batch, output):
    batch()
    for content in (output.read_bytes(), b"My notes", b'{"source": "web", "job": "nurse"}\n'):
        output.write_bytes(content)
        with pytest.raises(InvalidInputError, match="choose another output"):
            batch(prompt="Something else?")
        assert output.read_bytes() == content


def test_a_bad_key_stops_at_once(batch, server, output):
    server.answer = Reply({"error": "Bad key"}, 401)
    with pytest.raises(AuthenticationError):
        batch(concurrency=3)
    assert len(server.chats) <= 3 and not results(output)


def test_concurrency_is_bounded_and_a_rate_limit_is_waited_out(batch, server):
    lock, active, most = threading.Lock(), [], []

    def slowly(request):
        with lock:
            active.append(request)
            most.append(len(active))
        time.sleep(0.02)
        active.pop()
        return echo(request)

    server.answer = slowly
    server.queue.append(Reply({"error": "Slow down"}, 429, {"retry-after-ms": 300}))
    started = time.monotonic()
    assert batch(concurrency=3).answered == 20
    assert 1 < max(most) <= 3 and time.monotonic() - started >= 0.3


def test_requests_are_spaced(batch):
    started = time.monotonic()
    batch(requests_per_minute=3000)
    assert time.monotonic() - started >= 19 * 0.02


def test_answers_are_validated_and_a_wrong_one_is_not_paid_for_twice(batch, server, folder, output):
    answers = ['{"total_due": 3}', '{"total_due": "many"}', "Three"]
    server.queue += [lambda request, text=text: provider_reply(request, text) for text in answers]
    sources = [folder / "part0" / f"{n}.txt" for n in (0, 2, 4)]
    for _ in range(2):
        assert batch(sources, schema=SCHEMA, concurrency=1).failed == 2
    good, wrong, prose = results(output).values()
    assert good["answer"] == {"total_due": 3} and "$.total_due" in wrong["error"]
    assert (prose["reply"], len(server.chats)) == ("Three", 3)
    with pytest.raises(InvalidInputError, match="JSON Schema"):
        batch(schema={"type": "nonsense"})


def test_a_signed_url_is_not_written_down(batch, server, output):
    server.routes["/a.txt"] = Reply(b"Number-7")
    assert (
        batch([f"{server.url}/a.txt?sig=SECRET{n}" for n in (1, 2)], allow_private=True).answered
        == 2
    )
    assert "SECRET" not in output.read_text()


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_after_an_interruption_nothing_is_paid_for_twice(server, folder, output, sent):
    sent = getattr(signal, sent)

    def interrupting(request):
        if server.chats[5:6] == [request]:
            process.send_signal(sent)
        time.sleep(0.1)
        return echo(request)

    server.answer = interrupting
    command = [sys.executable, "-m", "filecontent", "batch", folder, "--prompt", "?", "-o", output]
    command += ["-m", "anthropic/m", "--base-url", server.url]
    process = subprocess.Popen(command, preexec_fn=lambda: signal.signal(sent, signal.SIG_DFL))
    assert process.wait() == 130 and 6 <= len(results(output)) < 20
    subprocess.run(command, check=True)
    assert len(results(output)) == len(server.chats) == 20


def test_a_batch_resumes_from_another_folder_and_with_new_signatures(
    batch, server, folder, output, monkeypatch
):
    server.routes["/a.txt"] = Reply(b"Number-7")
    for n, (start, source) in enumerate([(folder.parent, "files"), (folder, ".")]):
        monkeypatch.chdir(start)
        tally = batch([source, f"{server.url}/a.txt?sig={n}"], allow_private=True)
    assert tally.resumed == len(server.chats) == 21 and len(results(output)) == 22


def test_a_higher_token_limit_asks_again_only_where_the_answer_was_cut(batch, server, output):
    server.queue.append(lambda request: provider_reply(request, "Num", truncated=True))
    assert [batch(max_tokens=limit).failed for limit in (5, 5, 50)] == [1, 1, 0]
    assert (len(server.chats), len(results(output))) == (21, 20)


def test_two_runs_cannot_share_an_output_but_it_can_be_read(batch, output):
    def again(tally):
        if tally.answered:
            assert len(results(output)) == 1
            batch()

    with pytest.raises(InvalidInputError, match="Another batch"):
        batch(on_progress=again, concurrency=1)
    assert batch().resumed == 1


def test_an_error_that_every_file_meets_stops_the_batch(batch, server):
    server.answer = Reply({"error": "Invalid model"}, 400)
    with pytest.raises(ProviderError, match="Invalid model"):
        batch(concurrency=1)
    assert len(server.chats) == 10
    server.queue += [server.answer] * 10
    server.answer = echo
    assert batch(concurrency=1) == Tally(total=20, answered=10, failed=10)


def test_a_revoked_key_stops_a_resumed_batch(batch, server, folder):
    batch([folder / "part0"])
    server.answer = Reply({"error": "Forbidden"}, 403)
    with pytest.raises(AuthenticationError):
        batch(concurrency=1)
    assert len(server.chats) == 11


def test_an_output_of_errors_alone_is_taken_over_and_a_whole_last_line_kept(batch, server, output):
    batch(["missing.txt"], prompt="Something else?")
    batch()
    output.write_bytes(output.read_bytes().rstrip())
    assert batch().resumed == len(server.chats) == len(results(output)) == 20


def test_locked_pdfs_take_the_password(batch, server, tmp_path):
    (locked := tmp_path / "locked.pdf").write_bytes(pdf("Number-5", password="pw"))
    assert batch([locked], password="wrong").failed == 1
    server.answer = Reply(whole_reply("anthropic", "Yes"))
    assert batch([locked], password="pw").answered == 1


def test_a_ban_on_one_file_stops_nothing(batch, server):
    server.queue += [echo, Reply({"error": "Blocked by policy"}, 403)]
    assert batch(concurrency=1) == Tally(total=20, answered=19, failed=1)


def test_bad_urls_get_an_error_line_without_their_secrets(batch, output):
    urls = ["ftp://me:SECRET@127.0.0.1/a.pdf?sig=SECRET", "http://[127.0.0.1/b.pdf?sig=SECRET"]
    urls.append("ftp://me:SECRET 2@127.0.0.1/my file.pdf?sig=SECRET")
    assert batch(urls).failed == 3 and "SECRET" not in output.read_text()


def test_a_dangling_reference_and_nan_are_caught(batch, server, folder):
    with pytest.raises(InvalidInputError, match="nope"):
        batch(schema={"$ref": "#/$defs/nope"})
    server.answer = lambda request: provider_reply(request, '{"total_due": NaN}')
    schema = {"$ref": "#/$defs/bill", "$defs": {"bill": SCHEMA}}
    assert batch([folder / "part0" / "0.txt"], schema=schema).failed == 1


def test_namesakes_in_two_folders_keep_their_own_answers(batch, server, output, monkeypatch):
    starts = [output.parent / year for year in ("2025", "2026")]
    for start in starts:
        (start / "inv").mkdir(parents=True)
        (start / "inv" / "a.txt").write_text(f"Number-{start.name}.")
    for start in starts * 2:
        monkeypatch.chdir(start)
        batch(["inv"])
    lines = [json.loads(line) for line in output.read_text().splitlines()]
    assert [(line["path"], line["answer"]) for line in lines] == [
        (str(start / "inv" / "a.txt"), f"Number-{start.name}") for start in starts
    ]
    assert len(server.chats) == 2
