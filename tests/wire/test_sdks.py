"""`Request.sdk_kwargs()` in each vendor's real SDK."""

import pytest
from bodies import checked, payloads
from histories import every_part
from wire.test_wire import SCHEMA, TOOL


def send_with_sdk(provider, url, kwargs):
    if provider.startswith("openai"):
        import openai

        client = openai.OpenAI(base_url=url, api_key="k")
        if provider == "openai":
            return client.responses.create(**kwargs).output_text
        return client.chat.completions.create(**kwargs).choices[0].message.content
    if provider == "anthropic":
        import anthropic

        return (
            anthropic.Anthropic(base_url=url, api_key="k").messages.create(**kwargs).content[0].text
        )
    if provider == "gemini":
        from google import genai

        with genai.Client(api_key="k", http_options={"base_url": url}) as client:
            return client.models.generate_content(**kwargs).text
    if provider == "bedrock":
        import botocore.session

        keys = {"aws_access_key_id": "a", "aws_secret_access_key": "s"}
        client = botocore.session.Session().create_client(
            "bedrock-runtime", "us-east-1", endpoint_url=url, **keys
        )
        return client.converse(**kwargs)["output"]["message"]["content"][0]["text"]
    if provider == "mistral":
        from mistralai.client import Mistral

        return (
            Mistral(api_key="k", server_url=url).chat.complete(**kwargs).choices[0].message.content
        )
    import ollama

    return ollama.Client(url).chat(**kwargs).message.content


@pytest.mark.parametrize("params", [{}, {"max_tokens": 50, "tools": [TOOL], "schema": SCHEMA}])
def test_the_sdk_sends_the_same_files(server, provider, params):
    request = checked(every_part(), provider, **params)
    assert send_with_sdk(provider, server.url, request.sdk_kwargs()) == "Hello there"
    sent = server.chats[0]
    if provider == "gemini":  # its SDK writes URL-safe base64
        sent.body = sent.body.replace(b"-", b"+").replace(b"_", b"/")
    assert sorted(payloads(sent.json)) == sorted(payloads(request)) != []
    assert (b"total_due" in sent.body.replace(b"/", b"_")) == bool(params)
