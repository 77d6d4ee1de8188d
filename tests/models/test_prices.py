import subprocess
import sys

import pytest
from servers import Reply, whole_reply

from filecontent import ChatMessage, cost_of
from filecontent.errors import InvalidTypeError, MissingExtraError
from filecontent.models.prices import input_cost, spent
from filecontent.wire import Draft
from filecontent.wire.anthropic import Anthropic

HAIKU, TIERED = "anthropic/claude-haiku-4-5", "openai/gpt-5.4"


@pytest.mark.parametrize(
    "model",
    [
        HAIKU,
        "openai/gpt-5",
        "openai-chat/gpt-5",
        "azure/gpt-4.1",
        "gemini/gemini-2.5-flash",
        "vertex/claude-haiku-4-5@20251001",
        "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0",
        "mistral/mistral-medium-latest",
        "openrouter/anthropic/claude-haiku-4.5",
        "xai/grok-4.5",
        "groq/openai/gpt-oss-120b",
        "deepseek/deepseek-chat",
    ],
)
def test_each_provider_has_prices(model):
    assert 0.001 < input_cost(model, 100_000) < 1


def test_a_long_prompt_has_a_higher_rate():
    assert input_cost(TIERED, 400_000) > 1.5 * 4 * input_cost(TIERED, 100_000)


def test_many_short_prompts_do_not():
    reply = ChatMessage.from_assistant("Hi")
    reply.meta.update(provider="openai", model="gpt-5.4", usage={"prompt_tokens": 400_000})
    reply.meta["notes"] = [{"usage": {"prompt_tokens": 100_000}}] * 3
    assert cost_of(reply) == pytest.approx(4 * input_cost(TIERED, 100_000))


def test_what_is_free_and_what_is_unknown():
    assert input_cost("ollama/gemma3", 9) == input_cost("local/any", 9) == 0
    assert input_cost("openai/unheard-of", 9) is input_cost("compatible/gpt-5", 9) is None
    assert spent(HAIKU, None) is spent(HAIKU, {"prompt_tokens": 1, "cached_tokens": 5}) is None
    assert cost_of(ChatMessage.from_assistant("Hi")) is None
    with pytest.raises(InvalidTypeError):
        cost_of("Hi")


def test_the_cache_has_its_own_rates():
    kinds = ("input", "cache_read_input", "cache_creation_input", "output")
    usage = {f"{kind}_tokens": 10_000 for kind in kinds}
    draft = Draft()
    Anthropic().read(whole_reply("anthropic", "Hi") | {"usage": usage}, draft)
    assert spent(HAIKU, draft.meta["usage"]) == pytest.approx((1 + 0.1 + 1.25 + 5) / 100)


def test_only_the_providers_own_host_has_its_prices(server, connect):
    server.queue.append(Reply(whole_reply("anthropic", "Hi") | {"model": "claude-haiku-4-5"}))
    reply = connect("anthropic").chat("Hi")
    assert cost_of(reply) is None and cost_of(connect("ollama").chat("Hi")) == 0
    reply.meta["provider"] = "anthropic"
    assert cost_of(reply) == pytest.approx((5 + 6 * 0.1 + 7 * 5) / 1e6)


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    assert input_cost(HAIKU, 9) is None
    with pytest.raises(MissingExtraError, match='"cost" extra'):
        cost_of(ChatMessage.from_assistant("Hi"))


def test_a_send_does_not_load_the_prices(server):
    program = f"""
import sys, filecontent
filecontent.Client({HAIKU!r}, base_url={server.url!r}, profile="anthropic").chat("Hi")
assert "genai_prices" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
