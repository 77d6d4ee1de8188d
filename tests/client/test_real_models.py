"""Real models, which .ci/run sets up. Run with: pytest -m real_model"""

import os

import pytest
from bodies import file
from make_documents import docx, dot, xlsx
from make_media import pdf, scanned_pdf
from make_sound import recording, spoken

from filecontent import ChatMessage, Client
from filecontent.cli.arguments import EMBEDDED_MODEL
from filecontent.errors import DoesNotFitError, UnsupportedFileError

pytestmark = pytest.mark.real_model

ENDPOINTS = {"ollama": "", "openai-chat": "/v1", "openai": "/v1", "anthropic": ""}
FACTS = {
    "7391": file(pdf("The vault code is 7391."), "memo.pdf"),
    "2846": file(docx("The vault code is 2846."), "memo.docx"),
    "5057": file(xlsx([["Vault code"], [5057]]), "memo.xlsx"),
}


def question(attached):
    return [ChatMessage.from_user(content_parts=[attached, "What is the vault code?"])]


@pytest.fixture(params=ENDPOINTS)
def ollama(request):
    url = f"http://{os.environ['OLLAMA_HOST']}{ENDPOINTS[request.param]}"
    with Client(f"{request.param}/smollm2", base_url=url) as client:
        yield client


@pytest.mark.parametrize("fact", FACTS)
def test_a_fact_reaches_ollama(ollama, fact):
    params = {"max_tokens": 40, "temperature": 0}
    reply = ollama.chat(question(FACTS[fact]), **params)
    stream = ollama.stream(question(FACTS[fact]), **params)
    assert fact in reply.text and fact in "".join(stream)
    assert reply.meta["usage"]["prompt_tokens"] > 20 and stream.reply.meta["finish_reason"] in (
        "stop",
        "length",
    )


def test_ollama_is_not_left_to_cut_a_long_file(ollama):
    with pytest.raises(DoesNotFitError, match=r"long\.txt"):
        ollama.chat(question(file(b"1234567 " * 1500, "long.txt")))


@pytest.fixture
def llama_cpp():
    with Client("openai-chat/smollm2", base_url=f"{os.environ['LLAMA_CPP_URL']}/v1") as client:
        yield client


def test_a_fact_reaches_llama_cpp(llama_cpp):
    params = {"max_tokens": 40, "temperature": 0}
    assert "7391" in llama_cpp.chat(question(FACTS["7391"]), **params).text
    assert "2846" in "".join(llama_cpp.stream(question(FACTS["2846"]), **params))


def test_llama_cpp_says_that_its_model_has_no_vision(llama_cpp):
    with pytest.raises(UnsupportedFileError, match=r"dot\.png.*vision"):
        llama_cpp.chat(question(file(dot(), "dot.png")))


def test_a_file_past_llama_cpps_context_is_named(llama_cpp):
    with pytest.raises(DoesNotFitError, match=r"long\.txt"):
        llama_cpp.chat(question(file(b"1234567 " * 400, "long.txt")))


def test_the_embedded_model_refuses_a_file_past_its_context():
    with pytest.raises(DoesNotFitError, match=r"long\.txt.*8,192"):
        Client(EMBEDDED_MODEL).chat(question(file(b"1234567 " * 1500, "long.txt")))


def test_the_embedded_model_follows_a_schema():
    schema = {"type": "object", "properties": {"code": {"type": "integer"}}, "required": ["code"]}
    reply = Client(EMBEDDED_MODEL).chat(question(FACTS["7391"]), schema=schema, max_tokens=40)
    assert "".join(reply.text.split()).startswith('{"code":7391')


def test_the_embedded_vision_model_reads_a_scan():
    client = Client("local/HuggingFaceTB/SmolVLM-256M-Instruct")
    assert (
        "4417" in client.chat(question(file(scanned_pdf("Vault code: 4417"))), max_tokens=20).text
    )


def test_the_embedded_text_model_gives_a_fact_from_a_spoken_memo():
    speech = spoken("Good morning. Please remember that the vault code is 7 3 9 1.")
    memo = file(recording(speech, container="ipod", codec="aac"), "memo.m4a")
    reply = Client(EMBEDDED_MODEL).chat(question(memo), max_tokens=40)
    assert "7391" in "".join(filter(str.isdigit, reply.text))
