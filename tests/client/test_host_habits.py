"""Where a host of Chat Completions counts, sees or fails in a way of its own."""

import json
from io import BytesIO

import pytest
from PIL import Image
from servers import Reply, failure, stream_reply, whole_reply

from filecontent import ChatMessage, Client, FileContent, Profile, ToolCall, prepare
from filecontent.batch import run_batch
from filecontent.errors import (
    AuthenticationError,
    ContextLengthError,
    FileRefusedError,
    ProviderError,
    RateLimitError,
)
from filecontent.models.prices import input_cost

MODERATED = {"code": 403, "metadata": {"reasons": ["violence"], "flagged_input": "my secret"}}


def ask(server, model, messages="Hi", **params):
    with Client(model, base_url=server.url, api_key="sk-SECRET", profile=model) as client:
        return client.chat(messages, **params)


def picture(size=(64, 64)):
    Image.new("RGB", size, "red").save(data := BytesIO(), "PNG")
    return FileContent.from_bytes(data.getvalue(), filename="a.png")


@pytest.mark.parametrize("completion", [9, 103], ids=["xai", "openai"])
def test_reasoning_is_counted_once(server, completion):
    usage = {"prompt_tokens": 32, "completion_tokens": completion, "total_tokens": 135}
    usage["completion_tokens_details"] = {"reasoning_tokens": 94}
    server.answer = Reply(whole_reply("openai-chat", "Hello") | {"usage": usage})
    counted = ask(server, "xai/grok-4.5").meta["usage"]
    assert (counted["completion_tokens"], counted["total_tokens"]) == (103, 135)


@pytest.mark.parametrize(
    "model",
    [
        "deepseek/deepseek-flash",
        "deepseek/deepseek-v4-flash",
        "together/zai-org/GLM-5.3-Flash",
        "xai/grok-3",
    ],
)
def test_these_see_images(server, model):
    assert ask(server, model, [picture(), "What?"]).meta["report"][0]["sent_as"] == "native"
    assert b"image_url" in server.chats[0].body


@pytest.mark.parametrize(
    "model", ["deepseek/deepseek-v4-pro", "together/zai-org/GLM-5.3", "xai/grok-3-mini"]
)
def test_their_relatives_do_not(model):
    assert not Profile.of(model).sees_images


@pytest.mark.parametrize(("count", "is_shrunk"), [(14, False), (15, True)])
def test_deepseek_takes_smaller_images_from_the_fifteenth(count, is_shrunk):
    request = prepare([picture((5000, 8 + n)) for n in range(count)], "deepseek/deepseek-flash")
    assert max(media.pixels[0] for media in request._fitted.media()) == (
        4096 if is_shrunk else 5000
    )


def test_qwen_on_groq():
    profile = Profile.of(model := "groq/qwen/qwen3.8-27b")
    assert (profile.max_images, profile.max_request_bytes) == (3, 20_000_000)
    assert 2048 <= prepare([picture()], model).report[0].tokens < 2100


def test_a_retired_grok_is_the_model_that_answers():
    pytest.importorskip("genai_prices")
    old, new = "xai/grok-4-1-fast-reasoning", "xai/grok-4.3"
    assert Profile.of(old) == Profile.of(new)
    assert input_cost(old, 1000) == input_cost(new, 1000) > 0


def test_deepseek_takes_another_models_tool_call(server):
    call = ToolCall("lookup", {}, "c1")
    history = [
        ChatMessage.from_user("Hi"),
        ChatMessage.from_assistant(tool_calls=[call]),
        ChatMessage.from_tool("Found.", call),
    ]
    assert ask(server, "deepseek/deepseek-flash", history).text == "Hello there"
    assert "reasoning_content" not in prepare(history, "groq/any").json()["messages"][1]


def test_groqs_overflow_without_a_code(server):
    server.answer = failure(400, "Please reduce the length of the messages or completion.")
    with pytest.raises(ContextLengthError):
        ask(server, "groq/any")


def passed_on(raw):
    return failure(400, "Provider returned error", code=400, metadata={"raw": raw})


@pytest.mark.parametrize(
    "spell",
    [str, lambda s: json.dumps({"error": {"message": s}}), lambda s: {"message": s}],
)
def test_openrouter_tells_its_providers_error(server, spell):
    server.answer = passed_on(spell("top_k is too high for sk-SECRET"))
    with pytest.raises(ProviderError, match="top_k is too high") as caught:
        ask(server, "openrouter/anthropic/claude-haiku-4.5")
    assert "SECRET" not in str(caught.value)


def test_a_file_that_openrouters_provider_refuses_is_named(server):
    server.answer = passed_on(json.dumps({"error": {"message": "Could not process image"}}))
    with pytest.raises(FileRefusedError) as caught:
        ask(server, "openrouter/anthropic/claude-haiku-4.5", [picture(), "What?"])
    assert caught.value.files == ("a.png",)


@pytest.mark.parametrize("code", ["too_many_requests", "no_capacity"])
def test_azures_lack_of_room_within_a_stream_is_retried(server, code):
    error = {"type": "error", "error": {"code": code, "message": "Busy."}}
    server.queue.append(stream_reply("openai", [error]))
    with Client("azure/gpt-5", base_url=server.url, api_key="key") as client:
        assert "".join(client.stream("Hi")) == "Hello there"


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (400, "Incorrect API key provided: xa***yz.", AuthenticationError),
        (400, {"message": "No.", "code": "billing_hard_limit_reached"}, AuthenticationError),
        (200, {"message": "No.", "code": "no_capacity"}, RateLimitError),
        (200, {"message": "No.", "code": "too_many_requests"}, RateLimitError),
        (403, {"message": "Your input was flagged", **MODERATED}, ProviderError),
        (403, {"message": "No.", "code": 403}, AuthenticationError),
    ],
)
def test_each_error_has_its_class(server, status, error, kind):
    server.answer = Reply({"error": error}, status)
    client = Client("groq/any", base_url=server.url, api_key="sk-SECRET", max_retries=0)
    with client, pytest.raises(ProviderError) as caught:
        client.chat("Hi")
    assert type(caught.value) is kind and "my secret" not in str(caught.value)


def test_a_moderated_file_does_not_stop_a_batch(server, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(name, "utf-8")
    server.queue.append(failure(403, "Your input was flagged", **MODERATED))
    with Client("groq/any", base_url=server.url, api_key="key") as client:
        files = sorted(tmp_path.glob("*.txt"))
        tally = run_batch(client, files, "What?", tmp_path / "out.jsonl", concurrency=1)
    assert (tally.answered, tally.failed) == (2, 1)
