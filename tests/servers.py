"""A loopback HTTP server that records requests, and replies in each provider's format."""

import importlib
import json
import pkgutil
import struct
import threading
import zlib
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import vendor_rules

MODELS = {
    "openai": "openai/gpt-5",
    "openai-chat": "openai-chat/gpt-5",
    "anthropic": "anthropic/claude-haiku-4-5",
    "gemini": "gemini/gemini-3.8-flash",
    "bedrock": "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0",
    "mistral": "mistral/mistral-medium-latest",
    "ollama": "ollama/gemma3",
}


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: bytes
    port: int
    """The client's, which tells connections apart."""

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is JSON data, bytes, or an iterator of bytes, which is sent in chunks."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    breaks: bool = False


class Server(ThreadingHTTPServer):
    """Answers with a vendor's refusal, else `routes[path]`, the next of `queue` or `answer`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.routes = {}
        self.queue = deque()
        self.answer = lambda request: provider_reply(request, "Hello there")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def chats(self):
        return [request for request in self.requests if provider_of(request.path)]

    def reply_to(self, request):
        self.requests.append(request)
        reply = vendor_refusal(request) or self.routes.get(request.path.partition("?")[0])
        if reply is None:
            reply = (
                self.queue.popleft() if self.queue and request.path not in _PROBES else self.answer
            )
        return reply(request) if callable(reply) else reply

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


_PROBES = ("/api/show", "/api/version", "/props", "/models", "/v1/models", "/api/v1/models")
_RULES = [
    importlib.import_module(f"vendor_rules.{module.name}")
    for module in pkgutil.iter_modules(vendor_rules.__path__)
]


def vendor_refusal(request):
    if request.method != "POST" or not provider_of(request.path):
        return None
    body = request.json
    for rules in _RULES:
        if refusal := rules.refusal(request.path, request.headers, body):
            return Reply(refusal[1], refusal[0])
    return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _handle(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        received = Received(self.command, self.path, headers, body, self.client_address[1])
        reply = self.server.reply_to(received)
        body, headers = reply.body, dict(reply.headers)
        if isinstance(body, dict | list):
            body = json.dumps(body).encode()
            headers.setdefault("content-type", "application/json")
        is_whole = isinstance(body, bytes)
        headers.setdefault(
            *("content-length", len(body)) if is_whole else ("transfer-encoding", "chunked")
        )
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, str(value).encode().decode("latin-1"))
        self.end_headers()
        if is_whole:
            self.wfile.write(body)
        else:
            for piece in body:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
            self.wfile.write(b"" if reply.breaks else b"0\r\n\r\n")
        self.close_connection = reply.breaks

    do_GET = do_POST = do_DELETE = do_CONNECT = _handle

    def log_message(self, *_):
        pass


def provider_of(path):
    """Mistral's replies are those of "openai-chat"."""
    marks = {
        "/responses": "openai",
        "/chat/completions": "openai-chat",
        "/v1/messages": "anthropic",
        "enerateContent": "gemini",
        "/converse": "bedrock",
        "/api/chat": "ollama",
    }
    return next((provider for mark, provider in marks.items() if mark in path), None)


def provider_reply(request, text, call=None, truncated=False):
    provider = provider_of(request.path)
    if provider is None:
        return Reply({"error": "not found"}, 404)
    if "stream" in request.path or b'"stream":true' in request.body[-300:] + request.body[:300]:
        return stream_reply(provider, stream_events(provider, text, call, truncated))
    return Reply(whole_reply(provider, text, call, truncated))


def whole_reply(provider, text, call=None, truncated=False):
    """11 tokens in and 7 out. `call` is the arguments of a call to the tool "lookup"."""
    arguments = json.dumps(call)
    ending = 2 if truncated else 1 if call else 0
    if provider == "openai":
        content = [{"type": "output_text", "text": text, "annotations": []}]
        said = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
        called = {
            "type": "function_call",
            "call_id": "c1",
            "name": "lookup",
            "arguments": arguments,
        }
        return {
            "id": "r1",
            "model": "m",
            "status": "incomplete" if truncated else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if truncated else None,
            "error": None,
            "output": [said | {"content": content}, *[called] * bool(call)],
            "usage": {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18},
        }
    if provider in ("openai-chat", "mistral"):
        called = {
            "id": "c1",
            "type": "function",
            "function": {"name": "lookup", "arguments": arguments},
        }
        message = {"role": "assistant", "content": text, "tool_calls": [called] if call else None}
        reason = ("stop", "tool_calls", "length")[ending]
        return {
            "id": "r1",
            "object": "chat.completion",
            "created": 1,
            "model": "m",
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18},
        }
    reason = ("end_turn", "tool_use", "max_tokens")[ending]
    if provider == "anthropic":
        called = {"type": "tool_use", "id": "c1", "name": "lookup", "input": call}
        return {
            "id": "r1",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": [{"type": "text", "text": text}, *[called] * bool(call)],
            "stop_reason": reason,
            "usage": {"input_tokens": 5, "cache_read_input_tokens": 6, "output_tokens": 7},
        }
    if provider == "bedrock":
        called = {"toolUse": {"toolUseId": "c1", "name": "lookup", "input": call}}
        return {
            "output": {
                "message": {
                    "role": "assistant",
                    "content": [{"text": text}, *[called] * bool(call)],
                }
            },
            "stopReason": reason,
            "usage": {"inputTokens": 11, "outputTokens": 7, "totalTokens": 18},
        }
    if provider == "gemini":
        called = {"functionCall": {"name": "lookup", "args": call}, "thoughtSignature": "c2ln"}
        content = {"role": "model", "parts": [{"text": text}, *[called] * bool(call)]}
        return {
            "candidates": [
                {"content": content, "finishReason": "MAX_TOKENS" if truncated else "STOP"}
            ],
            "usageMetadata": {
                "promptTokenCount": 11,
                "candidatesTokenCount": 4,
                "thoughtsTokenCount": 3,
            },
        }
    calls = [{"function": {"name": "lookup", "arguments": call}}] if call else None
    return {
        "model": "m",
        "message": {"role": "assistant", "content": text, "tool_calls": calls},
        "done": True,
        "done_reason": "length" if truncated else "stop",
        "prompt_eval_count": 11,
        "eval_count": 7,
    }


