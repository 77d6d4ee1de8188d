"""Files in turns that are not the user's."""

import json

from make_documents import dot

from filecontent import ChatMessage, ChatRole, FileContent, TextContent, ToolCall, prepare

CLAUDE = "anthropic/claude-haiku-4-5"


def test_the_files_of_an_assistant_go_in_a_user_turn_before_it():
    file = FileContent.from_bytes(dot(), filename="dot.png")
    messages = [
        ChatMessage.from_user("Draw a dot."),
        ChatMessage(ChatRole.ASSISTANT, [TextContent("Here it is."), file]),
        ChatMessage.from_user("What colour is it?"),
    ]
    turns = prepare(messages, CLAUDE).json()["messages"]
    assert [turn["role"] for turn in turns] == ["user", "assistant", "user"]
    assert "next message has these files" in json.dumps(turns[0])
    assert turns[0]["content"][-1]["type"] == "image"


def test_the_result_of_a_tool_counts_towards_the_tokens():
    call = ToolCall("look", {}, id="a")

    def tokens(result):
        messages = [
            ChatMessage.from_user("Look."),
            ChatMessage.from_assistant(tool_calls=[call]),
            ChatMessage.from_tool(result, call),
        ]
        return prepare(messages, CLAUDE).estimate.tokens

    assert tokens("word " * 1000) > tokens("word") + 900
