"""On a real scheduler and two workers, jobs give what they give on this machine."""

import gc
import os
import signal
import socket
import subprocess
import sys
import time
from contextvars import copy_context
from functools import partial
from pathlib import Path
from threading import Thread

import psutil
import pytest
from clusters import Dask
from make_documents import docx, eml, xlsx, zipped
from make_media import pdf
from servers import provider_reply

from filecontent import FileContent, limits, to_text, unlock
from filecontent.batch import run_batch
from filecontent.cli import main
from filecontent.convert.speech_model import check_present
from filecontent.data.payload import Payload
from filecontent.errors import ClusterError, ConversionError, InvalidTypeError, LimitError
from filecontent.telemetry import progress
from filecontent.workers import hosting, on_cluster, run, run_each, slots

distributed = pytest.importorskip("distributed")

MB = 10**6


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with Dask(tmp_path_factory.mktemp("dask")) as running:
        for _ in range(2):
            running.add_worker("--memory-limit", "400MB")
        yield running


@pytest.fixture(scope="module")
def connection(dask):
    with distributed.Client(dask.address, set_as_default=False) as connected:
        yield connected


@pytest.fixture
def client(connection):
    connection.wait_for_workers(2, timeout=60)
    return connection


def evaluated(source, **names):
    return partial(eval, source, names)


def until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("It never happened.")


def tasks(client):
    return client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.tasks))


def pids(client):
    return set(client.run(os.getpid).values())


def long_pdf(pages):
    return pdf(*(f"Page number {n}" for n in range(pages)))


def test_the_command_writes_the_same_texts_and_errors(dask, client, tmp_path, monkeypatch, capsys):
    files = {
        "long.pdf": long_pdf(70),
        "cut.pdf": pdf("Cut")[:300],
        "locked.pdf": pdf("Private", password="SECRET"),
        "letter.docx": docx("Signed in Oslo."),
        "mail.eml": eml(attachments={"a.zip": zipped({"a.xlsx": xlsx([["Één", 1.5]])})}),
    }
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FILECONTENT_PASSWORD", "SECRET")
    Path("in").mkdir()
    for name, data in files.items():
        Path("in", name).write_bytes(data)

    def converted(folder, *options):
        status = main(["text", "in", "-o", folder, *options])
        notes = sorted(capsys.readouterr().err.replace(folder, "").splitlines())
        main(["text", "in/mail.eml", *options])
        texts = {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}
        return status, notes, texts, capsys.readouterr()

    here = converted("here")
    assert len(here[2]) == 4 and "Één" in here[3].out
    chunks = converted("chunks here", "--format", "chunks")
    assert len(chunks[2]) == 4
    monkeypatch.setattr("filecontent.workers.jobs.LocalCall", None)
    assert converted("there", "--cluster", dask.address) == here
    assert converted("chunks there", "--format", "chunks", "--cluster", dask.address) == chunks
    with pytest.raises(ValueError, match="No clients found"):
        distributed.default_client()


def test_errors_are_the_same_and_dask_logs_no_password(dask, client):
    def errors():
        (failed,) = run_each([evaluated("{}['SECRET']")])
        with pytest.raises(ConversionError) as crash:
            run_each([os.getpid, os.abort], names=["a", "b"])
        with pytest.raises(ValueError) as wrong:
            unlock(FileContent.from_bytes(pdf("Private", password="other")), "SECRET")
        return [(type(e), str(e), repr(e.__cause__)) for e in (failed, crash.value, wrong.value)]

    here = errors()
    with on_cluster(client):
        assert errors() == here
    assert "SECRET" not in dask.log.read_text()


@pytest.mark.parametrize(
    ("job", "limit", "value", "words"),
    [
        # It takes more than the nanny allows the Dask worker.
        ("[b'x' * 10**7 for _ in range(60)] and sleep(600)", "MAX_MEMORY_BYTES", 450 * MB, None),
        ("sleep(600)", "MAX_SECONDS", 0.2, None),
        ("b'x' * 101 * 10**6", "MAX_SECONDS", 120, "memory-limit"),
    ],
)
def test_a_job_past_a_limit_takes_no_worker_down(client, monkeypatch, job, limit, value, words):
    before = pids(client)
    with on_cluster(client):
        with monkeypatch.context() as patch, pytest.raises(LimitError, match=words or limit):
            patch.setattr(limits, limit, value)
            run(evaluated(job, sleep=time.sleep))
        assert run(os.getppid) in before == pids(client)


def test_a_file_too_large_for_the_workers_is_not_sent(client):
    with on_cluster(client), pytest.raises(LimitError, match=r"^it is larger.*memory-limit"):
        run(partial(id, Payload(bytes(101 * MB))))


def test_a_file_travels_once_and_leaves_nothing_behind(client):
    payload, seen = Payload(os.urandom(5 * MB)), []
    job = evaluated("file.sha256, file", file=payload)
    watching = progress.watcher.set(lambda *_: seen.append(tasks(client)))
    with on_cluster(client):
        assert slots() == 2
        outcomes = run_each([job] * 12, task="Hashing") + run_each([job], task="Again")
        progress.watcher.reset(watching)
        assert all(digest == payload.sha256 and file is payload for digest, file in outcomes)
        assert len({key for keys in seen for key in keys if "_file" in key}) == 1
        assert max(sum("_convert" in key for key in keys) for keys in seen) <= 8
        del payload, job, outcomes
        gc.collect()
        until(lambda: not tasks(client))


