import json

import pytest
from haystack import Pipeline
from haystack.components.writers import DocumentWriter
from haystack.dataclasses import ByteStream, ChatMessage
from haystack.dataclasses import FileContent as HaystackFile
from haystack.document_stores.in_memory import InMemoryDocumentStore
from make_documents import dot, pptx
from make_media import pdf

from filecontent import FileContent, Profile
from filecontent.errors import FileError, LostContentError
from filecontent.integrations.haystack import FileConverter, FileFitter
from filecontent.integrations.langchain import FileLoader, to_langchain
from filecontent.integrations.pydantic_ai import to_pydantic_ai

REPORT = pdf("The harbour is deep. " * 3, "The tide is high. " * 3)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "report.pdf").write_bytes(REPORT)
    (tmp_path / "talk.pptx").write_bytes(pptx("Tide", picture=dot()))


def test_the_loader_gives_chunks_with_their_places(tmp_path):
    chunks = FileLoader("in", max_tokens=30, cache="kept").load()
    facts = next(chunk.metadata for chunk in chunks if "tide" in chunk.page_content)
    assert (facts["source"], facts["page_number"]) == ("in/report.pdf", 2)
    assert len(facts["places"][0]["box"]) == 4 and json.loads(json.dumps(facts)) == facts
    assert any(tmp_path.glob("kept/*/*"))


def test_a_bad_file_is_an_error():
    with pytest.raises(FileError, match=r"cut\.pdf"):
        FileLoader(FileContent.from_bytes(REPORT[:40], filename="cut.pdf")).load()


def test_the_converter_fills_a_store_from_a_saved_pipeline():
    pipeline = Pipeline()
    pipeline.add_component("convert", FileConverter(30))
    pipeline.add_component("write", DocumentWriter(InMemoryDocumentStore()))
    pipeline.connect("convert", "write")
    pipeline = Pipeline.loads(pipeline.dumps(), allowed_modules=["filecontent.*"])
    sources = ["in/report.pdf", ByteStream(REPORT, meta={"file_path": "x/b.pdf"})]
    pipeline.run({"sources": sources, "meta": [{"team": "a"}, {"team": "b"}]})
    stored = pipeline.get_component("write").document_store.filter_documents()
    found = {
        (it.meta["source"], it.meta["team"], it.meta["page_number"])
        for it in stored
        if "tide" in it.content
    }
    assert found == {("in/report.pdf", "a", 2), ("b.pdf", "b", 2)}


def with_haystack(files, model, **options):
    fitter = FileFitter.from_dict(FileFitter(model, **options).to_dict())
    fitter.run([ChatMessage.from_user(content_parts=[HaystackFile.from_file_path("talk.pptx")])])


@pytest.mark.parametrize("fit", [to_langchain, to_pydantic_ai, with_haystack])
def test_the_fitters_accept_kinds_of_loss_and_keep_a_cache(fit, tmp_path):
    asked = [FileContent.from_file_path("talk.pptx")], "openai-chat/m"
    fit(*asked, profile=Profile(), strict=True, accept_lost=["pictures"], cache=tmp_path / "kept")
    assert any(tmp_path.glob("kept/*/*"))
    with pytest.raises(LostContentError):
        fit(*asked, profile=Profile(), strict=True, accept_lost=["code"])
