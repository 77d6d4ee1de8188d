"""How each API spells parameters, options, tool results and names."""

import json

import pytest
from bodies import TARGETS, asking, checked, file, payloads, words
from histories import PDF, PNG, every_part
from hypothesis import given
from hypothesis import strategies as st
from make_media import image, wav
from servers import MODELS

from filecontent import ChatMessage, ChatRole, FileContent, TextContent, ToolCall, prepare
from filecontent.document.markers import quoted
from filecontent.errors import InvalidInputError

SCHEMA = {
    "type": "object",
    "properties": {"total_due": {"type": "number"}},
    "required": ["total_due"],
}
TOOL = {
    "name": "lookup",
    "description": "Finds.",
    "parameters": {"type": "object", "properties": {}},
}
OPTIONS = {
    "citations": {"enabled": True},
    "title": "A title",
    "context": "Some context",
    "cache_control": {"type": "ephemeral", "ttl": "1h"},
    "detail": "low",
    "media_resolution": "high",
    "customer": "PRIVATE",
}
each_target = pytest.mark.parametrize("target", TARGETS)


@each_target
def test_a_whole_history_is_valid_and_unchanged(target):
    history = every_part()
    text = words(checked(history, target, tools=[TOOL], max_tokens=50))
    assert all(
        said in text for said in ("Be brief.", "Look:", "One moment.", "No such key.", "Well?")
    )
    assert history == every_part()


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("openai", {"max_output_tokens": 9, "store": False}),
        ("openai-chat", {"max_completion_tokens": 9}),
        ("compatible", {"max_tokens": 9}),
        ("anthropic", {"max_tokens": 9}),
        ("gemini", {"generationConfig": {"maxOutputTokens": 9}}),
        ("bedrock", {"inferenceConfig": {"maxTokens": 9}}),
        ("ollama", {"options": {"num_ctx": 4096, "num_predict": 9}, "truncate": False}),
    ],
)
def test_max_tokens_and_defaults(target, expected):
    assert expected.items() <= checked(asking(), target, max_tokens=9).json().items()


def test_other_parameters_pass_through_without_being_changed():
    options = {"num_gpu": 0}
    body = prepare(asking(), "ollama/m", options=options, think=True, temperature=0).json()
    assert body["think"] and body["options"] == {"num_ctx": 4096, "num_gpu": 0, "temperature": 0}
    assert options == {"num_gpu": 0}
    own_tool = {"type": "web_search_20250305", "name": "web_search"}
    assert prepare(asking(), "anthropic/m", tools=[own_tool]).json()["tools"] == [own_tool]
    for wrong in ({"stream": True}, {"seed": object()}):
        with pytest.raises(InvalidInputError):
            prepare(asking(), "openai/m", **wrong)


@pytest.mark.parametrize(
    ("target", "known"),
    [
        ("openai", {"detail"}),
        ("openai-chat", {"detail"}),
        ("mistral", {"detail"}),
        ("anthropic", {"citations", "A title", "Some context", "1h"}),
        ("bedrock", {"citations", "Some context", "1h"}),
        ("gemini", {"MEDIA_RESOLUTION_HIGH"}),
        ("ollama", set()),
        ("compatible", set()),
    ],
)
def test_options_reach_only_those_who_know_them(target, known):
    signs = {
        "detail",
        "citations",
        "A title",
        "Some context",
        "1h",
        "MEDIA_RESOLUTION_HIGH",
        "PRIVATE",
    }
    files = [
        file(data, name, extra=OPTIONS)
        for data, name in ((PDF, "a.pdf"), (PNG, "b.png"), (b"Hi", "c.txt"))
    ]
    request = checked(asking(*files), target)
    assert {sign for sign in signs if f'"{sign}"' in json.dumps(request.json())} == known
    assert all(name in words(request) for name in ("a.pdf", "b.png", "c.txt"))


def test_anthropic_cites_all_documents_or_none_and_takes_four_cache_marks():
    marked = [file(PDF, extra={"cache_control": True}) for _ in range(6)]
    cited = file(b"Some text", "a.txt", extra={"citations": True})
    blocks = checked(asking(*marked, cited), "anthropic").json()["messages"][0]["content"][:7]
    assert all(block["citations"] == {"enabled": True} for block in blocks)
    assert ["cache_control" in block for block in blocks] == [False] * 2 + [True] * 4 + [False]
    assert blocks[6]["source"] == {"type": "text", "media_type": "text/plain", "data": "Some text"}


def test_claude_on_bedrock_sees_a_pdfs_pictures_and_is_told_its_name():
    name = "John's  보고서.pdf"
    request = checked([ChatMessage.from_user(content_parts=[file(PDF, name)] * 2)], "bedrock")
    label, document, *_ = request.json()["messages"][0]["content"]
    assert name in label["text"] and document["document"]["citations"] == {"enabled": True}
    checked([ChatMessage.from_user(content_parts=[file(PDF)])], "bedrock")
    with_schema = checked(asking(file(PDF)), "bedrock", schema=SCHEMA)
    assert "7391" in words(with_schema) and "citations" not in str(with_schema.json())


def test_a_pdf_gets_a_filename_that_agrees_with_its_type():
    def sent_name(name):
        content = checked(asking(file(PDF, name)), "openai-chat").json()["messages"][0]["content"]
        return content[-2]["file"]["filename"]

    assert [*map(sent_name, [None, "scan", "A.PDF"])] == ["file-1.pdf", "scan.pdf", "A.PDF"]


