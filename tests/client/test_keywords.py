"""A near miss of one of our keywords is refused, and no vendor's parameter is."""

import asyncio
import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from filecontent import AsyncClient, Client, prepare
from filecontent.batch import run_batch
from filecontent.errors import InvalidInputError
from filecontent.keywords import refuse_near_misses

ABSENT = Path("absent.pdf")  # reading it would raise another error
ARGUMENTS = {
    "chat": ([ABSENT],),
    "stream": ([ABSENT],),
    "extract": ([ABSENT], int),
    "extraction": ([ABSENT], int),
    "explore": (ABSENT, "Why?"),
    "ask_in_parts": (ABSENT, "Why?"),
}


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("max_token", "max_tokens"),
        ("maxtokens", "max_tokens"),
        ("temprature", "temperature"),
        ("shema", "schema"),
        ("citations", "cite"),
        ("stirct", "strict"),
        ("tool", "tools"),
        ("accept_loss", "accept_lost"),
        ("profle", "profile"),
    ],
)
def test_the_right_word_is_suggested(word, meant):
    with pytest.raises(InvalidInputError, match=rf"{word}.*Did you mean {meant}\?"):
        prepare([ABSENT], "openai/gpt-5", **{word: 1})


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("method", ARGUMENTS)
def test_nothing_is_read_or_sent(connect, server, kind, method):
    call = getattr(connect("openai", kind), method)
    with pytest.raises(InvalidInputError, match="Did you mean max_tokens"):
        if inspect.iscoroutine(result := call(*ARGUMENTS[method], max_token=5)):
            asyncio.run(result)
    assert not server.requests


def test_a_calls_own_keywords_count_too(connect, tmp_path):
    with pytest.raises(InvalidInputError, match="Did you mean max_steps"):
        connect("openai").explore(ABSENT, "Why?", max_step=3)
    with pytest.raises(InvalidInputError, match="Did you mean concurrency"):
        run_batch(connect("openai"), [ABSENT], "Why?", tmp_path / "out.jsonl", concurency=2)


def test_the_command_refuses_it_too():
    command = ["ask", str(ABSENT), "Why?", "-m", "openai/gpt-5", "--dry-run", "-p", "temprature=0"]
    done = subprocess.run([sys.executable, "-m", "filecontent", *command], capture_output=True)
    assert done.returncode and b"Did you mean temperature?" in done.stderr


def test_such_a_word_can_be_sent_all_the_same(send, server):
    send("ollama", "Hi", max_token=5, check_spelling=False)
    sent = server.chats[0].body
    assert b'"max_token"' in sent and b"check_spelling" not in sent


def assert_none_is_refused(words):
    assert len(words) > 10
    for function in (prepare, run_batch, *(getattr(Client, name) for name in ARGUMENTS)):
        refuse_near_misses(dict.fromkeys(words, 1), function)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("openai.types.responses.response_create_params", "ResponseCreateParamsBase"),
        ("openai.types.chat.completion_create_params", "CompletionCreateParamsBase"),
        ("anthropic.types.message_create_params", "MessageCreateParamsBase"),
        ("anthropic.types.beta.message_create_params", "MessageCreateParamsBase"),
        ("google.genai.types", "GenerateContentConfig"),
        ("mistralai.client.models", "ChatCompletionRequest"),
        ("ollama", "Options"),
    ],
)
def test_no_parameter_of_an_sdk_is_refused(module, name):
    pytest.importorskip(module)
    request = getattr(import_module(module), name)
    fields = getattr(request, "model_fields", {})
    aliases = [field.alias for field in fields.values() if field.alias]
    assert_none_is_refused([*(fields or request.__annotations__), *aliases])


def test_no_parameter_of_bedrock_is_refused():
    service = pytest.importorskip("botocore.session").Session().get_service_model("bedrock-runtime")
    members = service.operation_model("Converse").input_shape.members
    assert_none_is_refused([*members, *members["inferenceConfig"].members])


def test_no_parameter_of_a_compatible_server_is_refused():
    words = """top_k top_a top_n min_p min_tokens max_new_tokens json_schema cache_prompt cache_salt
    models stop_token_ids temperature_last timeout_ms citation_options think format keep_alive"""
    assert_none_is_refused(words.split())
