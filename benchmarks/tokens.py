"""Holds the estimate against real tokenizers, on texts that were kept out of its fit.

python benchmarks/tokens.py FOLDER...        the folders that token_weights.py was given
python benchmarks/tokens.py --new FOLDER...  every document of folders that it was not given
"""

import sys
from functools import cache
from statistics import median

import token_texts
from real_tokenizers import FAMILIES, load

from filecontent.data.tokens import of_text


@cache
def count(text, name):
    return len(load(name).encode(text))


def main(words):
    if words[:1] == ["--new"]:
        texts = token_texts.documents(words[1:])
    else:
        _, texts = token_texts.ordinary(words)
    odd = token_texts.odd(texts, seed=1)
    print(f"{len(texts)} ordinary texts, and {len(odd)} odd ones for the bounds\n")
    print("| Name | Against | Median error | Worst | Least | Most |")
    print("|---|---|--:|--:|--:|--:|")
    notes = []
    for family, (typical, names) in FAMILIES.items():
        ratios = {t: [n / count(t.text, typical) for n in of_text(t.text, family)] for t in texts}
        errors = {text: abs(likely - 1) for text, (_, likely, _) in ratios.items()}
        least, _, most = map(median, zip(*ratios.values(), strict=True))
        print(
            f"| {family} | {typical} | {median(errors.values()):.1%} | {max(errors.values()):.0%} "
            f"| {least:.2f} | {most:.2f} |",
            flush=True,
        )
        worst = sorted(errors, key=errors.get)[-3:]
        notes.append(f"{family}, worst: " + ", ".join(f"{t.name} {errors[t]:.0%}" for t in worst))
        for text in texts + odd:
            bounds, counts = of_text(text.text, family), [count(text.text, n) for n in names]
            if not bounds.least <= min(counts) <= max(counts) <= bounds.most:
                notes.append(f"{family}, out of bounds: {text.name} {bounds} {counts}")
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
