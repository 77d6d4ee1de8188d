import pytest
from hypothesis import given
from hypothesis import strategies as st

from filecontent import Profile
from filecontent.data.tokens import Tokens
from filecontent.fit.media_tokens import of_image, of_pdf, of_recording

CLAUDE, GEMINI, GPT = "anthropic/claude-haiku-4-5", "gemini/gemini-3.8-flash", "openai/gpt-6.1-sol"
MISTRAL, NOVA = "mistral/mistral-medium", "bedrock/amazon.nova-pro-v1:0"
TEXT = Tokens(4000, 5000, 6000)


@pytest.mark.parametrize(
    ("model", "size", "options", "count"),
    [
        (CLAUDE, (1000, 1000), {}, 1296),
        (CLAUDE, (4000, 3000), {}, 1568),
        (CLAUDE, (7840, 140), {}, 56),
        ("bedrock/us.anthropic.claude-opus-4-7", (4000, 3000), {}, 4784),
        (GPT, (1024, 1024), {}, 1229),
        (GPT, (6400, 3200), {}, 24_000),
        (GPT, (4000, 4000), {"detail": "high"}, 3000),
        (GPT, (4000, 4000), {"detail": "low"}, 307),
        ("openai/gpt-5.5", (6400, 3200), {}, 12_000),
        ("openai/gpt-5.4", (4000, 4000), {}, 3000),
        ("openai/gpt-4o", (1024, 1024), {}, 765),
        ("openai/gpt-4o", (2048, 4096), {}, 1105),
        ("openai/gpt-4o", (2048, 4096), {"detail": "low"}, 85),
        ("openai/gpt-5-2025-08-07", (1024, 1024), {}, 630),
        (GEMINI, (50, 50), {}, 1120),
        (GEMINI, (50, 50), {"media_resolution": "MEDIA_RESOLUTION_LOW"}, 280),
        ("gemini/gemini-2.5-flash", (1536, 700), {}, 516),
        (MISTRAL, (4000, 4000), {}, 3025),
    ],
)
def test_an_image_counts_as_its_vendor_says(model, size, options, count):
    assert of_image(*size, options, Profile.of(model)).likely == count


@pytest.mark.parametrize(
    ("model", "options", "count"),
    [
        (CLAUDE, {}, 20_680),
        ("bedrock/us.anthropic.claude-sonnet-5-6", {}, 20_680),
        (GEMINI, {}, 5600),
        (GEMINI, {"media_resolution": "high"}, 11_200),
        ("gemini/gemini-2.5-pro", {}, 2580),
        (GPT, {}, 15_000),
        (GPT, {"detail": "low"}, 8000),
        (MISTRAL, {}, 5100),
        (NOVA, {}, 5100),
    ],
)
def test_ten_pages(model, options, count):
    assert of_pdf(10, TEXT, options, Profile.of(model)).likely == count


def test_claude_on_bedrock_reads_only_the_text_without_citations():
    uncited = Profile.of("bedrock/anthropic.claude-haiku-4-5").replace(cite_pdfs=False)
    assert of_pdf(10, TEXT, {}, uncited).likely == 5100
    assert of_pdf(10, TEXT, {"citations": True}, uncited).likely == 20_680


def test_a_minute_of_sound_or_video():
    gemini = Profile.of(GEMINI)
    assert of_recording(60, False, {}, gemini).likely == 60 * 25
    assert of_recording(60, True, {}, gemini).likely == 60 * 95
    assert of_recording(60, True, {"media_resolution": "high"}, gemini).likely == 60 * 305


@given(
    st.sampled_from(
        [CLAUDE, GEMINI, GPT, MISTRAL, NOVA, "openai/o3", "openai/gpt-5-mini", "compatible"]
    ),
    st.integers(0, 30_000),
    st.integers(0, 30_000),
    st.sampled_from([{}, {"detail": "low"}, {"detail": "original"}, {"media_resolution": "low"}]),
)
def test_the_bounds_are_in_order(model, one, other, options):
    profile = Profile.of(model)
    for least, likely, most in (
        of_image(one, other, options, profile),
        of_pdf(one, TEXT, options, profile),
        of_recording(one / 7, other % 2 == 0, options, profile),
    ):
        assert 0 <= least <= likely <= most
