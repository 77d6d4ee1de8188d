"""Pages a second on a Dask cluster of one and of two workers, and what a file costs the caller.

    python benchmarks/cluster.py

It needs the `test` and `ocr` extras, and takes about a minute. The scheduler, the workers and the
caller all run on this machine.
"""

import io
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import inputs
import pypdfium2
from distributed import Client

from filecontent import FileContent, to_text, workers

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from clusters import Dask


class Work(NamedTuple):
    title: str
    paths: list[Path]
    pages_each: int


class Seconds(NamedTuple):
    """For one file."""

    wall: float
    caller: float
    scheduler: float


def scanned(data):
    first, *others = (
        page.render(150 / 72, grayscale=True).to_pil() for page in pypdfium2.PdfDocument(data)
    )
    first.save(out := io.BytesIO(), "PDF", save_all=True, append_images=others, resolution=150)
    return out.getvalue()


def work(folder, title, data, files, pages_each):
    paths = [folder / f"{title} {n}.pdf" for n in range(files)]
    for path in paths:
        path.write_bytes(data)
    return Work(f"{title}, {pages_each} pages a file", paths, pages_each)


def convert(path):
    if "ledger" not in to_text(FileContent.from_file_path(path)):
        raise SystemExit(f"{path.name} was not read")


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def idle_share(scheduler, seconds=3):
    """Of a core, which the scheduler takes with no work. No file is charged for it."""
    before = cpu_seconds(scheduler)
    time.sleep(seconds)
    return (cpu_seconds(scheduler) - before) / seconds


def timed(paths, scheduler, idle):
    def clocks():
        now = time.perf_counter()
        return now, time.process_time(), cpu_seconds(scheduler) - idle * now

    before = clocks()
    with ThreadPoolExecutor(workers.files_at_once()) as threads:
        for file in [threads.submit(copy_context().run, convert, path) for path in paths]:
            file.result()
    return Seconds(*((b - a) / len(paths) for a, b in zip(before, clocks(), strict=True)))


def main(folder):
    scans = work(folder, "scans with OCR", scanned(inputs.pdf(2)), 3, 2)
    texts = work(folder, "text PDFs", inputs.pdf(20), 40, 20)
    (page := folder / "page.pdf").write_bytes(scanned(inputs.pdf(1)))
    measured = {scans.title: [], texts.title: []}
    with Dask(folder) as dask, Client(dask.address, set_as_default=False) as client:
        for count in (1, 2):
            dask.add_worker()
            client.wait_for_workers(count, timeout=60)
            for path in (page, texts.paths[0]):
                client.run(convert, path)  # each worker loads its libraries and models
            idle = idle_share(dask.scheduler)
            with workers.on_cluster(client):
                for kind in (texts, scans):
                    measured[kind.title].append(timed(kind.paths, dask.scheduler, idle))
    print(
        "| Work | Pages a second, one worker | Two workers | Caller's CPU a file "
        "| Scheduler's CPU a file | Workers that one caller keeps busy |"
    )
    print("|---|---|---|---|---|---|")
    for kind in (scans, texts):
        one, two = measured[kind.title]
        cells = (
            kind.title,
            *(f"{kind.pages_each / run.wall:.3g}" for run in (one, two)),
            *(f"{max(seconds, 0) * 1000:.0f} ms" for seconds in (two.caller, two.scheduler)),
            f"{one.wall / max(two.caller, two.scheduler):.0f}",
        )
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
