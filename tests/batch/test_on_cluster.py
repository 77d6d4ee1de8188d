import time
from pathlib import Path

import pytest
from clusters import Dask
from servers import provider_reply

from filecontent.batch import Tally, run_batch
from filecontent.batch.job import Job
from filecontent.errors import ClusterError

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Dask(tmp_path_factory.mktemp("dask")) as dask:
        dask.add_worker("--no-nanny")
        with distributed.Client(dask.address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
            yield client


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in range(8):
        Path(f"{n}.rtf").write_text(rf"{{\rtf1 Invoice {n}.}}")


def test_files_are_converted_ahead_of_the_sending_but_not_far(
    cluster, connect, server, monkeypatch, caplog
):
    loaded, load, meanwhile = [], Job.load, []
    monkeypatch.setattr(Job, "load", lambda *given: loaded.append(given) or load(*given))

    def held(request):
        deadline = time.monotonic() + 30
        while caplog.text.count("goes to") < 4 and time.monotonic() < deadline:
            time.sleep(0.05)
        meanwhile.extend([caplog.text.count("goes to"), len(loaded), len(server.chats)])
        return provider_reply(request, "Done")

    caplog.set_level("INFO", "filecontent")  # a line for each file that is ready to send
    cluster.get_task_stream()  # the first call starts the record
    server.queue.append(held)
    tally = run_batch(connect("anthropic"), ["*.rtf"], "?", "far", concurrency=1, cluster=cluster)
    assert tally == Tally(total=8, answered=8) and meanwhile == [4, 4, 1]
    assert len(cluster.get_task_stream()) >= 8
    run_batch(connect("anthropic"), ["*.rtf"], "?", "near")
    bodies = [request.body for request in server.chats]
    assert sorted(bodies[:8]) == sorted(bodies[8:])


def test_a_cluster_that_goes_away_stops_the_batch_and_blames_no_file(cluster, connect):
    with distributed.Client(cluster.scheduler.address, set_as_default=False) as own:
        options = {"cluster": own, "on_progress": lambda tally: tally.answered == 1 and own.close()}
        with pytest.raises(ClusterError):
            run_batch(connect("anthropic"), ["*.rtf"], "?", "out", concurrency=1, **options)
    assert "error" not in Path("out").read_text()
