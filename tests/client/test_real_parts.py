"""A real Ollama, which .ci/run sets up. Run with: pytest -m real_model"""

import pytest
from bodies import file

from filecontent import Client, Profile

pytestmark = pytest.mark.real_model

CONTEXT = 2048


def test_no_part_of_a_document_past_ollamas_context_is_cut():
    lines = ["The miller repaired the old bridge before dawn, and went home to his farm."] * 390
    lines.append("The vault code is 7391.")
    with Client("ollama/smollm2", profile=Profile(context_tokens=CONTEXT)) as client:
        reply = client.ask_in_parts(
            file("\n\n".join(lines).encode(), "town.txt"), "What is the vault code?", max_tokens=30
        )
    notes = reply.meta["notes"]
    counted = [note["usage"]["prompt_tokens"] for note in notes]
    estimated = [part["tokens"] for part in reply.meta["report"]]
    print("Ollama's counts:", counted, "ours, without the question:", estimated)
    assert sum(counted) > 3 * CONTEXT and max(counted) < CONTEXT
    assert all(theirs > 0.85 * ours for theirs, ours in zip(counted, estimated, strict=True))
    assert "7391" in notes[-1]["text"]