@pytest.mark.parametrize(
    ("data", "stated", "sent"),
    [
        (wav(), "audio/wave", "audio/wav"),
        (image(9, 9, "JPEG"), "image/jpg", "image/jpeg"),
        (PDF, "Application/PDF; qs=0.001", "application/pdf"),
        (PDF, "application/octet-stream", "application/pdf"),
        (PNG, "image/jpeg", "image/png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wire_has_the_true_type(data, stated, sent):
    attached = file(data, mime_type=stated)
    part = checked(asking(attached), "gemini").json()["contents"][0]["parts"][0]
    assert (part["inlineData"]["mimeType"], attached.mime_type) == (sent, stated)


@each_target
def test_files_in_tool_results_arrive_as_files(target):
    request = checked(
        every_part()[2:] if target != "bedrock" else asking() + every_part()[2:], target
    )
    takes_pdfs = target not in ("ollama", "compatible")
    assert payloads(request) == ([PNG, PDF] if takes_pdfs else [PNG])
    assert takes_pdfs or "7391" in words(request)


def test_openai_chat_gets_a_tools_files_after_all_the_tool_replies():
    messages = checked(every_part()[2:], "openai-chat").json()["messages"]
    assert [m["role"] for m in messages] == ["assistant", "tool", "tool", "user", "user"]
    assert payloads({"turn": messages[3]}) == [PNG, PDF]
    roles = [m["role"] for m in checked(every_part()[2:5], "mistral").json()["messages"]]
    assert roles == ["assistant", "tool", "tool", "assistant", "user"]


@pytest.mark.parametrize("call_id", [None, "toolu_01:strange/id" * 9])
def test_calls_and_results_stay_paired_whatever_their_ids(call_id):
    call = ToolCall("lookup", {}, call_id)
    history = [
        *asking(),
        ChatMessage.from_assistant(tool_calls=[call]),
        ChatMessage.from_tool("", call),
    ]
    for target in TARGETS:
        checked(history, target)
    _, asked, answered = checked(history, "mistral").json()["messages"]
    assert asked["tool_calls"][0]["id"] == answered["tool_call_id"]
    assert len(answered["tool_call_id"]) == 9 and answered["tool_call_id"].isalnum()


@each_target
@pytest.mark.parametrize("role", [ChatRole.SYSTEM, ChatRole.ASSISTANT, ChatRole.TOOL])
def test_a_file_in_any_role_is_delivered(target, role):
    message = ChatMessage(
        role, [TextContent("Note"), file(PNG, "a.png"), file(b"Plain words", "b.txt")]
    )
    request = checked([*asking(), message, *asking()], target)
    assert (
        payloads(request) == [PNG] and "Plain words" in words(request) and "Note" in words(request)
    )


@given(st.sampled_from(TARGETS), st.text(min_size=1))
def test_any_filename_is_legal_and_told(target, name):
    text = words(
        checked(
            asking(
                file(PDF, name), file(PNG, name), file(b"Hi there", name, mime_type="text/plain")
            ),
            target,
        )
    )
    assert text.count(quoted(name)) >= 2


@given(
    st.sampled_from(list(MODELS)),
    st.lists(
        st.text() | st.integers(1, 400).map(lambda side: image(side, side, noise=True)),
        min_size=1,
        max_size=4,
    ),
    st.booleans(),
)
def test_the_streamed_body_is_the_json_and_has_its_length(provider, parts, as_base64):
    parts = [part if isinstance(part, str) else file(part) for part in [*parts, PDF]]
    if as_base64:
        parts = [p if isinstance(p, str) else FileContent(p.base64_data) for p in parts]
    request = prepare([ChatMessage.from_user(content_parts=parts)], MODELS[provider])
    streamed = b"".join(request._fitted.body.slices())
    assert json.loads(streamed) == request.json() and len(streamed) == request._fitted.body.size


@each_target
def test_a_users_own_data_under_an_options_key_is_not_sent(target):
    own = {"context": {"user": "PRIVATE"}, "detail": "PRIVATE", "cache_control": "PRIVATE"}
    files = [file(data, extra=own | {"media_resolution": 2}) for data in (PDF, PNG)]
    assert "PRIVATE" not in str(checked(asking(*files), target).json())


def test_a_file_keeps_its_name_under_another_providers_profile(provider):
    table = file(b"a,b\n1,2\n", "table.csv", extra={"citations": True})
    assert "table.csv" in words(prepare(asking(table), MODELS[provider], profile="anthropic"))


def test_a_tool_result_that_is_data_goes_as_json(provider):
    call = ToolCall("lookup", {}, "c1")
    answer = ChatMessage.from_tool({"city": "Oslo"}, call)
    assert ChatMessage.from_dict(answer.to_dict()) == answer
    history = [*asking(), ChatMessage.from_assistant(tool_calls=[call]), answer]
    assert '{"city": "Oslo"}' in str(checked(history, provider, tools=[]).json())


def test_what_an_api_cannot_be_asked_is_refused():
    blank = ChatMessage.from_user(" ")
    for history in ([blank], [*asking(), ChatMessage.from_assistant("Yes"), blank], None):
        with pytest.raises(InvalidInputError):
            prepare(history, "anthropic/m")
    with pytest.raises(InvalidInputError, match="stop"):
        prepare(asking(), "openai/m", stop="END")
