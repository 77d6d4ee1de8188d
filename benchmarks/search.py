"""Scores the search tool on public questions.

    python benchmarks/search.py SAMPLES [--held-out] [--cache FOLDER]

SAMPLES has filings/ (FinanceBench) and questions/ (XQuAD, TAT-QA). The query is the question as it
stands. The companies that played no part in development are scored only with --held-out.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from held_out import COMPANIES

from filecontent import FileContent
from filecontent.tools.collection import Collection
from filecontent.tools.search import Index


def filings(folder, is_held_out, cache):
    """For each question, the rank of each of its evidence pages within its file."""
    questions = json.loads((folder / "questions.json").read_bytes())
    questions = [one for one in questions if one["file"].startswith(COMPANIES) == is_held_out]
    index = Index(Collection(sorted({folder / one["file"] for one in questions}), cache=cache))
    for one in questions:
        pages = [chunk.places[0].page for chunk in index.search(one["question"], one["file"])]
        yield [rank(page, pages) for page in {evidence["page"] for evidence in one["evidence"]}]


def contexts(path):
    """Each paragraph, or table with its paragraphs, is a file. All of them are searched."""
    items = json.loads(path.read_bytes())
    files = [
        FileContent.from_bytes(markdown(item).encode(), filename=f"{number}.md")
        for number, item in enumerate(items)
    ]
    index = Index(Collection(files))
    for file, item in zip(files, items, strict=True):
        for one in item["questions"]:
            question = one if isinstance(one, str) else one["question"]
            names = [chunk.places[0].file for chunk in index.search(question)]
            yield [rank(file.filename, names)]


def markdown(item):
    rows = [f"| {' | '.join(row)} |" for row in item.get("rows", [])]
    if rows:
        rows.insert(1, "|" + "---|" * len(item["rows"][0]))
    return "\n\n".join(["\n".join(rows), *(item.get("paragraphs") or [item["paragraph"]])])


def rank(wanted, found):
    return found.index(wanted) + 1 if wanted in found else float("inf")


def report(name, ranks):
    ranks = list(ranks)
    shares = (mean(mean(at <= most for at in one) for one in ranks) for most in (1, 5, 10))
    print(f"| {name} | {len(ranks)} | {' | '.join(f'{share:.2f}' for share in shares)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--cache")
    arguments = parser.parse_args()
    print("| Set | Questions | At 1 | At 5 | At 10 |\n|---|--:|--:|--:|--:|")
    folder = arguments.samples / "filings"
    report("filings, tuned on", filings(folder, False, arguments.cache))
    if arguments.held_out:
        report("filings, held out", filings(folder, True, arguments.cache))
    for name in ("xquad-en", "xquad-zh", "tatqa"):
        report(name, contexts(arguments.samples / "questions" / f"{name}.json"))


if __name__ == "__main__":
    main()
