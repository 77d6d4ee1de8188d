import json

import orjson
import pytest
from bodies import asking, file
from histories import HI
from servers import MODELS

from filecontent import Profile, prepare
from filecontent.errors import InvalidInputError
from filecontent.wire import JsonBody, body
from filecontent.wire.body import JoinedText


@pytest.mark.parametrize(("count", "repeats"), [(1, 300_000), (3000, 100)])
def test_much_text_is_written_a_little_at_a_time(monkeypatch, count, repeats):
    sizes, dumps = [], orjson.dumps

    def measured(*arguments):
        sizes.append(len(text := dumps(*arguments)))
        return text

    monkeypatch.setattr(orjson, "dumps", measured)
    tree = {"a": [{"text": 'é"😀\nabc' * repeats, "n": None}] * count, 1: []}
    body = JsonBody(tree)
    written = b"".join(body.slices())
    assert written == dumps(tree, option=orjson.OPT_NON_STR_KEYS) and body.size == len(written)
    assert max(sizes) < body.size / 5


def test_a_long_text_is_the_same_in_the_body_and_the_dict(provider):
    lines, model = file(b"A line.\n" * 150_000, "a.txt"), MODELS[provider]
    profile = Profile.of(model).replace(context_tokens=None, max_input_tokens=None)
    request = prepare(asking(lines), model, profile=profile)
    assert json.loads(b"".join(request._fitted.body.slices())) == request.json()
    assert json.dumps(request.json()).count("A line.") == 150_000


def test_a_text_in_pieces_is_one_string_though_the_tree_was_thought_short():
    body = JsonBody({"text": JoinedText(["a", "b"])}, characters=2)
    assert b"".join(body.slices()) == b'{"text":"ab"}'


def test_a_parameter_that_holds_itself():
    loop = ["x" * 10_000]
    loop.append(loop)
    with pytest.raises(InvalidInputError, match="JSON"):
        prepare(HI, "openai/m", metadata=loop)


@pytest.mark.parametrize("options", [(), ("prompt_cache_breakpoint",)])
def test_a_profiles_options_do_not_rename_the_output_limit(options):
    for profile, name in (("openai-chat", "max_completion_tokens"), ("compatible", "max_tokens")):
        changed = Profile.of(profile).replace(options=options)
        assert prepare(HI, "openai-chat/m", profile=changed, max_tokens=9).json()[name] == 9


def test_a_text_in_pieces_is_written_in_slices(monkeypatch):
    sizes, dumps = [], body.dumps
    monkeypatch.setattr(body, "dumps", lambda *a: sizes.append(len(text := dumps(*a))) or text)
    body.JsonBody({"messages": [{"text": body.joined(["x" * 10**6] * 4)}]})
    assert max(sizes) < 10**6
