"""Scores and times the reading of PDFs that played no part in development.

    python benchmarks/held_out.py SAMPLES PRINTED [PEER...]

SAMPLES has statements/, filings/ and the scorers score.py and score_cells.py. PRINTED is the
output of printed.py. The peer is xberg, unless others are named. Only totals are printed, so that
the files stay unseen.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import pypdfium2
from gauges import cpu_seconds
from text_readers import text_reader

COMPANIES = ("AMCOR", "BESTBUY", "CVSHEALTH", "LOCKHEEDMARTIN", "VERIZON")
_SAMPLES = Path(__file__).parents[2] / "shared" / "samples"
FILINGS = Path(os.environ.get("FILECONTENT_FILINGS", _SAMPLES / "filings"))
# Too slow to be worth timing on whole filings.
STATEMENTS_ONLY = ("pymupdf4llm",)


def held_out(folder):
    return sorted(path for path in Path(folder).glob("*.pdf") if path.name.startswith(COMPANIES))


def page_count(paths):
    return sum(len(pypdfium2.PdfDocument(path)) for path in paths)


def time_reading(library, paths):
    """Seconds of CPU and of wall time, for one file after another."""
    read = text_reader(library, markdown=True)
    read(min(paths, key=lambda path: path.stat().st_size))
    cpu, wall = cpu_seconds(), time.perf_counter()
    for path in paths:
        read(path)
    return cpu_seconds() - cpu, time.perf_counter() - wall


def admissions(path):
    """How many pages of a PDF are in doubt, and whether `lost` names anything."""
    from filecontent import read
    from filecontent.document.model import Figure, Page
    from filecontent.document.walking import every_block

    document = read(path, ocr=False)
    pictures = {
        block.picture for block in every_block(document.blocks) if isinstance(block, Figure)
    }
    doubts = sum(isinstance(picture, Page) for picture in pictures)
    return {"doubts": doubts, "lost": bool(document.lost)}


def convert(samples, printed, library, output):
    """Runs in the library's environment, and leaves its texts and facts in `output`."""
    paths, filings, facts = held_out(samples / "statements"), held_out(samples / "filings"), {}
    if library not in STATEMENTS_ONLY:
        paths += (printed / "held_out").glob("*.pdf")
        facts["seconds"] = time_reading(library, filings)
    read = text_reader(library, markdown=True)
    for path in paths:
        (output / f"{path.stem}.md").write_text(read(path), "utf-8")
    if library == "filecontent":
        facts["files"] = {path.stem: admissions(path) for path in [*paths, *filings]}
    (output / "facts.json").write_text(json.dumps(facts), "utf-8")


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "0 of 0"


def print_honesty(title, is_right, files):
    wrong = [name for name in is_right if not is_right[name]]
    silent = [name for name in wrong if not files[name]["lost"]]
    doubted = [name for name in is_right if files[name]["doubts"]]
    needless = [name for name in doubted if is_right[name] and "-chart-" not in name]
    print(f"  {title} wrong: {share(len(wrong), len(is_right))}")
    print(f"    wrong with nothing in `lost`: {share(len(silent), len(is_right))}")
    print(f"    in doubt: {share(len(doubted), len(is_right))}")
    print(f"    of those, for nothing: {share(len(needless), len(doubted))}")


def report(samples, printed, output, pages):
    """Runs among the peers, where the scorers have what they need."""
    sys.path.append(str(samples))
    facts = json.loads((output / "facts.json").read_text("utf-8"))
    marks = import_module("score_cells").score(samples / "statements", output)
    cells = {Path(name).stem: counts for name, *counts in marks if name.startswith(COMPANIES)}
    print(f"  statements, figures right: {share(*map(sum, zip(*cells.values(), strict=True)))}")
    if "seconds" not in facts:
        return
    scorer = import_module("score")
    tables = dict(scorer.score_each(printed / "held_out", output))
    false = [int(one["false_tables"]) for one in tables.values() if "false_tables" in one]
    print(f"  printed, table F1: {scorer.summary(list(tables.items()))['table_f1']:.3f}")
    print(f"  printed, false tables: {share(sum(false), len(false))}")
    cpu, wall = facts["seconds"]
    print(f"  filings, {pages} pages: {cpu * 1000 / pages:.1f} ms of CPU a page, {wall:.1f} s")
    if files := facts.get("files"):
        doubts = sum(files[path.stem]["doubts"] for path in held_out(samples / "filings"))
        print(f"  filings, pages in doubt: {share(doubts, pages)}")
        print_honesty("statements", {name: n == of for name, (n, of) in cells.items()}, files)
        print_honesty("printed files", {name: is_exact(one) for name, one in tables.items()}, files)


def is_exact(scores):
    if "false_tables" in scores:
        return not scores["false_tables"]
    return scores["table_precision"] == scores["table_recall"] == 1


def compare(samples, printed, *peers):
    from run import peers_python

    pages = page_count(held_out(Path(samples, "filings")))
    for library in ("filecontent", *(peers or ["xberg"])):
        python = sys.executable if library == "filecontent" else peers_python()
        with tempfile.TemporaryDirectory() as output:
            step = [samples, printed, output]
            subprocess.run([python, __file__, "--convert", *step, library], check=True)
            print(library, flush=True)
            subprocess.run([peers_python(), __file__, "--report", *step, str(pages)], check=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--convert", samples, printed, output, library]:
            convert(Path(samples), Path(printed), library, Path(output))
        case ["--report", samples, printed, output, pages]:
            report(Path(samples), Path(printed), Path(output), int(pages))
        case [samples, printed, *peers]:
            compare(samples, printed, *peers)
        case _:
            sys.exit(__doc__)
