"""Each server's answer to a prompt that is too long."""

import json

import pytest
from bodies import asking, file
from make_media import image
from servers import Reply, failure, stream_reply

from filecontent.errors import ContextLengthError
from filecontent.wire.failures import Failure, counts_in, is_past_context

pytestmark = pytest.mark.usefixtures("no_backoff")

PHOTO = asking(file(image(300, 200), "photo.png"))
BOTH, WINDOW, NEITHER = (9000, 8192), (None, 8192), (None, None)
LLAMA_CPP = {"type": "exceed_context_size_error", "n_prompt_tokens": 9000, "n_ctx": 8192}
MAXIMUM = "This model's maximum context length is 8192 tokens. However, "
CLAUDE = "prompt is too long: 9000 tokens > 8192 maximum"
TOGETHER = "`inputs` tokens + `max_new_tokens` must be <= 8192. Given: 9000 `inputs` tokens and 1"
WORDINGS = [
    ("openai", "Your input exceeds the context window of this model.", NEITHER),
    ("openai-chat", MAXIMUM + "your messages resulted in 9000 tokens.", BOTH),
    ("openai-chat", MAXIMUM + "your request has 9,000 input tokens.", BOTH),
    ("openai-chat", MAXIMUM + "you requested 9100 tokens (9000 in the messages, 100 in", BOTH),
    ("openai-chat", MAXIMUM + "you requested about 9000 tokens (8000 of text input, 1000 of", BOTH),
    ("openai-chat", "Input tokens exceed the configured limit of 8192 tokens.", WINDOW),
    ("openai-chat", "maximum prompt length is 8192 but the request contains 9000 tokens.", BOTH),
    ("openai-chat", "The prompt (length 9000) is past the maximum model length of 8192.", BOTH),
    ("openai-chat", TOGETHER, BOTH),
    ("openai-chat", "request (9000 tokens) exceeds the available context size (8192 tokens)", BOTH),
    ("anthropic", CLAUDE, BOTH),
    ("anthropic", "input length and `max_tokens` exceed context limit: 9000 + 50 > 8192", BOTH),
    (
        "gemini",
        "The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
        BOTH,
    ),
    ("gemini", "The input token count exceeds the maximum number of tokens allowed 8192.", WINDOW),
    ("bedrock", "Input is too long for requested model.", NEITHER),
    ("bedrock", "Input Tokens Exceeded: Number of input tokens exceeds maximum length.", NEITHER),
    ("bedrock", f"The model returned the following errors: {CLAUDE}", BOTH),
    (
        "mistral",
        "Prompt contains 9000 tokens, too large for model with 8192 maximum context length",
        BOTH,
    ),
]
# The message alone would pass for the refusal of a file.
CODED = [
    ("openai", {"code": "context_length_exceeded"}, NEITHER),
    ("openai-chat", {"code": 400, **LLAMA_CPP}, BOTH),
    ("openai-chat", {"code": 502, "metadata": {"raw": json.dumps({"message": CLAUDE})}}, BOTH),
    ("mistral", {"type": "invalid_request_prompt_too_long"}, NEITHER),
    ("mistral", {"code": "3059"}, NEITHER),
]
OVERFLOWS = [
    *((provider, {"message": words}, counts) for provider, words, counts in WORDINGS),
    *((provider, {"message": "Bad image.", **more}, counts) for provider, more, counts in CODED),
    ("ollama", json.dumps({"error": LLAMA_CPP}), BOTH),
]
each_overflow = pytest.mark.parametrize(("provider", "error", "counts"), OVERFLOWS)


def within_a_stream(provider, error):
    if provider == "bedrock":
        return {"validationException": error}
    if provider == "openai":
        return {"type": "response.failed", "response": {"error": error}}
    return {"error": error}


@each_overflow
@pytest.mark.parametrize("status", [400, 500, 200])
def test_it_is_a_context_error_at_once(server, connect, provider, error, counts, status):
    if status == 200:
        server.queue.append(stream_reply(provider, [within_a_stream(provider, error)]))
    else:
        is_flat = provider in ("bedrock", "mistral")
        server.queue.append(Reply(error if is_flat else {"error": error}, status))
    client = connect(provider)
    with pytest.raises(ContextLengthError, match=r"photo\.png"):
        list(client.stream(PHOTO)) if status == 200 else client.chat(PHOTO)
    assert len(server.chats) == 1


@each_overflow
def test_its_numbers_are_read(provider, error, counts):
    failed = Failure.of_response(400, {}, json.dumps({"error": error}).encode())
    assert counts_in(f"{failed.places} {failed.message}") == counts


@pytest.mark.parametrize(
    "said",
    [
        "Too many tokens, please wait before trying again.",
        "Rate limit of 30,000 input tokens per minute exceeded. Reduce the prompt length.",
        "Quota for input tokens exceeded for this minute.",
        "max_tokens: 300000 > 64000, which is the maximum allowed number of output tokens",
        "Invalid 'input[0].file_data': string too long.",
    ],
)
def test_other_limits_are_not_the_context(server, connect, said):
    server.queue.append(failure(429, said))
    assert not is_past_context(said) and connect("openai").chat("Hi").text == "Hello there"
