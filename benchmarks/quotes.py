"""Looks for quotes that another extractor made, and for the same quotes with one thing altered.

    python benchmarks/quotes.py [--order ORDER] [--show] [--cache FOLDER] PDF...

A quote is 20 words in a row from pdftotext: in the order in which the file stores them, in
pdftotext's reading order, or across the page's layout. With --show, each failure is printed.
"""

import argparse
import random
import re
import statistics
import subprocess
import time
from collections import Counter

from filecontent import read
from filecontent.evidence.searchable import Text

WORDS = 20
QUOTES = 300
ORDERS = {"stored": ["-raw"], "reading": [], "layout": ["-layout"]}
NUMBER = r"(?<![\w,.(/-])\d+(?:[,.]\d+)*(?![\w,.)/-])"
ALTERATIONS = {
    "digit": [(r"\d", lambda found: str((int(found[0]) + 1) % 10))],
    "sign": [(r"(?<!\S)-(?=\d)", lambda _: ""), (NUMBER, lambda found: f"-{found[0]}")],
    "bracket": [
        (r"\((\d[\d,]*\d(?:\.\d+)?)\)", lambda found: found[1]),
        (NUMBER, lambda found: f"({found[0]})"),
    ],
    "point": [(r"(?<=\d)\.(?=\d)", lambda _: ""), (r"(?<=\d)(?=\d)", lambda _: ".")],
    "not": [(r" not\b", lambda _: ""), (r" (?=[a-z])", lambda _: " not ")],
}


def altered(quote, ways, chance):
    for pattern, change in ways:
        if places := list(re.finditer(pattern, quote)):
            found = chance.choice(places)
            return quote[: found.start()] + change(found) + quote[found.end() :]
    return None


def score(path, options, counts, seconds):
    command = ["pdftotext", *ORDERS[options.order], path, "-"]
    words = subprocess.run(
        command, capture_output=True, check=True, encoding="utf-8"
    ).stdout.split()
    whole, chance = " ".join(words), random.Random(0)
    text = Text(read(path, ocr=False, cache=options.cache))
    for start in chance.sample(range(len(words) - WORDS), QUOTES):
        true = " ".join(words[start : start + WORDS])
        quotes = {kind: altered(true, ways, chance) for kind, ways in ALTERATIONS.items()}
        for kind, quote in {"true": true, **quotes}.items():
            if quote is None or (kind != "true" and f" {quote} " in whole):  # it says that too
                continue
            began = time.process_time()
            is_found = bool(text.find(quote))
            seconds.append(time.process_time() - began)
            counts[kind, is_found] += 1
            if options.show and is_found != (kind == "true"):
                print(f"{kind}: {quote}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--cache")
    parser.add_argument("--order", choices=ORDERS, default="stored")
    options, counts, seconds = parser.parse_args(), Counter(), []
    for path in options.paths:
        score(path, options, counts, seconds)
    for kind in ("true", *ALTERATIONS):
        print(f"{kind}: {counts[kind, True]} of {counts[kind, True] + counts[kind, False]} found")
    print(f"median {statistics.median(seconds) * 1000:.1f} ms, most {max(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
