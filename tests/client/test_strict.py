import pytest
from make_documents import docx, dot
from servers import MODELS

from filecontent import FileContent, Profile, prepare
from filecontent.errors import LostContentError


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
