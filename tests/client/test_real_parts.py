"""A real Ollama, which .ci/run sets up. Run with: pytest -m real_model"""

import pytest
from bodies import file

from filecontent import Client, prepare
from filecontent.client.in_parts import Model, ask_in_parts
from filecontent.network import BlockingRuntime, finish

pytestmark = pytest.mark.real_model

CONTEXT = 2048
LINE = "The miller repaired the old bridge before dawn, and went home to his farm."
# So small a model rambles until it is cut off, unless it is stopped after a sentence.
PARAMS = {"max_tokens": 60, "options": {"stop": [".", "\n"]}}


def test_no_part_of_a_document_past_ollamas_context_is_cut():
    town = file("\n\n".join([*[LINE] * 350, "The regatta was won by Ingrid."]).encode(), "town.txt")
    counts = []
    with Client("ollama/smollm2") as client:
        small = client.profile().replace(context_tokens=CONTEXT)

    async def profile():
        return small

    async def chat(messages, params):
        ours = prepare(messages, client.model, profile=small, **params).estimate.tokens
        reply = client.chat(messages, **params)
        counts.append((reply.meta["usage"]["prompt_tokens"], ours))
        print("Ollama's count and ours:", counts[-1], repr(reply.text))
        return reply

    with Client("ollama/smollm2", profile=small) as client:
        model = Model(client.model, BlockingRuntime(), profile, chat)
        reply = finish(ask_in_parts(model, town, "Who won the regatta?", None, 1, PARAMS))
    assert reply.meta["usage"]["prompt_tokens"] > 3 * CONTEXT
    assert all(0.85 * ours < theirs < CONTEXT for theirs, ours in counts)
    assert "Ingrid" in reply.meta["notes"][-1]["text"]
