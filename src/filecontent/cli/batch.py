"""`filecontent batch`."""

from __future__ import annotations

import os
import signal
import sys
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack, suppress
from typing import Any

from tqdm import tqdm

from ..batch import Forecast, Tally, run_batch
from ..client import Client
from ..errors import AuthenticationError, MissingExtraError, shown
from ..sources.finding import counted, omissions
from . import terminal
from .dry_run import spelled_cost
from .settings import client_of, offline_profile, params_of

if sys.platform == "win32":
    _HANG_UP = signal.SIGBREAK
else:
    _HANG_UP = signal.SIGHUP


_WAITING = " Waiting for the answers under way; Ctrl-C drops them. Run it again to resume."


def run(arguments: Namespace) -> int:
    params = params_of(arguments) | {"cite": arguments.cite}
    told: Counter[str] = Counter()
    for interruption in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interruption, _interrupt)
    if signal.getsignal(_HANG_UP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(_HANG_UP, _interrupt)
    with ExitStack() as cleanup:
        client = _client(arguments, params, cleanup)
        bar = cleanup.enter_context(tqdm(unit="file", disable=None, leave=False))

        def show(tally: Tally) -> None:
            if bar.total is None and tally.left_out:
                bar.clear()
                terminal.note(omissions(tally.left_out))
                told.update(tally.left_out)
            bar.total = tally.total
            bar.set_postfix(failed=tally.failed, refresh=not bar.n)
            bar.update(tally.answered + tally.failed - bar.n)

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
            each_file=arguments.each_file,
            csv=arguments.csv,
            html=arguments.html,
            dry_run=arguments.dry_run,
            cluster=arguments.cluster,
            on_progress=show,
            gitignore=arguments.gitignore,
            exclude=arguments.exclude,
            **params,
        )
    if inside := counted(tally.left_out - told):
        terminal.note(f"In mails and archives: {inside}")
    if tally.edited_table:
        terminal.note(f"In case you edited it, the old table is in {shown(tally.edited_table)}.")
    if tally.forecast:
        lines = _described(tally, tally.forecast)
        terminal.write("".join(f"{terminal.one_line(line)}\n" for line in lines))
    else:
        unsent = f" ({', '.join(reasons)})" if (reasons := _unsent(tally)) else ""
        written = ", ".join(filter(None, (arguments.output, arguments.csv, arguments.html)))
        terminal.note(f"{tally.answered} answered, {tally.failed} failed{unsent}: {written}")
        if arguments.cite:
            needs = "file needs" if tally.to_check == 1 else "files need"
            terminal.note(f"{tally.to_check:,} {needs} a look.")
    return 1 if tally.failed else 0


def _client(arguments: Namespace, params: dict[str, Any], cleanup: ExitStack) -> Client | str:
    """For a dry run without credentials, the model's name; `params` then gets its profile."""
    try:
        client = cleanup.enter_context(client_of(arguments))
    except (AuthenticationError, MissingExtraError):
        if not arguments.dry_run:
            raise
        params["profile"] = offline_profile(arguments)
        return str(arguments.model)
    if arguments.upload:  # no later request could use them
        cleanup.callback(client.delete_uploads)
    return client


def _unsent(tally: Tally) -> list[str]:
    counts = {"from an earlier run": tally.resumed, "identical to another": tally.identical}
    return [f"{count:,} {reason}" for reason, count in counts.items() if count]


def _described(tally: Tally, forecast: Forecast) -> list[str]:
    lines = [f"would fail: {source}: {error}" for source, error in sorted(forecast.errors.items())]
    lines += [f"would lose: {it}: {'; '.join(lost)}" for it, lost in sorted(forecast.lost.items())]
    unsent = "".join(f", {reason}" for reason in _unsent(tally))
    failing = tally.total - forecast.files - tally.resumed - tally.identical
    lines.append(f"Files:  {forecast.files:,} to send, {failing:,} would fail{unsent}")
    tokens = f"Tokens: about {forecast.tokens:,} of input"
    if forecast.uncounted:
        tokens += f", and more for the OCR, speech or parts of {forecast.uncounted:,} of the files"
    return [*lines, tokens, f"Cost:   {spelled_cost(forecast.cost, forecast.cost_with_answers)}"]


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(
        _HANG_UP, signal.SIG_IGN
    )  # a terminal that closes sends it, and so does its shell
    with suppress(OSError):  # the terminal is gone
        terminal.note(_WAITING)
    raise KeyboardInterrupt
