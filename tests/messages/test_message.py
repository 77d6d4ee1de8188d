import json
import pickle

import pytest
from haystack import dataclasses as haystack
from histories import PDF, every_part
from hypothesis import given
from hypothesis import strategies as st

from filecontent import ChatMessage, ChatRole, FileContent, FileContentError, ToolCall

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def test_dicts_match_haystacks_in_both_directions():
    for ours, theirs in zip(every_part(), every_part(haystack), strict=True):
        assert ours.to_dict() == theirs.to_dict()
        assert ChatMessage.from_dict(json.loads(json.dumps(theirs.to_dict()))) == ours
        assert haystack.ChatMessage.from_dict(ours.to_dict()) == theirs


def test_a_file_from_disk_has_haystacks_dict(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(PDF)
    ours, theirs = (
        kind.from_file_path(path, extra={"a": 1}) for kind in (FileContent, haystack.FileContent)
    )
    assert ours.to_dict() == theirs.to_dict()


@pytest.mark.parametrize(
    "name", ["ChatMessage", "FileContent", "ImageContent", "ToolCall", "ToolCallResult"]
)
def test_every_public_name_of_haystacks_is_there(name):
    import filecontent

    public = {attribute for attribute in dir(getattr(haystack, name)) if attribute[0] != "_"}
    assert public <= set(dir(getattr(filecontent, name)))


def test_properties_match_haystacks():
    def facts(m):
        counts = map(len, (m, m.files, m.images, m.tool_calls, m.tool_call_results, m.reasonings))
        firsts = (m.file, m.image, m.tool_call, m.tool_call_result, m.reasoning)
        return (
            m.role.value,
            m.name,
            m.meta,
            m.text,
            m.texts,
            [*counts],
            [f and f.to_dict() for f in firsts],
        )

    assert [*map(facts, every_part())] == [*map(facts, every_part(haystack))]
    assert every_part()[0].is_from("system") and every_part()[1].is_from(ChatRole.USER)


def test_openai_dicts_match_haystacks_in_both_directions():
    for at in (0, 1, 2, 4, 5):
        spelled = every_part(haystack)[at].to_openai_dict_format()
        assert every_part()[at].to_openai_dict_format() == spelled
        theirs = haystack.ChatMessage.from_openai_dict_format(spelled)
        assert ChatMessage.from_openai_dict_format(spelled).to_dict() == theirs.to_dict()
    with pytest.raises(ValueError, match="prepare"):
        every_part()[3].to_openai_dict_format()


def test_haystacks_earlier_dicts_are_read():
    expected = ChatMessage.from_user("Hi")
    assert ChatMessage.from_dict({"role": "user", "content": "Hi"}) == expected
    assert ChatMessage.from_dict({"_role": "user", "_content": [{"text": "Hi"}]}) == expected


def test_a_history_can_be_pickled():
    assert pickle.loads(pickle.dumps(every_part())) == every_part()


@pytest.mark.parametrize(
    "build",
    [
        lambda: ChatMessage.from_user(content_parts="hello"),
        lambda: ChatMessage.from_user(content_parts=[]),
        lambda: ChatMessage.from_user(content_parts=[b"SECRET"]),
        lambda: ChatMessage.from_user(["hello"]),
        lambda: ChatMessage.from_user(),
        lambda: ChatMessage.from_user("a", content_parts=["b"]),
        lambda: ChatMessage.from_tool([b"SECRET"], ToolCall("f", {})),
        lambda: ChatMessage.from_dict({"content": "SECRET"}),
        lambda: ChatMessage.from_dict({"role": "robot", "content": "SECRET"}),
        lambda: ChatMessage.from_dict({"role": "user", "content": [{"video": "SECRET"}]}),
        lambda: ChatMessage.from_dict({"role": "user", "content": [{"file": {"data": "SECRET"}}]}),
        lambda: ChatMessage.from_openai_dict_format({"role": "user", "content": [{"x": "SECRET"}]}),
    ],
)
def test_bad_input_is_a_value_error_that_quotes_no_content(build):
    with pytest.raises(ValueError) as caught:
        build()
    assert isinstance(caught.value, FileContentError) and "SECRET" not in str(caught.value)


@given(
    st.lists(st.text() | st.binary(min_size=1), min_size=1), st.dictionaries(st.text(), JSON_VALUES)
)
def test_any_message_survives_json(parts, meta):
    parts = [p if isinstance(p, str) else FileContent.from_bytes(p, extra=meta) for p in parts]
    for message in (
        ChatMessage.from_user(content_parts=parts, meta=meta),
        ChatMessage.from_tool(parts, ToolCall("f", meta)),
    ):
        assert ChatMessage.from_dict(json.loads(json.dumps(message.to_dict()))) == message


def test_pydantic_can_build_and_dump_a_file():
    from pydantic import TypeAdapter

    adapter, attached = TypeAdapter(FileContent), FileContent.from_bytes(PDF)
    assert adapter.validate_python({"base64_data": attached.base64_data}) == attached
    assert adapter.validate_json(adapter.dump_json(attached)) == attached
