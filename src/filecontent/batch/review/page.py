"""Writing the review page, with only a few files in memory at a time."""

from __future__ import annotations

import base64
import hashlib
import os
import shutil
import tempfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress

from ..results import Result, replacing
from . import markup
from .crops import Crops, Load, crops_of
from .markup import Group
from .rows import Row, is_prose, rows_of
from .style import STYLE

_START = (
    '<!doctype html>\n<meta charset="utf-8"><meta name="generator" content="filecontent review">\n'
)
_STYLE_HASH = base64.b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()
_POLICY = (
    f"default-src 'none'; img-src data:; style-src 'sha256-{_STYLE_HASH}'; "
    "base-uri 'none'; form-action 'none'"
)
_HEAD = (
    f'{_START}<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    f"<title>Review</title><style>{STYLE}</style>\n"
)
_FILES_AT_ONCE = 8


def is_review(path: str) -> bool:
    """Whether `write_review` wrote this file."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:  # reported where it is read or written
            return file.read(len(_START)) == _START.encode()
    return False


def write_review(path: str, results: Iterable[Result], load: Load) -> None:
    """`load` gives a result's file, unlocked, or None if it is gone or has changed since its
    answer. It is called in several threads."""
    files: Counter[Group] = Counter()
    statuses: Counter[str] = Counter()
    models, times = set(), set()
    folder = os.path.dirname(os.path.realpath(path))
    with replacing(path) as page, ExitStack() as stack:
        # The summary comes first and is known last, so the sections wait on disk.
        sections = {it: stack.enter_context(tempfile.TemporaryFile(dir=folder)) for it in Group}
        for result, rows, crops in _with_crops(results, load):
            group = _group(result, rows)
            sections[group].write(_encoded(markup.section(result, rows, crops)))
            files[group] += 1
            statuses.update(row.status for row in rows for _ in row.values)
            models.add(result.get("model", ""))
            times.add(result.get("time", ""))
        page.write(_encoded(_HEAD + markup.summary(files, statuses, models - {""}, times - {""})))
        for group, waiting in sections.items():
            if files[group]:
                page.write(_encoded(markup.heading(group, files[group])))
                waiting.seek(0)
                shutil.copyfileobj(waiting, page)


def _with_crops(results: Iterable[Result], load: Load) -> Iterator[tuple[Result, list[Row], Crops]]:
    def prepared(result: Result) -> tuple[Result, list[Row], Crops]:
        rows = rows_of(result)
        return result, rows, crops_of(result, rows, load)

    under_way: deque[Future[tuple[Result, list[Row], Crops]]] = deque()
    with ThreadPoolExecutor(_FILES_AT_ONCE, "filecontent-review") as threads:
        for result in results:
            under_way.append(threads.submit(prepared, result))
            if len(under_way) == _FILES_AT_ONCE:
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)


def _group(result: Result, rows: list[Row]) -> Group:
    if "error" in result:
        return Group.failed
    has_no_sources = is_prose(result) and not rows
    is_doubtful = has_no_sources or result.get("lost") or any(row.is_doubtful for row in rows)
    return Group.doubtful if is_doubtful else Group.found


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # for a file name that is no Unicode
