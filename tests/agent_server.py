"""A model that calls tools in parallel, and refuses files where OpenAI and Anthropic do."""

from itertools import count, takewhile

from bodies import payloads
from servers import Reply, failure, provider_of, whole_reply

MAX_IMAGES = {"anthropic": 100, "openai": 1500, "openai-chat": 1500}
_TAKEN = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF", b"%PDF")
_ids = count()


def calling(*tools):
    """An answer for `Server`, which calls each of `tools`, or else says that it is done."""

    def answer(request):
        provider = provider_of(request.path)
        if fault := next(_faults(provider, request.json), None):
            return failure(400, fault)
        reply = whole_reply(provider, "Done", {"unused": 0} if tools else None)
        reply |= {"id": f"r{next(_ids)}", "created_at": 1}
        named = [(f"c{next(_ids)}", tool) for tool in tools]
        if provider == "openai":
            call = {"type": "function_call", "arguments": "{}"}
            reply["output"][1:] = [call | {"call_id": id, "name": name} for id, name in named]
        elif provider == "anthropic":
            call = {"type": "tool_use", "input": {}}
            reply["content"][1:] = [call | {"id": id, "name": name} for id, name in named]
        elif tools:
            reply["choices"][0]["message"]["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": "{}"}}
                for id, name in named
            ]
        return Reply(reply)

    return answer


def _faults(provider, body):
    files = payloads(body)
    if not all(data.startswith(_TAKEN) for data in files):
        yield "Unsupported file type."
    if sum(not data.startswith(b"%PDF") for data in files) > MAX_IMAGES[provider]:
        yield "Too many images."
    messages = body.get("messages") or body["input"]
    for at, message in enumerate(messages):
        blocks = _blocks(message)
        if message.get("role") == "tool" and any(block["type"] != "text" for block in blocks):
            yield "Image URLs are only allowed for messages with role 'user'."
        if any(block.keys() & {"extras", "base64", "filecontent"} for block in blocks):
            yield "Extra inputs are not permitted."
        if _calls(message) - _answered(provider, messages[at + 1 :]):
            yield "Each tool call must be followed at once by its result."


def _blocks(message):
    content = message.get("content") or message.get("output")
    return content if isinstance(content, list) else []


def _calls(message):
    if message.get("type") == "function_call":
        return {message["call_id"]}
    used = [block for block in _blocks(message) if block["type"] == "tool_use"]
    return {call["id"] for call in message.get("tool_calls") or used}


def _answered(provider, later):
    if provider == "anthropic":
        blocks = _blocks(later[0]) if later else []
        return {b["tool_use_id"] for b in takewhile(lambda b: b["type"] == "tool_result", blocks)}
    answers = takewhile(lambda message: message.get("role") != "user", later)
    return {m.get("tool_call_id") or ("output" in m and m["call_id"]) for m in answers}
