"""`filecontent batch`."""

from __future__ import annotations

import os
import signal
from argparse import Namespace

from tqdm import tqdm

from ..batch import Tally, run_batch
from ..finding import omissions
from . import terminal
from .sending import client_of, params_of


def run(arguments: Namespace) -> int:
    params = params_of(arguments)
    for interruption in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interruption, _interrupt)
    with client_of(arguments) as client, tqdm(unit="file", disable=None, leave=False) as bar:

        def show(tally: Tally) -> None:
            if bar.total is None and tally.left_out:
                bar.clear()
                terminal.note(omissions(tally.left_out))
            bar.total = tally.total
            bar.set_postfix(failed=tally.failed, refresh=not bar.n)
            bar.update(tally.answered + tally.failed - bar.n)

        try:
            tally = run_batch(
                client,
                arguments.sources,
                arguments.prompt,
                arguments.output,
                system=arguments.system,
                concurrency=arguments.concurrency,
                requests_per_minute=arguments.rpm,
                allow_private=arguments.allow_private,
                password=os.environ.get("FILECONTENT_PASSWORD"),
                mime_type=arguments.type,
                language=arguments.language,
                in_parts=arguments.in_parts,
                on_progress=show,
                gitignore=arguments.gitignore,
                exclude=arguments.exclude,
                **params,
            )
        finally:
            if arguments.upload:  # no later request could use them
                client.delete_uploads()
    resumed = f" ({tally.resumed} from an earlier run)" if tally.resumed else ""
    terminal.note(f"{tally.answered} answered, {tally.failed} failed{resumed}: {arguments.output}")
    return 1 if tally.failed else 0


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    terminal.note(" Waiting for the answers under way; Ctrl-C drops them. Run it again to resume.")
    raise KeyboardInterrupt
