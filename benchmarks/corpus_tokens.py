"""The tokens of the corpus as each library writes it, by OpenAI's o200k.

It needs what real_tokenizers.py lists. A library that loses text would seem thrifty, so a file
counts only if every library finds all of its phrases.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from text_readers import text_reader

LIBRARIES = ("filecontent", "xberg", "markitdown")


def print_texts(library, *paths):
    read = text_reader(library, markdown=True)

    def attempt(path):
        try:
            return read(Path(path))
        except Exception:  # each library has its own for a format that it does not read
            return ""

    print(json.dumps([attempt(path) for path in paths]))


def main():
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import corpus
    from real_tokenizers import load
    from run import peers_python

    entries = [entry for entry in corpus.ENTRIES if entry["phrases"]]

    def texts_of(library):
        python = sys.executable if library == "filecontent" else peers_python()
        command = [python, __file__, library, *(corpus.FOLDER / e["file"] for e in entries)]
        return json.loads(subprocess.check_output(command).splitlines()[-1])

    rows = defaultdict(Counter)
    for entry, *texts in zip(entries, *map(texts_of, LIBRARIES), strict=True):
        if not any(corpus.missing_phrases(entry, text) for text in texts):
            counts = [1, *(len(load("o200k").encode(text)) for text in texts)]
            for kind in ("all", Path(entry["file"]).suffix):
                rows[kind].update(dict(enumerate(counts)))
    print(f"| Kind | Files | {' | '.join(LIBRARIES)} |\n|---|--:|--:|--:|--:|")
    for kind, row in sorted(rows.items(), key=lambda item: -item[1][1]):
        print(f"| {kind} | {' | '.join(f'{count:,}' for count in row.values())} |")


if __name__ == "__main__":
    print_texts(*sys.argv[1:]) if sys.argv[1:] else main()
