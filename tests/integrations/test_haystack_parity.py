"""The same input, given to Haystack's classes and to ours."""

import json

import pytest

import filecontent

haystack = pytest.importorskip("haystack.dataclasses")
pytest.importorskip("haystack", minversion="3.6")

TEXT = {"type": "text", "text": "a"}
REFUSAL = {"type": "refusal", "refusal": "no"}
CONTENTS = [
    *(None, "", "a", 0, 7, {}, [], ["a"], [TEXT], [TEXT, TEXT], [TEXT, REFUSAL]),
    *([REFUSAL, REFUSAL], [{"type": "file", "file": {"file_id": "f"}}]),
    [{"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}],
]
OTHER_FIELDS = [
    *({}, {"refusal": "no"}, {"refusal": "never"}, {"tool_calls": []}),
    *({"tool_calls": [{"id": "1"}]}, {"tool_calls": [{"function": {"name": "f"}}]}),
]


def outcome(action, *arguments):
    try:
        return action(*arguments)
    except ValueError:
        return ValueError


@pytest.mark.parametrize("role", ["user", "system", "developer", "assistant", "tool", "robot"])
def test_openai_dicts_are_read_or_refused_alike(role):
    def read(library, message):
        return library.ChatMessage.from_openai_dict_format(message).to_dict()

    for content in CONTENTS:
        for others in OTHER_FIELDS:
            message = {"role": role, "content": content, **others}
            assert outcome(read, filecontent, message) == outcome(read, haystack, message), message


@pytest.mark.parametrize("role", ["user", "system", "assistant", "tool"])
@pytest.mark.parametrize(
    "content", [[], [{"text": ""}], [{"tool_call": {"tool_name": "f", "arguments": {}, "id": "1"}}]]
)
def test_openai_dicts_are_written_or_refused_alike(role, content):
    def write(library):
        message = library.ChatMessage.from_dict({"role": role, "content": content})
        return message.to_openai_dict_format()

    assert outcome(write, filecontent) == outcome(write, haystack)


@pytest.mark.parametrize("library", [filecontent, haystack])
def test_a_tool_result_needs_its_origin(library):
    with pytest.raises(ValueError, match="`origin`"):
        library.ToolCallResult.from_dict({"result": "a", "error": False})


@pytest.mark.parametrize("result", [{"total": 3}, 4.5, 0, None, [1, 2], [{"a": "é"}]])
def test_the_fitter_passes_on_a_tools_data_as_json(result):
    from filecontent.integrations.haystack import FileFitter

    call = haystack.ToolCall("count", {}, "1")
    messages = [
        haystack.ChatMessage.from_user("How many?"),
        haystack.ChatMessage.from_assistant(tool_calls=[call]),
        haystack.ChatMessage.from_tool(result, call),
    ]
    answer = FileFitter("openai-chat/gpt-5.5").run(messages)["messages"][-1].tool_call_result
    assert (json.loads(answer.result), answer.origin) == (result, call)