def test_killing_the_worker_that_holds_a_file_loses_nothing(client, tmp_path):
    payload, mark = Payload(os.urandom(5 * MB)), tmp_path / "pid"
    source = "mark.exists() or (mark.write_text(str(parent())), sleep(600)), file.sha256"
    job = evaluated(source, file=payload, mark=mark, parent=os.getppid, sleep=time.sleep)

    def kill():
        os.kill(int(until(lambda: mark.exists() and mark.read_text())), signal.SIGKILL)

    with on_cluster(client):
        Thread(target=kill).start()
        assert run(job) == (True, payload.sha256)
        assert run_each([job] * 4) == [(True, payload.sha256)] * 4


def test_a_batch_sends_the_same_though_a_worker_is_killed(client, server, connect, tmp_path):
    for n in range(8):
        (tmp_path / f"{n}.pdf").write_bytes(long_pdf(33 + n))
    victims = [min(pids(client))]

    def kill(tally):
        if victims and server.requests:
            os.kill(victims.pop(), signal.SIGKILL)

    def sent(output, **options):
        server.requests.clear()
        tally = run_batch(
            connect("ollama"), [tmp_path / "*.pdf"], "?", tmp_path / output, **options
        )
        return tally.failed, sorted(request.body for request in server.requests)

    server.answer = lambda request: provider_reply(request, "Read.")
    there = sent("there.jsonl", cluster=client, on_progress=kill)
    assert there == sent("here.jsonl") and len(there[1]) == 8 and not victims


def test_ctrl_c_stops_the_job_on_the_cluster(dask, client, tmp_path):
    program = """
import os, pathlib, sys, time, functools
from filecontent.workers import on_cluster, run
names = dict(mark=pathlib.Path(sys.argv[2]), pid=os.getpid, sleep=time.sleep)
with on_cluster(sys.argv[1]):
    run(functools.partial(eval, "mark.write_text(str(pid())), sleep(600)", names))
"""
    mark = tmp_path / "pid"
    command = [sys.executable, "-c", program, dask.address, mark]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as caller:
        pid = int(until(lambda: mark.exists() and mark.read_text()))
        caller.send_signal(signal.SIGINT)
        assert caller.communicate()[1].endswith(b"KeyboardInterrupt\n")
    until(lambda: not psutil.pid_exists(pid))


def test_leaving_cancels_the_jobs_of_other_threads_and_keeps_the_client(client, tmp_path):
    mark, ended = tmp_path / "pid", []
    source = "mark.write_text(str(pid())), sleep(600)"

    def work():
        with pytest.raises(BaseException) as raised:
            run(evaluated(source, mark=mark, pid=os.getpid, sleep=time.sleep))
        ended.append(raised.typename)

    with on_cluster(client):
        (thread := Thread(target=copy_context().run, args=(work,))).start()
        pid = int(until(lambda: mark.exists() and mark.read_text()))
    thread.join()
    until(lambda: not psutil.pid_exists(pid))
    assert ended == ["Cancelled"] and client.status == "running"


def test_none_means_this_machine(client):
    with on_cluster(client), on_cluster(None):
        assert run(os.getppid) == os.getpid()


def test_a_missing_speech_model_is_named(client, tmp_path):
    with on_cluster(client), pytest.raises(ClusterError, match="speech model"):
        run(partial(check_present, tmp_path))


@pytest.mark.parametrize(
    ("change", "words"),
    [({"version": "9.9"}, "this program has 9.9"), ({"parts": frozenset(["ink"])}, "lacks ink")],
)
def test_workers_must_have_what_the_caller_has(client, monkeypatch, change, words):
    ours = hosting.installation()._replace(**change)
    with on_cluster(client):
        monkeypatch.setattr(hosting, "installation", partial(hosting.Installation, *ours))
        with pytest.raises(ClusterError, match=words):  # as for a worker that joins later
            to_text(FileContent.from_bytes(docx("Hello")))


def test_a_cluster_that_cannot_convert_is_refused(tmp_path, monkeypatch):
    def refusal(cluster):
        with pytest.raises(ClusterError) as raised, on_cluster(cluster):
            pass
        return str(raised.value)

    pretence = tmp_path / "filecontent.py"
    with Dask(tmp_path) as dask, distributed.Client(dask.address, set_as_default=False) as client:
        with monkeypatch.context() as patch, socket.socket() as closed:
            patch.setattr("filecontent.workers.cluster.CONNECT_SECONDS", 0.3)
            closed.bind(("127.0.0.1", 0))
            for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "", "127.0.0.1:x"):
                assert "No Dask scheduler answers" in refusal(address)
            assert "has no workers" in refusal(client)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        pretence.write_text("raise ModuleNotFoundError")
        dask.add_worker("--no-nanny")
        client.wait_for_workers(1, timeout=60)
        assert "does not have filecontent" in refusal(client)
        pretence.write_text("__version__ = '0.0.1'")
        assert "has filecontent 0.0.1" in refusal(client)
    with pytest.raises(InvalidTypeError), on_cluster(8786):
        pass


def test_a_scheduler_that_dies_gives_the_command_one_line(tmp_path):
    for n in range(500):
        (tmp_path / f"{n}.rtf").write_text(rf"{{\rtf1 Invoice {n}.}}")
    with Dask(tmp_path) as dask:
        dask.add_worker("--no-nanny")
        arguments = ["text", tmp_path / "*.rtf", "-o", tmp_path / "out", "--cluster", dask.address]
        command = [sys.executable, "-m", "filecontent", *arguments]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as caller:
            until(lambda: any(tmp_path.glob("out/*.md")))
            dask.scheduler.kill()
            said = caller.communicate()[1]
    assert said == f"error: The Dask cluster at {dask.address} has gone away.\n"
