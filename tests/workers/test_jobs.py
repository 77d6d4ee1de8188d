"""Whatever a job does, the caller gets an answer and the next job runs."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from operator import getitem, mul

import psutil
import pytest

from filecontent import limits
from filecontent.cancelling import Cancelled, Threads, in_thread
from filecontent.data.payload import Payload
from filecontent.errors import ConversionError, InvalidInputError, LimitError
from filecontent.workers import run, run_each, slots
from filecontent.workers.cores import usable_cores
from filecontent.workers.pool import CORES, POOL

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
forever = partial(time.sleep, 600)


def evaluated(source, **names):
    return partial(eval, source, names)


def has_ended(pid):
    try:
        return not psutil.wait_procs([process := psutil.Process(pid)], 5)[1] or (
            process.status() == psutil.STATUS_ZOMBIE
        )
    except psutil.NoSuchProcess:
        return True


def test_a_worker_is_another_process_and_stays_warm():
    assert run(os.getpid) == run(os.getpid) != os.getpid()


@pytest.mark.parametrize(
    ("job", "limit", "error", "words"),
    [
        (os.abort, {}, ConversionError, "crashed"),
        (partial(sys.exit, 3), {}, ConversionError, "exit status 3"),
        (forever, {"MAX_SECONDS": 0.2}, LimitError, "MAX_SECONDS"),
        (
            evaluated("[b'x' * 10**7 for _ in range(100)] and sleep(600)", sleep=time.sleep),
            {"MAX_MEMORY_BYTES": 10**8},
            LimitError,
            "MAX_MEMORY_BYTES",
        ),
        (partial(mul, b"x", 2**60), {}, LimitError, "memory"),
        (evaluated("(f := lambda: f())()"), {}, LimitError, "nested"),
    ],
)
def test_the_next_job_runs_after(job, limit, error, words, monkeypatch):
    with monkeypatch.context() as patch:
        for name, value in limit.items():
            patch.setattr(limits, name, value)
        with pytest.raises(error, match=words):
            run(job)
    assert run(partial(mul, 6, 7)) == 42


def test_a_missing_library_is_the_cause():
    with pytest.raises(ConversionError, match="no_such_library") as raised:
        run(partial(import_module, "no_such_library"))
    assert isinstance(raised.value.__cause__, ModuleNotFoundError)


def test_a_cause_does_not_quote_the_file():
    with pytest.raises(ConversionError, match="KeyError") as raised:
        run(partial(getitem, {}, "confidential"))
    cause = raised.value.__cause__
    assert isinstance(cause, KeyError)
    assert "confidential" not in f"{raised.value} {cause!r} {cause.__notes__}"


def test_assigned_limits_reach_a_warm_worker(monkeypatch):
    pages = evaluated("load('filecontent.limits').MAX_PAGES", load=import_module)
    assert run(pages) == limits.MAX_PAGES
    monkeypatch.setattr(limits, "MAX_PAGES", 3)
    assert run(pages) == 3


def test_a_payload_stays_in_the_worker_and_is_not_copied_back():
    payload = Payload(b"bytes")
    assert run(partial(Payload.remember, payload, "key", os.getpid)) != os.getpid()
    assert run(partial(Payload.remember, payload, "key", os.abort)) == run(os.getpid)
    assert run(partial(Payload.checked, payload)) is payload


def test_outcomes_are_in_order_with_errors_among_them():
    first, second, third = run_each([partial(int, "1"), partial(int, "x"), partial(int, "3")])
    assert (first, type(second), third) == (1, ConversionError, 3)


@pytest.mark.skipif(CORES < 2, reason="one core")
def test_slow_jobs_get_more_cores():
    job = evaluated("sleep(0.2) or getpid()", sleep=time.sleep, getpid=os.getpid)
    assert len(set(run_each([job] * 4))) > 1


def test_a_worker_that_was_killed_while_idle_is_replaced():
    psutil.Process(pid := run(os.getpid)).kill()
    assert has_ended(pid) and run(os.getpid) != pid


def test_cancelling_stops_the_worker():
    pid = run(os.getpid)

    async def cancelled():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(in_thread(partial(run, forever)), 0.2)

    asyncio.run(cancelled())
    assert has_ended(pid)


@on_posix
@pytest.mark.parametrize("kind", [KeyboardInterrupt, TimeoutError])
def test_the_applications_exception_passes_through_and_stops_the_worker(kind):
    def interrupt(*_):
        raise kind

    pid = run(os.getpid)
    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(kind):
            run(forever)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert has_ended(pid)


@on_posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_during_a_job_has_workers_and_locks_of_its_own():
    payload, started = Payload(b"bytes"), threading.Event()

    def slowly():
        started.set()
        return run(evaluated("sleep(0.5) or 'parent'", sleep=time.sleep))

    thread = threading.Thread(target=payload.remember, args=("key", slowly))
    thread.start()
    started.wait()
    if not (child := os.fork()):
        status = 1
        try:
            signal.alarm(20)
            status = payload.remember("key", partial(run, os.getppid)) != os.getpid()
        finally:
            os._exit(status)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
    assert payload.remember("key", str) == "parent"


@on_posix
def test_a_full_table_of_descriptors_is_not_the_files_fault():
    import resource

    POOL.stop_idle()
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    run(int)
    POOL.stop_idle()
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, before[1]))
    try:
        with pytest.raises(ConversionError) as raised:
            run(int)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)
    assert isinstance(raised.value.__cause__, OSError)


@on_posix
def test_a_script_needs_no_guard_and_its_busy_worker_leaves_with_it(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import functools, os, signal, time\n"
        "from filecontent.workers import run\n"
        "print(run(os.getpid), flush=True)\n"
        "run(functools.partial(print, 'noise'))\n"
        "signal.setitimer(signal.ITIMER_REAL, 0.2)\n"
        "run(functools.partial(time.sleep, 600))\n"
    )
    ended = subprocess.run([sys.executable, "-W", "error", script], capture_output=True)
    assert (ended.returncode, ended.stderr) == (-signal.SIGALRM, b"")
    assert has_ended(int(ended.stdout))


@on_posix
@pytest.mark.parametrize(
    "setting",
    [
        "os.closerange(0, 3)",
        "os.rmdir(os.getcwd())",
        "sys.path.append(None)",
        "limits.MAX_SECONDS = float('inf')",
    ],
)
def test_a_job_runs_in_an_unusual_application(setting, tmp_path):
    program = (
        "import functools, os, sys\n"
        "from filecontent import limits, workers\n"
        f"{setting}\n"
        "os._exit(workers.run(functools.partial(int, '42')))\n"
    )
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == 42


def test_a_busy_worker_leaves_with_its_killed_caller():
    program = (
        "import functools, os, time\n"
        "from filecontent.workers import run\n"
        "print(os.getpid(), run(os.getpid), flush=True)\n"
        "run(functools.partial(time.sleep, 600))\n"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as started:
        caller, worker = map(int, started.stdout.readline().split())
        time.sleep(0.3)
        psutil.Process(caller).kill()
    assert has_ended(worker)


def test_what_a_worker_started_is_stopped_with_it():
    command = [sys.executable, "-c", "import time; time.sleep(60)"]
    child = run(evaluated("start(command).pid", start=subprocess.Popen, command=command))
    POOL.stop_idle()
    assert has_ended(child)


def test_a_worker_imports_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit(7)", "utf-8")
    program = (
        "import functools, os, sys\n"
        "from filecontent import workers\n"
        "os.chdir(sys.argv[1])\n"
        "os._exit(workers.run(functools.partial(int, '42')))\n"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == 42


def test_a_worker_gets_settings_and_no_secrets(monkeypatch):
    needed = ["TESSDATA_PREFIX", "OMP_NUM_THREADS", "XDG_DATA_HOME"]
    secret = ["OPENAI_API_KEY", "HF_TOKEN", "HTTPS_PROXY", "FILECONTENT_PASSWORD", "DATABASE_URL"]
    for name in needed + secret:
        monkeypatch.setenv(name, "1")
    POOL.stop_idle()
    found = [name for name in needed + secret if run(partial(os.getenv, name))]
    POOL.stop_idle()
    assert found == needed


@on_posix
def test_a_worker_that_takes_no_order_is_stopped_in_time(monkeypatch):
    os.kill(pid := run(os.getpid), signal.SIGSTOP)
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.3)
    with pytest.raises(LimitError, match="MAX_SECONDS"):
        run(partial(len, bytes(20_000_000)))
    assert has_ended(pid)


def test_a_worker_that_stalls_in_its_reply_is_stopped_in_time(monkeypatch):
    half_a_reply = (
        "import gc, socket, time\n"
        "[one.send(b'\\x80') for one in gc.get_objects() if type(one) is socket.socket]\n"
        "time.sleep(600)"
    )
    run(int)
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.5)
    with pytest.raises(LimitError, match="MAX_SECONDS"):
        run(partial(exec, half_a_reply, {}))


def test_large_orders_and_replies_arrive_whole():
    data = os.urandom(9_000_001)
    assert run(partial(mul, data, 2)) == data * 2


@on_posix
def test_a_dead_worker_does_not_kill_a_caller_that_has_the_default_sigpipe():
    program = (
        "import functools, os, signal, threading\n"
        "from filecontent import errors, workers\n"
        "signal.signal(signal.SIGPIPE, signal.SIG_DFL)\n"
        "os.kill(pid := workers.run(os.getpid), signal.SIGSTOP)\n"
        "threading.Timer(0.3, os.kill, [pid, signal.SIGKILL]).start()\n"
        "try: workers.run(functools.partial(len, bytes(20_000_000)))\n"
        "except errors.ConversionError: os._exit(42)\n"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 42


def test_an_idle_worker_leaves_neither_a_zombie_nor_a_thread(monkeypatch):
    pid = run(os.getpid)
    sweeper, _ = POOL._sweeper
    monkeypatch.setattr("filecontent.workers.process.IDLE_SECONDS", 0)
    sweeper.join(10)
    assert not sweeper.is_alive()
    assert not psutil.pid_exists(pid) if os.name == "posix" else has_ended(pid)


def test_the_number_of_workers_can_be_set(monkeypatch):
    monkeypatch.setenv("FILECONTENT_MAX_WORKERS", "7")
    assert slots() == 7
    monkeypatch.setattr(limits, "MAX_WORKERS", 1)
    job = evaluated("sleep(0.1) or getpid()", sleep=time.sleep, getpid=os.getpid)
    with ThreadPoolExecutor(3) as threads:
        found = [*threads.map(run_each, [[job, job]] * 3)]
    assert len({pid for pids in found for pid in pids}) == 1


@pytest.mark.parametrize("text", ["0", "-1", "1.5", "many"])
def test_a_bad_number_of_workers_is_refused(text, monkeypatch):
    monkeypatch.setenv("FILECONTENT_MAX_WORKERS", text)
    with pytest.raises(InvalidInputError, match="FILECONTENT_MAX_WORKERS"):
        run(int)


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        (
            "5:cpuset:/\n4:cpu,cpuacct:/docker/1f",
            {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"},
            1,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_quota_counts(groups, files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n", "ascii")
    assert usable_cores(tmp_path) == cores


def test_cancelled_threads_stop_their_workers_and_begin_no_more():
    pid, begun, threads = run(os.getpid), [], Threads()
    calls = [partial(run, forever), partial(time.sleep, 0.3), partial(begun.append, 1)]
    outcomes = threads.outcomes(calls, lambda: 2)
    assert next(outcomes) == (1, None)
    threads.cancel()
    threads.wait()
    assert [(at, type(outcome)) for at, outcome in outcomes] == [(0, Cancelled)]
    assert has_ended(pid) and not begun
