from typing import get_args

import pytest

from filecontent import Profile
from filecontent.models.catalogue import FAMILIES, look_up
from filecontent.models.profile import who_takes
from filecontent.models.provider_limits import PROVIDERS, SERVED

PDF, WAV = "application/pdf", "audio/wav"


def test_the_tables_fit_together():
    for family in FAMILIES:
        assert [bool(row.pattern) for row in family.rows] == [True] * (len(family.rows) - 1) + [
            False
        ]
    for provider, served in SERVED.items():
        assert provider in PROVIDERS
        assert set(served) <= {family.name for family in FAMILIES}


def test_every_claude_in_the_sdk_is_as_pydantic_ai_found_it():
    ids = get_args(get_args(pytest.importorskip("anthropic.types").Model)[0])
    theirs = pytest.importorskip("pydantic_ai.profiles.anthropic").anthropic_model_profile
    assert ids
    for name in ids:
        known = theirs(name)
        if not isinstance(known, dict) or "anthropic_binds_thinking_blocks" not in known:
            pytest.skip("this pydantic-ai does not record these facts")
        for model in (f"anthropic/{name}", f"vertex/{name}", f"bedrock/us.anthropic.{name}-v1:0"):
            ours = Profile.of(model)
            assert ours.binds_thinking == known["anthropic_binds_thinking_blocks"], model
            assert ours.takes_sampling != known["anthropic_disallows_sampling_settings"], model
            assert ours.max_output_tokens == known["anthropic_max_output_tokens"], model
            assert ours.pages_count_as_images
            assert not ours.needs_user_first


def test_of_the_models_in_openais_sdk_only_audio_models_listen_on_chat():
    ids = get_args(pytest.importorskip("openai.types").ChatModel)
    assert ids
    for name in ids:
        assert look_up(name)[0].startswith("gpt"), name
        assert (WAV in Profile.of(f"openai-chat/{name}").types) == ("audio" in name), name
    assert "openai-chat" not in who_takes(WAV)


@pytest.mark.parametrize(
    ("model", "pages", "output"),
    [
        ("anthropic/claude-haiku-5-5", 600, 128_000),
        ("anthropic/claude-sonnet-4-20250514", 100, 8192),
        ("vertex/claude-opus-4-1@20250805", 100, 8192),
        ("openrouter/anthropic/claude-sonnet-4.5", 100, 64_000),
        ("bedrock/anthropic.claude-3-haiku-20240307-v1:0", 100, 4096),
    ],
)
def test_each_hosts_spelling_finds_the_row(model, pages, output):
    assert (Profile.of(model).max_pages, Profile.of(model).max_output_tokens) == (pages, output)


@pytest.mark.parametrize(
    ("unknown", "newest"),
    [
        ("anthropic/claude-ballad-7", "anthropic/claude-opus-5-6"),
        ("anthropic/claude-opus-5-10", "anthropic/claude-opus-5-6"),
        ("gemini/gemini-flash-latest", "gemini/gemini-4-neon"),
        ("vertex/gemini-helium", "vertex/gemini-4-neon"),
        ("openai/gpt-7-astra", "openai/gpt-6.3-astra"),
        ("azure/invoices-prod", "azure/gpt-6.2-sol"),
    ],
)
def test_an_unknown_model_is_taken_for_the_newest(unknown, newest):
    counting = dict.fromkeys(("context_tokens", "max_input_tokens", "tokenizer", "media_rules"))
    assert Profile.of(unknown).replace(**counting) == Profile.of(newest).replace(**counting)


BLIND = """deepseek.v3.2 minimax.minimax-m2.5 mistral.devstral-2-123b nvidia.nemotron-nano-3-30b
openai.gpt-oss-20b-1:0 qwen.qwen3-coder-next qwen.qwen3-32b-v1:0 us.amazon.nova-micro-v1:0
us.meta.llama3-3-70b-instruct-v1:0 us.writer.palmyra-x5-v1:0 zai.glm-4.7
moonshot.kimi-k2-thinking"""
SIGHTED = """google.gemma-3-27b-it qwen.qwen3-vl-235b-a22b moonshotai.kimi-k2.5 global.xai.grok-4.7
us.meta.llama4-scout-17b-instruct-v1:0 meta.llama3-2-11b-instruct-v1:0 us.amazon.nova-pro-v1:0
us.mistral.pixtral-large-2502-v1:0 mistral.ministral-3-14b-instruct"""


@pytest.mark.parametrize("name", [*BLIND.split(), *SIGHTED.split()])
def test_bedrock_models_get_images_only_if_they_see(name):
    assert Profile.of(f"bedrock/{name}").sees_images == (name in SIGHTED.split())


def test_what_depends_on_the_host():
    assert Profile.of("bedrock/us.amazon.nova-pro-v1:0").needs_user_first
    assert PDF not in Profile.of("openrouter/qwen/qwen3.8-27b").types
    assert Profile.of("groq/qwen/qwen3.8-27b").sees_images
    assert "application/msword" in Profile.of("gemini/gemini-3.8-flash").types
    assert "application/msword" not in Profile.of("vertex/gemini-3.8-flash").types
    assert not Profile.of("vertex/claude-opus-5-6").upload_types
    assert Profile.of("compatible/deepseek-tuned") == Profile.of("compatible")
