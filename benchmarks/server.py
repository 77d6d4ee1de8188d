"""A loopback server that drains and counts every byte, and answers as Chat Completions does.

python server.py FOLDER    prints its port; GET /files/NAME serves FOLDER, GET /count the total

Under /scripted it is a model that calls tools: see `scripted`.
"""

import json
import socketserver
import sys
from functools import cache
from pathlib import Path

COMMON = {"id": "1", "created": 1, "model": "gpt-5"}
USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
CHOICE = {"index": 0, "message": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"}
REPLY = json.dumps(COMMON | {"object": "chat.completion", "choices": [CHOICE], "usage": USAGE})


def event(delta, reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    return (
        f"data: {json.dumps(COMMON | {'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n"
    )


STREAM = (
    event({"role": "assistant", "content": "ok"}) * 500 + event({}, "stop") + "data: [DONE]\n\n"
)
received = []


@cache
def served(name):
    return (Path(sys.argv[1]) / name).read_bytes()


def scripted(request):
    """Makes the calls that the request's metadata lists, one a turn, and repeats the last result.

    Its usage is filecontent's estimate for the messages and the tools.
    """
    from filecontent.data.tokens import of_text

    messages = request["messages"]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    calls = json.loads(request.get("metadata", {}).get("calls", "[]"))[len(results) :]
    said = {"role": "assistant", "content": results[-1] if results else "ok"}
    if calls:
        function = {"name": calls[0][0], "arguments": json.dumps(calls[0][1])}
        call = {"id": f"call_{len(results)}", "type": "function", "function": function}
        said |= {"content": None, "tool_calls": [call]}
    texts = [json.dumps(request.get("tools", ""))]
    for message in messages:
        content = message.get("content") or ""
        texts += [content] if isinstance(content, str) else [part["text"] for part in content]
        texts += [call["function"]["arguments"] for call in message.get("tool_calls", ())]
    tokens = sum(of_text(text, None).likely for text in texts)
    usage = USAGE | {"prompt_tokens": tokens, "total_tokens": tokens + 1}
    choice = CHOICE | {"message": said, "finish_reason": "tool_calls" if calls else "stop"}
    return json.dumps(COMMON | {"object": "chat.completion", "choices": [choice], "usage": usage})


class Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        buffer = memoryview(bytearray(1 << 20))
        while line := self.rfile.readline():
            left = 0
            while (header := self.rfile.readline().lower()).strip():
                left = int(header[15:]) if header.startswith(b"content-length:") else left
            path = line.split()[1].decode()
            if path.startswith("/scripted/"):
                self.answer(path, scripted(json.loads(self.rfile.read(left))))
                continue
            while left and (count := self.rfile.readinto1(buffer[: min(left, len(buffer))])):
                received.append(count)
                left -= count
            self.answer(path)

    def answer(self, path, reply=REPLY):
        kind, body = "application/json", reply.encode()
        if path == "/count":
            body = str(sum(received)).encode()
            received.clear()
        elif path.startswith("/files/"):
            kind, body = "application/pdf", served(Path(path).name)
        elif path.startswith("/stream/"):
            kind, body = "text/event-stream", STREAM.encode()
        head = f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {len(body)}\r\n\r\n"
        for piece in [head.encode() + body] if len(body) < 1 << 20 else [head.encode(), body]:
            self.wfile.write(piece)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128


if __name__ == "__main__":
    with Server(("127.0.0.1", 0), Handler) as server:
        print(server.server_address[1], flush=True)
        server.serve_forever()
