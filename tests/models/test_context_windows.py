import pytest

from filecontent import Profile


@pytest.mark.parametrize(
    ("model", "context", "tokenizer"),
    [
        ("anthropic/claude-sonnet-4-20250514", 200_000, "claude"),
        ("vertex/claude-haiku-4-5@20251001", 200_000, "claude"),
        ("bedrock/us.anthropic.claude-opus-4-6-v1", 1_000_000, "claude"),
        ("anthropic/claude-sonnet-5-6", 1_000_000, "claude-4.7"),
        ("openrouter/anthropic/claude-sonnet-4.5", 1_000_000, "claude"),
        ("openai/gpt-5-2025-08-07", 400_000, "gpt"),
        ("openai/gpt-5.4-mini", 400_000, "gpt"),
        ("azure/gpt-6.1-sol", 1_050_000, "gpt"),
        ("openai/gpt-4", 8192, None),
        ("gemini/gemini-flash-latest", 1_048_576, "gemini"),
        ("mistral/mistral-medium", 262_144, "mistral"),
        ("groq/llama-3.3-70b-versatile", 131_072, "llama"),
        ("anthropic/claude-ballad-7", None, "claude-4.7"),
        ("openai/gpt-7", None, "gpt"),
        ("azure/gpt-4", None, None),
        ("ollama/qwen3:0.6b", None, "qwen"),
        ("local/HuggingFaceTB/SmolLM2-360M-Instruct", None, "smollm"),
    ],
)
def test_only_a_known_model_has_a_window(model, context, tokenizer):
    profile = Profile.of(model)
    assert (profile.context_tokens, profile.tokenizer) == (context, tokenizer)
    assert profile.refuses_overflow


def test_a_prompt_may_have_a_lower_limit():
    assert Profile.of("openai/gpt-5").max_input_tokens == 272_000


def test_a_name_says_little_on_an_unknown_server():
    assert Profile.of("compatible/gpt-5") == Profile.of("compatible")
    assert not Profile.of("compatible").refuses_overflow
