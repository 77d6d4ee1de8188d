"""What a batch sends again, and what it does not."""

import hashlib
import json
import time
from pathlib import Path

import pytest
from make_documents import docx
from make_media import image
from servers import Reply, provider_reply

from filecontent import Profile
from filecontent.batch import Tally, run_batch
from filecontent.batch.job import Job

SEEING = Profile.of("anthropic")
BLIND = SEEING.replace(types=())


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a.txt").write_text("Invoice a.")


@pytest.fixture
def batch(server, connect):
    def numbered(request):
        time.sleep(0.05)  # so that requests overlap
        return provider_reply(request, f"Answer {len(server.chats)}")

    def run(profile=SEEING, **options):
        client = connect("anthropic", profile=profile, max_retries=0)
        run.model = client.model
        return run_batch(client, ["in"], "?", "out", **{"ocr": False} | options)

    server.answer = numbered
    return run


def lines():
    parsed = map(json.loads, Path("out").read_text(encoding="utf-8").splitlines())
    return {Path(line["source"]).name: line for line in parsed}


def rewrite(change):
    changed = [json.dumps(change(line)) + "\n" for line in lines().values()]
    Path("out").write_text("".join(changed), encoding="utf-8")


def test_how_a_request_is_sent_is_no_part_of_the_job(batch, server):
    batch(timeout=5)
    assert batch(timeout=60, extra_headers={"x-trace": "2"}).resumed == batch().resumed == 1
    assert len(server.chats) == 1


def test_released_results_with_a_timeout_resume_and_then_take_another(batch, server):
    batch()
    asked = json.dumps([batch.model, "?", None, {"timeout": 5}])
    rewrite(lambda line: line | {"job": hashlib.sha256(asked.encode()).hexdigest()[:12]})
    assert batch(timeout=5).resumed == batch(timeout=60).resumed == len(server.chats) == 1


def test_files_past_the_whole_rate_limit_are_sent_once_and_stop_nothing(batch, server):
    for n in range(11):
        Path(f"in/{n}.txt").write_text(f"Long {n}.")
    said = "Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested 41000."
    server.queue += [Reply({"error": {"message": said}}, 429)] * 11
    assert batch(concurrency=1) == Tally(total=12, answered=1, failed=11)
    assert len(server.chats) == 12


def test_identical_files_are_paid_for_once_and_marked(batch, server):
    for name in ("b.txt", "c.TXT", "d.csv"):
        Path("in", name).write_text("Invoice a.")
    dry = batch(dry_run=True)
    assert (dry.forecast.files, dry.identical) == (2, 2)
    assert batch() == Tally(total=4, answered=4, identical=2) and len(server.chats) == 2
    Path("in/e.txt").write_text("Invoice a.")
    assert batch() == Tally(total=5, answered=5, resumed=4, identical=1)
    copies = [line for line in lines().values() if "same_as" in line]
    assert len(copies) == 3 and len(server.chats) == 2
    for copy in copies:
        first = lines()[Path(copy["same_as"]).name]
        assert copy["answer"] == first["answer"] and "same_as" not in first
    assert sum(line["usage"]["total_tokens"] for line in lines().values()) == 2 * 18


def test_a_copy_is_sent_if_the_first_got_no_answer(batch, server):
    Path("in/b.txt").write_text("Invoice a.")
    server.queue.append(Reply({"error": "Busy"}, 503))
    assert batch() == Tally(total=2, answered=1, failed=1)
    assert batch() == Tally(total=2, answered=2, resumed=1, identical=1)


@pytest.fixture
def illustrated():
    Path("in/report.docx").write_bytes(docx("Signed in Oslo.", image(300, 300, "PNG")))


@pytest.mark.parametrize("is_released", [False, True])
def test_answers_that_lost_pictures_are_asked_again_once_they_can_be_seen(
    batch, server, illustrated, is_released
):
    batch(BLIND)
    if is_released:
        rewrite(lambda line: {key: value for key, value in line.items() if key != "means"})
    assert lines()["report.docx"]["lost"] and batch(BLIND).resumed == 2
    assert batch(dry_run=True).forecast.files == 1
    assert batch().resumed == 1 and not lines()["report.docx"]["lost"]
    assert batch(BLIND).resumed == batch().resumed == 2 and len(server.chats) == 3


def test_a_second_try_that_fails_keeps_the_first_answer(batch, server, illustrated):
    batch(BLIND)
    first = lines()["report.docx"]["answer"]
    server.queue.append(Reply({"error": "Busy"}, 503))
    assert batch().failed == 1 and lines()["report.docx"]["withheld"] == first
    assert batch(BLIND).resumed == 2 and lines()["report.docx"]["answer"] == first


def test_means_that_do_not_help_cost_one_look_and_no_request(
    batch, server, illustrated, monkeypatch
):
    batch(BLIND)
    hearing = BLIND.replace(types={"audio/wav"})
    assert batch(hearing).resumed == 2
    monkeypatch.setattr(Job, "planned", pytest.fail)
    assert batch(hearing).resumed == len(server.chats) == 2
