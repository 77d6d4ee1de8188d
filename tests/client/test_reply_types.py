"""A reply's `report` and `usage` have the keys and the types that editors are told of."""

import json
from dataclasses import dataclass
from typing import get_type_hints

from pydantic import TypeAdapter
from servers import provider_reply

from filecontent import ChatMessage, DeliveryDict, FileContent, Usage
from filecontent.wire.draft import Draft

NOTE = FileContent.from_bytes(b"Total: 7", filename="note.txt")


def test_a_reply_has_the_declared_keys(connect, provider):
    reply = connect(provider).chat([NOTE, "What is the total?"])
    assert [set(one) for one in reply.report] == [set(get_type_hints(DeliveryDict))]
    assert Usage.__required_keys__ <= set(reply.meta["usage"]) <= set(get_type_hints(Usage))
    assert (reply.report, reply.usage) == (reply.meta["report"], reply.meta["usage"])
    stored = ChatMessage.from_dict(json.loads(json.dumps(reply.to_dict())))
    assert (stored.report, stored.usage) == (reply.report, reply.usage)


def test_every_declared_count_is_produced():
    draft = Draft()
    draft.count(10, 2, 3, 4)
    assert set(draft.meta["usage"]) == set(get_type_hints(Usage))


def test_a_message_that_is_no_reply_has_no_files_and_no_tokens():
    message = ChatMessage.from_user("Hi")
    assert message.report == [] and message.usage == dict.fromkeys(Usage.__required_keys__, 0)
    assert message.meta == {}


def test_an_extraction_has_the_same_types(connect, server):
    @dataclass
    class Bill:
        total: int

    server.answer = lambda request: provider_reply(request, '{"total": 7}')
    result = connect("openai").extraction([NOTE, "What is the total?"], Bill)
    assert (result.report, result.usage) == (result.replies[0].report, result.replies[0].usage)
    for key, kind in get_type_hints(DeliveryDict).items():
        TypeAdapter(kind).validate_python(result.report[0][key], strict=True)
