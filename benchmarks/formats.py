"""Times real documents to text beside xberg, by format.

    python benchmarks/formats.py FOLDER [FILE]    FILE keeps each document's seconds, as JSON

Only documents that both libraries read count. Each is timed once, from its path, with no OCR.
"""

import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from text_readers import text_reader

NOTICEABLE = 0.02
FORMATS = "DOC DOCX EML HTML MSG ODS ODT PDF PPT PPTX RTF XLS XLSX".split()
NOT_DOCUMENTS = ("image/", "audio/", "video/")


def seconds_of(library, paths):
    """After one of each format, so that no library is timed with its imports."""
    read, seconds = text_reader(library), {}
    smallest = {p.suffix.lower(): p for p in sorted(paths, key=lambda p: -p.stat().st_size)}
    for path in [*smallest.values(), *paths]:
        start = time.perf_counter()
        try:
            read(path)
        except Exception:
            continue
        seconds[path.name] = time.perf_counter() - start
    return seconds


def measured(python, library, paths):
    command = [python, __file__, "--one", library]
    names = json.dumps(list(map(str, paths)))
    done = subprocess.run(command, input=names, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def row(title, pairs):
    ours, theirs = (sum(column) * 1000 for column in zip(*pairs, strict=True))
    ratio, usual = theirs / ours, median(peer / own for own, peer in pairs)
    return f"| {title} | {len(pairs)} | {ours:,.0f} | {theirs:,.0f} | {ratio:.2f}x | {usual:.2f}x |"


def main(folder, kept=None):
    from run import peers_python

    from filecontent.data.media_types import from_name

    paths = sorted(p for p in Path(folder).iterdir() if p.name != "manifest.json")
    paths = [p for p in paths if not (from_name(p.name) or "").startswith(NOT_DOCUMENTS)]
    ours = measured(sys.executable, "filecontent", paths)
    theirs = measured(peers_python(), "xberg", paths)
    both = {name: (ours[name], theirs[name]) for name in ours if name in theirs}
    if kept:
        Path(kept).write_text(json.dumps(both, indent=0))
    slow = defaultdict(list)
    for name, pair in both.items():
        if max(pair) > NOTICEABLE:
            slow[Path(name).suffix[1:].upper()].append(pair)
    print("| Documents | Files | filecontent, ms | xberg, ms | xberg / ours | Median file |")
    print("|---|--:|--:|--:|--:|--:|")
    print(row("all", list(both.values())))
    print(row("those under 1 s for both", [pair for pair in both.values() if max(pair) < 1]))
    for kind, pairs in sorted(slow.items()):
        if kind in FORMATS:
            print(row(f"{kind}, over 20 ms for either", pairs))


if __name__ == "__main__":
    if sys.argv[1] == "--one":
        print(json.dumps(seconds_of(sys.argv[2], list(map(Path, json.load(sys.stdin))))))
    else:
        main(*sys.argv[1:])
