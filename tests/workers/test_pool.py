import time
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest

from filecontent.workers import pool

MB = 10**6


class Idler:
    is_usable = True


@pytest.fixture
def line_up(monkeypatch):
    """Jobs of these sizes come to a full pool. Gives the places of those served, in order."""
    monkeypatch.setattr(pool, "_new_worker", Idler)
    workers, served = pool.Pool(), SimpleQueue()
    held = [workers.borrow() for _ in range(pool._MOST)]
    workers._is_turn_of_oldest = False

    def job(at, size):
        worker = workers.borrow(size)
        served.put(at)
        workers.take_back(worker)

    def run(*sizes):
        with ThreadPoolExecutor(len(sizes)) as threads:
            for at, size in enumerate(sizes):
                threads.submit(job, at, size)
                while len(workers._queue) + served.qsize() <= at:
                    time.sleep(0.001)
            served.put("a worker comes free")
            workers.take_back(held.pop())
        return [served.get() for _ in range(served.qsize())]

    return run


def test_the_smallest_and_the_oldest_take_turns(line_up):
    assert line_up(9 * MB, 8 * MB, MB, 2 * MB, 7 * MB) == ["a worker comes free", 2, 0, 3, 1, 4]


def test_among_equals_the_newest_and_the_oldest_take_turns(line_up):
    assert line_up(*[None] * 5) == ["a worker comes free", 4, 0, 3, 1, 2]


def test_a_small_job_need_not_wait_for_any_large_one(line_up):
    assert line_up(MB, MB, 1000)[:2] == [2, "a worker comes free"]


def test_the_extra_worker_takes_no_turn_from_a_large_job(monkeypatch):
    monkeypatch.setattr(pool, "_new_worker", Idler)
    workers = pool.Pool()
    first, *_, extra = [workers.borrow(1000) for _ in range(pool._MOST + 1)]
    workers.take_back(first)
    with ThreadPoolExecutor(1) as thread:
        try:
            assert thread.submit(workers.borrow, MB).result(timeout=10) is first
        finally:
            workers.take_back(extra)
