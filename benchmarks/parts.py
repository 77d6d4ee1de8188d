"""How often `ask_in_parts` finds a planted fact, on an Ollama with a small context.

    python benchmarks/parts.py MODEL [TRIALS]

The server is the one in OLLAMA_HOST.
"""

import random
import sys
import time

from filecontent import Client, FileContent, Profile

CONTEXT = 2048
PARAGRAPHS = 120
PLACES = {"start": 0, "middle": PARAGRAPHS // 2, "end": PARAGRAPHS}
QUESTION = "What is the vault code?"
PEOPLE = ["The miller", "A surveyor", "The harbour master", "Our neighbour", "The schoolteacher"]
DEEDS = ["repaired", "painted", "inspected", "measured", "sold", "described"]
THINGS = ["the old bridge", "a fishing boat", "the north gate", "the orchard wall", "a hay cart"]
TIMES = ["before dawn", "after the harvest", "during the long rain", "on market day"]


def chronicle(seed):
    choice = random.Random(seed).choice
    return [
        " ".join(" ".join(map(choice, (PEOPLE, DEEDS, THINGS, TIMES))) + "." for _ in range(4))
        for _ in range(PARAGRAPHS)
    ]


def main(model, trials="3"):
    print("| Place | Code | In the notes | In the answer | Parts | Prompt tokens | Seconds |")
    print("|---|---|---|---|---|---|---|")
    with Client(f"ollama/{model}", profile=Profile(context_tokens=CONTEXT)) as client:
        for trial in range(int(trials)):
            for place, at in PLACES.items():
                code = str(random.Random(f"{trial}{place}").randrange(1000, 10000))
                paragraphs = chronicle(trial)
                paragraphs.insert(at, f"The vault code is {code}.")
                file = FileContent.from_bytes("\n\n".join(paragraphs).encode(), filename="town.txt")
                start = time.monotonic()
                reply = client.ask_in_parts(file, QUESTION, temperature=0, max_tokens=100)
                notes = [note["text"] for note in reply.meta["notes"]]
                row = [place, code, any(code in note for note in notes), code in reply.text]
                row += [len(notes), reply.meta["usage"]["prompt_tokens"]]
                print("|", *(f"{cell} |" for cell in row), f"{time.monotonic() - start:.0f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
