"""Asks a real model 30 questions about tables that are too long for its context of 4,096 tokens.

    python benchmarks/table_questions.py MODEL [WAY...]    "explore", "first-rows", or both

One way is `Client.explore`. The other gives the model as many of the first rows as fit. Every reply
is printed, and then the right answers and the tokens of each way. The server is the one in
OLLAMA_HOST. To set up SmolLM3-3B, with Ollama from conda-forge:

    micromamba create -p FOLDER/ollama -c conda-forge 'ollama=*=cpu*'
    python benchmarks/smollm3.py FOLDER
    cp benchmarks/smollm3.Modelfile FOLDER
    FOLDER/ollama/bin/ollama serve &
    FOLDER/ollama/bin/ollama create smollm3 -f FOLDER/smollm3.Modelfile
"""

import re
import sys
import tempfile
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

from asked_tables import TABLES

from filecontent import ChatMessage, Client, FileContent, Profile, to_text
from filecontent.errors import ContextLengthError, FileContentError

CONTEXT = 4096
MAX_TOKENS = 150
MAX_STEPS = 4
PARAMS = {"temperature": 0, "seed": 0, "max_tokens": MAX_TOKENS}
BRIEFLY = " Answer in one short sentence."
MOST_LINES = 400
LONGEST_QUESTION = 50
"""In tokens."""


def exploring(client, path):
    return lambda question: client.explore(path, question, max_steps=MAX_STEPS, **PARAMS)


def first_rows(client, path):
    """The server says how many fit: it refuses a longer prompt before it reads any of it."""
    lines = to_text(FileContent.from_file_path(path)).splitlines()[:MOST_LINES]

    def ask(question, **params):
        prompt = "\n".join([f"The beginning of {path.name}:", "", *lines, "", question])
        return client.chat([ChatMessage.from_user(prompt)], **PARAMS | params)

    while True:
        try:
            ask(" a" * (LONGEST_QUESTION + MAX_TOKENS), max_tokens=1)
        except ContextLengthError:
            lines.pop()
        else:
            print(f"{len(lines)} lines of {path.name} fit", flush=True)
            return ask


WAYS = {"explore": exploring, "first-rows": first_rows}


def is_right(text, question):
    """It has the exact number, or the right name and none of its rivals."""
    if question.rivals:
        named = {name for name in question.rivals if name.casefold() in text.casefold()}
        return named == {question.answer}
    numbers = re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)
    with_commas = re.findall(r"\d+(?:\.\d{3})*,\d\d?(?!\d)", text)
    read = [number.replace(",", "") for number in numbers]
    read += [number.replace(".", "").replace(",", ".") for number in with_commas]
    return question.answer in map(Decimal, read)


def outcome(ask, question):
    """What to add to the way's counts, and what to show."""
    try:
        reply = ask(question.text + BRIEFLY)
    except FileContentError as error:
        return Counter(errors=1), f"{type(error).__name__}: {error}"
    usage, queries = reply.meta["usage"], reply.meta.get("explored", {}).get("queries", "")
    counts = Counter(read=usage["prompt_tokens"], written=usage["completion_tokens"])
    counts["right"] = int(is_right(reply.text or "", question))
    return counts, f"{reply.text!r} {queries}"


def measure(client, way, paths):
    """A table's questions come together, so that the server reads what they share only once."""
    totals = Counter()
    for path, questions in paths.items():
        ask = WAYS[way](client, path)
        for question in questions:
            start = time.monotonic()
            counts, said = outcome(ask, question)
            totals.update(counts, asked=1)
            print(
                f"{way}, {'right' if counts['right'] else 'WRONG'} "
                f"({totals['right']} of {totals['asked']}), {time.monotonic() - start:.0f} s, "
                f"{counts['read']} + {counts['written']} tokens: {question.text} "
                f"[{question.answer}]\n    {said}",
                flush=True,
            )
    return totals


def main(model, *ways):
    profile = Profile(context_tokens=CONTEXT, refuses_overflow=True)
    client = Client(f"ollama/{model}", profile=profile)
    with client, tempfile.TemporaryDirectory() as folder:
        paths = {Path(folder, name): make(Path(folder, name)) for name, make in TABLES.items()}
        results = {way: measure(client, way, paths) for way in ways or WAYS}
    print("\n| Way | Right | Errors | Tokens read for a reply | Tokens written |")
    print("|---|--:|--:|--:|--:|")
    for way, totals in results.items():
        replies = max(totals["asked"] - totals["errors"], 1)
        print(
            f"| {way} | {totals['right']} of {totals['asked']} | {totals['errors']} "
            f"| {totals['read'] / replies:,.0f} | {totals['written'] / replies:,.0f} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
