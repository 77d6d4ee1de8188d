import base64
import json
import subprocess
import sys

import pytest
from bodies import asking, checked, file
from histories import PDF, PNG, every_part
from make_documents import docx, zipped
from make_media import image
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, DEFAULT_ON, StaticSampler
from servers import Reply, Server, whole_reply

from filecontent import ChatMessage, FileContent, ToolCall, redact
from filecontent.errors import ProviderError
from filecontent.tracing import RedactingSpanExporter

PHOTO = file(image(1300, 1300, noise=True), "photo.png")
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


def holds_payload(value, data):
    text = str(value)
    forms = (base64.b64encode(data).decode(), base64.urlsafe_b64encode(data).decode(), repr(data))
    return any(form[at : at + 24] in text for form in forms for at in (24, len(form) // 2))


def provider_for(*exporters):
    provider = TracerProvider()
    for exporter in exporters:
        provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider


@pytest.fixture
def exported(monkeypatch):
    """The spans that a collector has received over OTLP, as (span, attributes)."""

    def spans():
        batches = [ExportTraceServiceRequest.FromString(r.body) for r in collector.requests]
        found = [
            s for b in batches for r in b.resource_spans for c in r.scope_spans for s in c.spans
        ]
        return [(span, {a.key: plain(a.value) for a in span.attributes}) for span in found]

    def plain(value):
        value = getattr(value, value.WhichOneof("value"))
        return [plain(item) for item in value.values] if hasattr(value, "values") else value

    with Server() as collector:
        collector.answer = Reply()
        provider = provider_for(OTLPSpanExporter(f"{collector.url}/v1/traces"))
        monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
        yield spans


def test_a_large_file_shows_as_name_type_size_and_hash():
    message = ChatMessage.from_user(content_parts=[PHOTO])
    for view in (
        repr(PHOTO),
        repr(message),
        PHOTO.to_trace_dict(),
        message.to_trace_dict(),
        redact([message]),
    ):
        assert len(str(view)) < 1000
        assert all(
            str(fact) in str(view) for fact in ("photo.png", "image/png", PHOTO.size, PHOTO.sha256)
        )


def test_payloads_are_replaced_wherever_they_sit():
    url = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
    hidden = {"url": url, "raw": PNG, "file": file(PNG), "json": json.dumps({"at": [url]})}
    history = [
        *every_part(),
        ChatMessage.from_user(f"See {url} here", meta=hidden),
        ChatMessage.from_user(content_parts=[file(PDF, extra=hidden)]),
        ChatMessage.from_tool(base64.encodebytes(PDF).decode(), ToolCall("f", hidden)),
    ]
    assert holds_payload(history[1].to_dict(), PDF)
    traced = json.dumps([message.to_trace_dict() for message in history]) + repr(history)
    assert not holds_payload(traced, PNG) and not holds_payload(traced, PDF)
    assert "See data:image/png;base64,Base64 string" in traced and "Be brief." in traced


def test_vendor_bodies_are_cleaned_and_left_unchanged(provider):
    request = checked(every_part(), provider)
    for body in (request.json(), request.sdk_kwargs(), json.dumps(request.json())):
        assert holds_payload(body, PNG)
        cleaned = redact(body)
        assert not holds_payload(cleaned, PNG) and not holds_payload(cleaned, PDF)
        assert "Be brief." in str(cleaned) and holds_payload(body, PNG)


def test_ordinary_values_are_kept():
    ordinary = {
        "prose": "word " * 500,
        "usage": "cat <file>\nWhy does it fail?",
        "xml": "<file>\n  <size>3</size>",
        "rule": "-" * 400,
        "hashes": "\n".join([PHOTO.sha256] * 9),
        "path": "/some/folder" * 30,
        "content": "test",
        "image": {"format": "json", "data": "none"},
        "numbers": (1, 2.5, None, True),
    }
    assert redact(ordinary) == ordinary
    ordinary["self"] = ordinary
    assert redact(ordinary)["self"] == "(circular reference)"


def test_a_span_has_the_stream_flag_the_output_type_and_cached_tokens(connect, server, exported):
    client = connect("anthropic")
    list(client.stream("Hi"))
    cached = whole_reply("anthropic", "{}")
    cached["usage"]["cache_read_input_tokens"] = 7
    server.queue.append(Reply(cached))
    client.chat("Hi", schema={"type": "object"})
    _, (_, streamed), _, (_, typed) = exported()
    assert (streamed["gen_ai.request.stream"], typed["gen_ai.request.stream"]) == (True, False)
    assert typed["gen_ai.output.type"] == "json"
    assert typed["gen_ai.usage.cache_read.input_tokens"] == 7


def test_downloads_fitting_and_calls_make_spans(server, send, exported):
    server.routes["/a.pdf"] = Reply(PDF)
    with trace.get_tracer("application").start_as_current_span("job"):
        attached = FileContent.from_url(f"{server.url}/a.pdf?sig=SECRET", allow_private=True)
        send("anthropic", asking(attached), max_tokens=9)
    (download, of_download), (fit, _), (chat, of_chat), (job, _) = exported()
    assert [download.name, fit.name, chat.name] == ["download", "fit", "chat claude-haiku-4-5"]
    assert (fit.parent_span_id, chat.parent_span_id) == (chat.span_id, job.span_id)
    assert of_download["file.sha256"] == attached.sha256
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.request.max_tokens": 9,
        "gen_ai.response.finish_reasons": ["stop"],
        "gen_ai.usage.input_tokens": 11,
        "gen_ai.output.type": "text",
        "filecontent.files.name": ["a.pdf"],
        "filecontent.files.mime_type": ["application/pdf"],
        "filecontent.files.size": [len(PDF)],
        "filecontent.files.sha256": [attached.sha256],
        "filecontent.files.delivery": ["native"],
    }
    assert expected.items() <= of_chat.items()
    assert not any(text in str(exported()) for text in ("SECRET", "What is in it", "Hello there"))


def test_text_is_captured_on_request_but_never_a_files(connect, exported, monkeypatch):
    monkeypatch.setenv(CAPTURE, "true")
    connect("ollama").chat(every_part())
    attributes = exported()[-1][1]
    assert json.loads(attributes["gen_ai.input.messages"])[0]["parts"][0]["content"] == "Be brief."
    assert "Hello there" in attributes["gen_ai.output.messages"]
    assert "vault code" not in str(attributes) and not holds_payload(attributes, PNG)


def test_a_failed_call_is_marked(server, connect, exported):
    server.answer = Reply({"error": "Not 'What is in it?'"}, 400)
    with pytest.raises(ProviderError):
        connect("ollama").chat(asking())
    assert exported()[-1][1]["error.type"] == "ProviderError"
    assert "What is in it" not in str(exported())


def test_opentelemetry_is_not_loaded_unless_the_application_did(server):
    program = f"""
import sys, filecontent as f
f.Client("openai/m", base_url={server.url!r}).chat([f.ChatMessage.from_user("Hi")])
assert not [name for name in sys.modules if name.startswith("opentelemetry")]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_exporter_cleans_a_real_pydantic_ai_trace():
    from pydantic_ai import Agent, BinaryContent, InstrumentationSettings
    from pydantic_ai.models.instrumented import InstrumentedModel
    from pydantic_ai.models.test import TestModel

    raw, clean = InMemorySpanExporter(), InMemorySpanExporter()
    settings = InstrumentationSettings(
        tracer_provider=provider_for(raw, RedactingSpanExporter(clean))
    )
    agent = Agent(InstrumentedModel(TestModel(), settings))
    agent.run_sync(["What is in it?", BinaryContent(PDF, media_type="application/pdf")])
    before, after = ([span.to_json() for span in e.get_finished_spans()] for e in (raw, clean))
    assert holds_payload(before, PDF) and not holds_payload(after, PDF)
    assert len(after) == len(before) and "What is in it?" in str(after)


@pytest.mark.parametrize("extra", [{}, {"citations": True}])
def test_the_text_of_a_converted_file_is_a_payload_too(provider, extra):
    members = {"a.docx": docx("PRIVATE 1", PNG, "PRIVATE 2", PNG, "PRIVATE 3"), "b.txt": b"PRIVATE"}
    files = [file(zipped(members), "all.zip", extra=extra), file(b"</file>\nPRIVATE", "c.txt")]
    body = checked(asking(*files), provider).json()
    for cleaned in map(str, redact([body, json.dumps(body), f"Body: {json.dumps(body)}"])):
        assert "PRIVATE" not in cleaned and "all.zip" in cleaned and "What is in it?" in cleaned


def test_odd_values_are_cleaned_without_an_error():
    indented = "".join(f"    {line}\n" for line in base64.encodebytes(PDF).decode().split())
    odd = ["[" * 900 + "]" * 900, {"type": "text", "media_type": "", "data": None}, indented]
    odd += [{base64.b64encode(PDF).decode(): 1}, repr(PDF)[:-5]]
    assert not holds_payload(redact(odd), PDF)


def test_a_call_that_is_not_sampled_leaves_no_orphan(connect, monkeypatch):
    class AllButChats(StaticSampler):
        def should_sample(self, context, trace_id, name, *arguments, **options):
            sampler = ALWAYS_OFF if name.startswith("chat") else DEFAULT_ON
            return sampler.should_sample(context, trace_id, name, *arguments, **options)

    provider, spans = TracerProvider(AllButChats(None)), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    connect("anthropic").chat(asking())
    assert not spans.get_finished_spans()
