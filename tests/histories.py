"""A history with every kind of part, in our classes or in Haystack's."""

import base64

from make_media import image, pdf

import filecontent

PNG = image(40, 30)
HI = [filecontent.ChatMessage.from_user("Hi")]
PDF = pdf("The vault code is 7391.")


def every_part(library=filecontent):
    png, document = (base64.b64encode(data).decode() for data in (PNG, PDF))
    file = library.FileContent(document, filename="vault.pdf", extra={"mine": [1]})
    picture = library.ImageContent(png, detail="low", meta={"page": 1})
    first = library.ToolCall("lookup", {"key": "é"}, "call_1", {"note": 1})
    second = library.ToolCall("lookup", {}, "call_2")
    message = library.ChatMessage
    return [
        message.from_system("Be brief.", meta={"version": 2}),
        message.from_user(content_parts=["Look:", picture, file], name="ann"),
        message.from_assistant("One moment.", tool_calls=[first, second], reasoning="Hmm."),
        message.from_tool([library.TextContent("Found:"), picture, file], first),
        message.from_tool("No such key.", second, error=True),
        message.from_user("Well?"),
    ]
