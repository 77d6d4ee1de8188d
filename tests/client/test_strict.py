import pytest
from make_documents import docx, dot
from servers import MODELS

from filecontent import Client, FileContent, Profile, prepare
from filecontent.errors import InvalidInputError, LostContentError


@pytest.fixture
def illustrated():
    return FileContent.from_bytes(docx("See the plan.", dot()), filename="plan.docx")


def test_a_loss_is_an_error_before_sending(connect, server, illustrated):
    client = connect("openai-chat", profile=Profile(), strict=True)
    for ask in (client.chat, lambda parts: list(client.stream(parts))):
        with pytest.raises(LostContentError, match=r"plan\.docx.*images not shown"):
            ask([illustrated, "What is planned?"])
    with pytest.raises(LostContentError):
        client.ask_in_parts(illustrated, "What is planned?")
    assert not server.chats
    assert client.chat([illustrated, "What is planned?"], strict=False).meta["report"][0]["lost"]


def test_what_arrives_whole_is_sent_as_without_it(provider, illustrated):
    strict = prepare([illustrated], MODELS[provider], strict=True)
    assert strict.json() == prepare([illustrated], MODELS[provider]).json()


def test_only_the_named_kinds_of_loss_are_accepted(connect, server, illustrated):
    client = connect("openai-chat", profile=Profile(), strict=True, ocr=False, accept_lost=["code"])
    with pytest.raises(LostContentError, match="--accept-lost code,pictures") as caught:
        client.chat([illustrated, "What is planned?"])
    assert [loss.kind for loss in caught.value.losses] == ["pictures"] and not server.chats
    reply = client.chat([illustrated, "What is planned?"], accept_lost="pictures")
    assert reply.meta["report"][0]["lost"] == [str(caught.value.losses[0])]
    assert b"accept_lost" not in server.chats[0].body


def test_an_unknown_kind_of_loss_is_refused_with_the_known_ones():
    for make in (Client, lambda model, **given: prepare("Hello", model, **given)):
        with pytest.raises(InvalidInputError, match=r'"picture" is not.*pictures, detail'):
            make("ollama/m", accept_lost=["picture"])
