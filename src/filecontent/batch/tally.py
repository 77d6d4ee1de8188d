"""What a batch tells its caller."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Forecast:
    """What a run would send, worked out offline."""

    files: int = 0
    """How many files would be sent."""
    tokens: int = 0
    """About how many input tokens would be sent."""
    cost: float | None = 0.0
    """The input's list price in US dollars, or None if that is not known."""
    cost_with_answers: float | None = 0.0
    """The price if every answer takes all of `max_tokens`, or None without that cap."""
    uncounted: int = 0
    """The files whose recognised writing or speech, or whose notes on parts, would add tokens."""
    errors: dict[str, str] = field(default_factory=dict)
    """By source, why a file would get no answer."""
    lost: dict[str, list[str]] = field(default_factory=dict)
    """By source, what the model would not get."""


@dataclass
class Tally:
    """The counts of a batch, which `run_batch` returns and passes to `on_progress`."""

    total: int
    """How many files there are. With `each_file`, it changes as mails and archives open."""
    answered: int = 0
    """How many files have an answer."""
    failed: int = 0
    """How many files have an error in place of an answer."""
    resumed: int = 0
    """Those of the answered and failed whose results an earlier run left."""
    identical: int = field(default=0, kw_only=True)
    """Those of the answered that this run did not send, as another file has the same content."""
    to_check: int = field(default=0, kw_only=True)
    """With `cite`, those of the answered with evidence that is not "found", or with a loss."""
    edited_table: str | None = field(default=None, kw_only=True)
    """Where the earlier `csv` table is kept, if it had been changed since a batch wrote it."""
    left_out: Counter[str] = field(default_factory=Counter, compare=False)
    """By reason, the files in folders, globs, mails and archives that are not in the total."""
    forecast: Forecast | None = field(default=None, compare=False)
    """What a dry run would send. The counts then assume that the model answers."""
