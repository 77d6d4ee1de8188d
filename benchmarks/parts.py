"""How often `ask_in_parts` finds a planted fact, on an Ollama with a small context.

    python benchmarks/parts.py MODEL [TRIALS]

The server is the one in OLLAMA_HOST.
"""

import random
import sys

from filecontent import Client, FileContent, Profile
from filecontent.errors import UnusableAnswerError

CONTEXT = 1024
PARAGRAPHS = 70
PLACES = {"start": 0, "middle": PARAGRAPHS // 2, "end": PARAGRAPHS}
QUESTION = "Who won the regatta?"
WINNERS = ["Ingrid", "Mateo", "Yusuf", "Helga", "Priya", "Kenji", "Amara"]
# A tiny model rambles until it is cut off, unless it is stopped after a sentence.
PARAMS = {"temperature": 0, "max_tokens": 100, "options": {"stop": [".", "\n"]}}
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


def trial(client, seed, place):
    winner = random.Random(f"{seed}{place}").choice(WINNERS)
    paragraphs = chronicle(seed)
    paragraphs.insert(PLACES[place], f"The regatta was won by {winner}.")
    file = FileContent.from_bytes("\n\n".join(paragraphs).encode(), filename="town.txt")
    try:
        reply = client.ask_in_parts(file, QUESTION, concurrency=1, **PARAMS)
    except UnusableAnswerError as error:
        return str(error)
    notes = [note["text"] for note in reply.meta["notes"]]
    return (
        f"in the notes: {any(winner in note for note in notes)}, "
        f"in the answer: {winner in reply.text} "
        f"({len(notes)} parts, {reply.meta['usage']['prompt_tokens']} tokens) {reply.text!r}"
    )


def main(model, trials="2"):
    profile = Profile(context_tokens=CONTEXT, refuses_overflow=True)
    with Client(f"ollama/{model}", profile=profile) as client:
        for seed in range(int(trials)):
            for place in PLACES:
                print(place, trial(client, seed, place), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
