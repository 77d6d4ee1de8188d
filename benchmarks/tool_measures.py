"""One row of file_tools.py, in a process of its own. It prints its figures as JSON.

python tool_measures.py MEASURE [ARGUMENT...]
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from gauges import peak_megabytes, timed

from filecontent import Client, FileContent, FileTools, Profile, to_text
from filecontent.tools.collection import Collection
from filecontent.tools.table_names import tables_of

CONTEXT = 32_768
WORDS = "revenue by region"
BY_REGION = 'SELECT "Region", sum("Units") FROM {} GROUP BY 1'
RUNS = 3


def once(work):
    """Its milliseconds, and its result."""
    start = time.perf_counter()
    result = work()
    return (time.perf_counter() - start) * 1000, result


def text(path):
    return to_text(FileContent.from_file_path(path), ocr=False)


def true_sums(rows):
    import inputs

    sums = Counter()
    for _, region, _, units, _ in inputs.records(int(rows)):
        sums[region] += units
    return sums


def first_sum(path, rows):
    """Medians of rounds that each load the file anew. `in_turn` has the times in a new process."""
    query, truth, rounds = BY_REGION.format(Path(path).stem), true_sums(rows), []
    for _ in range(RUNS):
        tools = FileTools(path, ocr=False)
        reading = once(lambda: text(path))[0]
        summing, result = once(lambda tools=tools: tools.sql(query))
        assert dict(result.rows) == truth
        rounds.append((reading, summing))
    reading, summing = map(statistics.median, zip(*rounds, strict=True))
    limits = iter(range(1_000_000))  # so that no query is the same as an earlier one
    filtered = BY_REGION.format(f'{Path(path).stem} WHERE "Number" >= {{}}')
    return {
        "`to_text`, ms": reading,
        "first sum, ms": summing,
        "first sum / `to_text`": summing / reading,
        "a later query, ms": timed(lambda: tools.sql(filtered.format(next(limits)))),
    }


def indexing(*paths):
    """The first search, which builds the index, of files that have just been read."""

    def times():
        files = Collection(paths, ocr=False)
        reading, readout = once(files.read)
        searching, found = once(lambda: FileTools(files).search(WORDS))
        assert found and not readout.unread
        return reading, searching

    reading, searching = map(statistics.median, zip(*(times() for _ in range(RUNS)), strict=True))
    return {
        "reading, ms": reading,
        "first search, ms": searching,
        "% added to reading": 100 * searching / reading,
    }


def searching(folder, cache):
    def first():
        tools = FileTools(folder, cache, ocr=False)
        assert tools.search(WORDS)
        return tools

    opening, tools = once(first)
    return {
        "first search in a new process, ms": opening,
        "a later search, ms": timed(lambda: tools.search("costs of each quarter")),
        "peak memory, MB": peak_megabytes(),
    }


def tokens(url, path, question, calls):
    """The figures for the prompts of all requests, and the reply of `explore`."""
    profile = Profile(context_tokens=CONTEXT)
    with Client("openai-chat/m", base_url=url, profile=profile) as client:
        explored = client.explore(path, question, metadata={"calls": json.dumps(calls)})
        in_parts = client.ask_in_parts(FileContent.from_file_path(path), question)
    assert explored.meta["explored"]["places"]
    ours, whole = (reply.meta["usage"]["prompt_tokens"] for reply in (explored, in_parts))
    return explored, {
        f"`explore` ({', '.join(name for name, _ in calls)}), tokens": ours,
        "`ask_in_parts`, tokens": whole,
        "`ask_in_parts`, parts": len(in_parts.meta["notes"]),
        "`ask_in_parts` / `explore`": whole / ours,
    }


def sum_tokens(url, path, rows):
    query = BY_REGION.format(Path(path).stem)
    calls = [("outline", {"file": Path(path).name}), ("sql", {"query": query})]
    reply, figures = tokens(url, path, "What are the total units by region?", calls)
    assert all(str(units) in reply.text for units in true_sums(rows).values())
    return figures


def report_tokens(url, path):
    calls = [
        ("search", {"query": WORDS}),
        ("read", {"file": Path(path).name, "at": "pages 3-4"}),
    ]
    reply, figures = tokens(url, path, "What does it say of revenue by region?", calls)
    assert "ledger" in reply.text
    return figures


def in_turn(path, *steps):
    """The time of each step, and the peak of this process and its workers after it."""
    files, figures = Collection(path, ocr=False), {}
    tools = FileTools(files)

    def sum_all():
        return [tools.sql(BY_REGION.format(table)) for table in tables_of(files, *files.files)]

    work = {"to_text": lambda: text(path), "sum": sum_all, "search": lambda: tools.search(WORDS)}
    for count, step in enumerate(steps):
        name = "then " * bool(count) + step
        figures[f"{name}, ms"], result = once(work[step])
        assert result
        figures[f"{name}, peak memory, MB"] = peak_megabytes()
    return figures


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
