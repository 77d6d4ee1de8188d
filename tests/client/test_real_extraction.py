"""Typed answers from real models. Run with: pytest -m real_model"""

import os
from dataclasses import dataclass

import pytest
from bodies import file
from make_media import pdf

from filecontent import Client
from filecontent.cli.arguments import EMBEDDED_MODEL

pytestmark = pytest.mark.real_model

QUESTION = [file(pdf("The vault code is 7391."), "memo.pdf"), "What is the vault code?"]


@dataclass
class Vault:
    code: int


def test_ollama_gives_a_record():
    with Client("ollama/smollm2", base_url=f"http://{os.environ['OLLAMA_HOST']}") as client:
        assert client.extract(QUESTION, Vault, max_tokens=60, temperature=0) == Vault(7391)


def test_the_embedded_model_gives_a_record():
    assert Client(EMBEDDED_MODEL).extract(QUESTION, Vault, max_tokens=60) == Vault(7391)
