"""A real Dask scheduler and worker processes, on loopback."""

import json
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder):
        self.log = folder / "dask.log"
        self._folder, self._processes = folder, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.scheduler.poll() is None, self.log.read_text()
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, *options):
        """With a nanny, as Dask starts one by default, unless `options` say otherwise."""
        scratch = ["--local-directory", self._folder]
        return self._start("worker", self.address, "--nthreads", "1", *scratch, *options)

    def _start(self, program, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *_LOOPBACK, *options]
        with self.log.open("ab") as log:
            process = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        self._processes.append(process)
        return process

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self._processes:
            with suppress(psutil.NoSuchProcess):
                for one in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        one.kill()
            process.wait()
