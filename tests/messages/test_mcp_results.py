import base64

import pytest
from bodies import payloads
from histories import PDF, PNG
from make_media import wav
from mcp.types import CallToolResult

from filecontent import ChatMessage, ToolCall, prepare
from filecontent.errors import InvalidInputError

CALL = ToolCall("lookup", {}, "c1")


def encoded(data):
    return base64.b64encode(data).decode()


def text(said):
    return {"type": "text", "text": said}


def answer(result):
    return ChatMessage.from_tool(result, CALL).tool_call_result


IMAGE = {"type": "image", "data": encoded(PNG), "mimeType": "image/png"}
RESULT = {
    "content": [
        text("Found"),
        IMAGE,
        {"type": "audio", "data": encoded(wav()), "mimeType": "audio/wav"},
        {"type": "resource", "resource": {"uri": "file:///a/my%20b.pdf?v=1", "blob": encoded(PDF)}},
        {"type": "resource", "resource": {"uri": "notes://7", "text": "In Oslo"}},
        {"type": "resource_link", "uri": "file:///big.csv", "name": "big"},
    ],
    "structuredContent": {"total": 7, "logo": IMAGE},
    "isError": True,
}
TYPED = CallToolResult.model_validate(RESULT)


@pytest.mark.parametrize("result", [RESULT, TYPED, TYPED.model_dump()], ids=range(3))
def test_every_kind_of_block(result):
    message = ChatMessage.from_tool(result, CALL)
    found, picture, sound, document, note, link, structured = message.tool_call_result.result
    assert [picture.data, sound.data, document.data] == [PNG, wav(), PDF]
    assert (document.filename, document.mime_type) == ("my b.pdf", "application/pdf")
    assert (found.text, note.text) == ("Found", "[The resource notes://7]\nIn Oslo")
    assert "file:///big.csv" in link.text
    assert '"total": 7' in structured.text and encoded(PNG) not in structured.text
    assert message.tool_call_result.error
    assert ChatMessage.from_dict(message.to_dict()) == message


def test_its_images_reach_the_model():
    asked = [ChatMessage.from_user("Go"), ChatMessage.from_assistant(tool_calls=[CALL])]
    told = ChatMessage.from_tool({"content": [IMAGE]}, CALL)
    assert payloads(prepare([*asked, told], "openai-chat/gpt-5")) == [PNG]


@pytest.mark.parametrize(
    ("said", "structured"), [('{"a":1}', {"a": 1}), ("7", {"result": 7}), ("x", {"result": "x"})]
)
def test_structured_content_is_not_said_twice(said, structured):
    result = answer({"content": [text(said)], "structuredContent": structured})
    assert [part.text for part in result.parts] == [said] and not result.error


@pytest.mark.parametrize(
    "own", [{"content": []}, {"content": ["a"]}, {"content": [text("a")], "page": 2}]
)
def test_a_tools_own_dict_stays_json(own):
    assert answer(own).result == own


def test_an_empty_result():
    assert answer(CallToolResult(content=[])).result == ""


@pytest.mark.parametrize("block", [{"type": "hologram"}, {"type": "resource", "resource": {}}])
def test_a_block_that_cannot_be_read_is_refused(block):
    with pytest.raises(InvalidInputError, match="MCP"):
        answer({"content": [block], "isError": False})


@pytest.mark.parametrize(
    ("uri", "name"),
    [
        ("https://ann:secret@files.example?sig=secret", "files.example"),
        ("https://ann:secret@files.example/logo@2x.png#top", "logo@2x.png"),
        ("data:text/plain;base64,c2VjcmV0", None),
    ],
)
def test_a_blobs_name_holds_no_secret(uri, name):
    block = {"type": "resource", "resource": {"uri": uri, "blob": "c2VjcmV0"}}
    message = ChatMessage.from_tool({"content": [block]}, origin=ToolCall("read", {}, id="1"))
    assert [file.filename for file in message.attachments()] == [name]


def test_a_text_block_needs_text():
    result = {"content": [{"type": "text", "text": None}], "isError": False}
    with pytest.raises(InvalidInputError, match="incomplete"):
        ChatMessage.from_tool(result, origin=ToolCall("read", {}, id="1"))