def stream_events(provider, text, call=None, truncated=False):
    """The same reply as events. The text comes in two pieces, and so do the call's arguments."""
    first, rest = text[:5], text[5:]
    halves = (json.dumps(call)[:4], json.dumps(call)[4:]) if call else ()
    whole = whole_reply(provider, text, call, truncated)
    if provider == "openai":
        deltas = [{"type": "response.output_text.delta", "delta": piece} for piece in (first, rest)]
        return [*deltas, {"type": f"response.{whole['status']}", "response": whole}]
    if provider in ("openai-chat", "mistral"):
        deltas = [{"content": first}, {"content": rest}]
        if call:
            named = {"id": "c1", "function": {"name": "lookup", "arguments": halves[0]}}
            parts = (named, {"function": {"arguments": halves[1]}})
            deltas += [{"tool_calls": [{"index": 0, **part}]} for part in parts]
        end = {"index": 0, "delta": {}, "finish_reason": whole["choices"][0]["finish_reason"]}
        choices = [*({"index": 0, "delta": delta} for delta in deltas), end]
        return [*({"choices": [c]} for c in choices), {"choices": [], "usage": whole["usage"]}]
    if provider == "anthropic":
        blocks = [(0, {"type": "text_delta", "text": piece}) for piece in (first, rest)]
        blocks += [(1, {"type": "input_json_delta", "partial_json": half}) for half in halves]
        events = [{"type": "content_block_delta", "index": i, "delta": d} for i, d in blocks]
        if call:
            block = whole["content"][1] | {"input": {}}
            events.insert(2, {"type": "content_block_start", "index": 1, "content_block": block})
        return [
            {"type": "message_start", "message": {"usage": whole["usage"] | {"output_tokens": 1}}},
            *events,
            {
                "type": "message_delta",
                "delta": {"stop_reason": whole["stop_reason"]},
                "usage": {"output_tokens": 7},
            },
            {"type": "message_stop"},
        ]
    if provider == "bedrock":
        blocks = [(0, {"text": piece}) for piece in (first, rest)]
        blocks += [(1, {"toolUse": {"input": half}}) for half in halves]
        events = [{"contentBlockDelta": {"contentBlockIndex": i, "delta": d}} for i, d in blocks]
        if call:
            start = {"toolUse": {"toolUseId": "c1", "name": "lookup"}}
            events.insert(2, {"contentBlockStart": {"contentBlockIndex": 1, "start": start}})
        stop = {"messageStop": {"stopReason": whole["stopReason"]}}
        return [*events, stop, {"metadata": {"usage": whole["usage"]}}]
    if provider == "gemini":
        said = [
            {"candidates": [{"content": {"parts": [{"text": piece}]}}]} for piece in (first, rest)
        ]
    else:
        said = [{"message": {"content": piece}, "done": False} for piece in (first, rest)]
    return [*said, whole_reply(provider, "", call, truncated)]


def stream_reply(provider, events, breaks=False):
    """In chunks of seven bytes, so that events and characters are split."""
    if provider == "bedrock":
        data = b"".join(map(aws_frame, events))
    elif provider == "ollama":
        data = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events).encode(
            errors="backslashreplace"
        )
    else:
        lines = [f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n" for event in events]
        data = "".join([": keep-alive\n\n", *lines]).encode(errors="backslashreplace")
    pieces = (data[at : at + 7] for at in range(0, len(data), 7))
    return Reply(pieces, headers={"content-type": "text/event-stream"}, breaks=breaks)


def aws_frame(event):
    ((name, payload),) = event.items()
    kind = "exception" if name.endswith("Exception") else "event"
    headers = b"".join(
        bytes([len(key)]) + key.encode() + b"\x07" + len(value).to_bytes(2) + value.encode()
        for key, value in ((":message-type", kind), (f":{kind}-type", name))
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + zlib.crc32(prelude).to_bytes(4) + headers + body
    return frame + zlib.crc32(frame).to_bytes(4)


def failure(status, message="No.", headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers or {})
