import asyncio
import gc
import threading

from filecontent.cancelling import in_thread, stop_if_cancelled


def this_thread():
    stop_if_cancelled()
    return threading.current_thread()


def test_a_loop_uses_a_thread_again_and_takes_it_along():
    async def twice():
        return [await in_thread(this_thread) for _ in range(2)]

    first, second = asyncio.run(twice())
    assert first is second is not threading.current_thread()
    gc.collect()
    first.join(10)
    assert not first.is_alive()


def test_no_call_waits_behind_an_abandoned_one():
    begun, release = threading.Event(), threading.Event()

    def stuck():
        begun.set()
        release.wait()

    async def abandon_and_go_on():
        await in_thread(this_thread)
        task = asyncio.ensure_future(in_thread(stuck))
        await asyncio.to_thread(begun.wait)
        task.cancel()
        await asyncio.wait([task])
        try:
            return await asyncio.wait_for(in_thread(release.is_set), 10)
        finally:
            release.set()

    assert asyncio.run(abandon_and_go_on()) is False
