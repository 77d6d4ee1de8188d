"""What a server's word on its context makes of the profile."""

import pytest
from bodies import asking, file
from servers import Reply

from filecontent import Client
from filecontent.errors import ContextLengthError

LOADED = [{"id": "m", "config": {"context_length": 4096}}]
SENSES = {"input_modalities": ["text"]}
SERVERS = {
    "llama.cpp": ("/props", {"modalities": {}, "default_generation_settings": {"n_ctx": 4096}}),
    "vLLM": ("/v1/models", {"data": [{"id": "m", "max_model_len": 4096}]}),
    "LM Studio": (
        "/api/v1/models",
        {
            "models": [
                {
                    "key": "m",
                    "loaded_instances": LOADED,
                    "max_context_length": 99_999,
                    "capabilities": {"vision": False},
                }
            ]
        },
    ),
    "OpenRouter": (
        "/models",
        {"data": [{"id": "m", "context_length": 4096, "architecture": SENSES}]},
    ),
}


@pytest.mark.parametrize("kind", SERVERS)
def test_the_window_that_a_server_tells_is_kept_to(server, kind):
    path, answer = SERVERS[kind]
    server.routes[path] = Reply(answer)
    model = "openrouter/m" if kind == "OpenRouter" else "openai-chat/m"
    with (
        Client(model, base_url=server.url, api_key="k") as client,
        pytest.raises(ContextLengthError, match="4,096"),
    ):
        client.chat(asking(file(b"one more word " * 20_000)))
    assert not server.chats
