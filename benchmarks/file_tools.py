"""Measures the file tools: time, tokens for a question, and memory.

    python benchmarks/file_tools.py            200,000 rows, 250 pages and 1,000 files
    python benchmarks/file_tools.py --tenfold  memory and first uses, at ten times those sizes
    python benchmarks/file_tools.py --small    small inputs, to try this script

Each row is measured in a process of its own, by tool_measures.py. Worker processes count as ours.
"""

import json
import subprocess
import sys

import held_out
import inputs
from run import HERE, WORK, shown

HEADER = ("Number", "Region", "Amount", "Units", "Item")
SIZES = {
    "": (200_000, 250, 1000),
    "--tenfold": (2_000_000, 2500, 10_000),
    "--small": (4000, 80, 20),
}
"""Rows, pages and files."""
ROWS_OF_A_SHEET = 200_000
PAGES_OF_A_FILE = 3


def made(name, maker):
    path = WORK / "tool-inputs" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(maker())
    return path


def workbook(rows):
    """One sheet cannot hold two million rows."""
    sheets = max(rows // ROWS_OF_A_SHEET, 1)
    return made(f"{rows}-rows/sales.xlsx", lambda: inputs.sheet(rows, HEADER, sheets))


def report(pages):
    return made(f"{pages}-pages/report.pdf", lambda: inputs.pdf(pages))


def folder(files):
    for n in range(files):
        path = made(f"{files}-files/{n}.pdf", lambda n=n: inputs.pdf(PAGES_OF_A_FILE, seed=n))
    return path.parent


def plan(url, flag):
    """The title of each row, and its measure with the arguments."""
    rows, pages, files = SIZES[flag]
    book, pdf, many = workbook(rows), report(pages), folder(files)
    sheet, long, cached = f"{rows:,}-row workbook", f"{pages:,}-page report", f"{files:,} files"
    cache = WORK / "tool-cache"
    if flag != "--tenfold":
        yield f"{sheet}, from disk", "first_sum", book, rows
        yield f"{sheet}, index", "indexing", book
        yield f"{long}, index", "indexing", pdf
        if held_out.FILINGS.is_dir() and not flag:
            yield "two filings, index", "indexing", *held_out.held_out(held_out.FILINGS)[:2]
        yield f"{sheet}, a question", "sum_tokens", url, book, rows
        yield f"{long}, a question", "report_tokens", url, pdf
    yield f"{sheet}, new process", "in_turn", book, "to_text"
    yield f"{sheet}, new process", "in_turn", book, "sum", "search"
    yield f"{long}, new process", "in_turn", pdf, "search"
    yield f"{cached}, filling the cache if need be", "searching", many, cache
    yield f"{cached}, cached", "searching", many, cache


def measured(*arguments):
    command = [sys.executable, HERE / "tool_measures.py", *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    return None if done.returncode else json.loads(done.stdout.splitlines()[-1])


def main(flag=""):
    failed = []
    command = [sys.executable, HERE / "server.py", WORK]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/scripted"
            print("| Work | Measure | Figure |\n|---|---|--:|")
            for title, *arguments in plan(url, flag):
                if (figures := measured(*arguments)) is None:
                    failed.append(f"Failed: {title}")
                for name, figure in (figures or {}).items():
                    print(f"| {title} | {name} | {shown(figure)} |", flush=True)
        finally:
            server.terminate()
    sys.exit("\n".join(failed) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
