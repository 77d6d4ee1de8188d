"""When a provider refuses a file that the fit let through."""

import pytest
from bodies import asking, file, pictures
from histories import PDF, PNG
from make_media import image, pdf
from servers import failure

from filecontent.errors import FileRefusedError, ProviderError

pytestmark = pytest.mark.usefixtures("no_backoff")


def test_a_refused_file_is_tried_once_in_a_more_cautious_form(server, send):
    details = {"error_code": "media_processing_failed", "paths": ["messages.0.content.1"]}
    server.queue.append(failure(400, "Could not process", details=details))
    reply = send("anthropic", asking(file(pdf("Other"), "a.pdf"), file(PDF, "b.pdf")))
    first, second = reply.meta["report"]
    assert (first["sent_as"], second["sent_as"]) == ("native", "text")
    assert "Could not process" in second["why"][0] and b"7391" in server.chats[1].body


def test_a_file_that_is_refused_twice_is_named(server, connect):
    server.answer = failure(400, "The image is too large.")
    with pytest.raises(FileRefusedError, match=r"big\.png") as caught:
        connect("openai").chat(asking(file(PDF, "a.pdf"), file(image(3000, 2000), "big.png")))
    assert caught.value.files == ("big.png",)
    assert [max(pictures(request.json)[0].size) for request in server.chats] == [3000, 1568]


def test_an_error_about_something_else_blames_no_file(server, connect):
    server.answer = failure(400, "temperature is not supported")
    with pytest.raises(ProviderError) as caught:
        connect("anthropic").chat(asking(file(PDF, "a.pdf")))
    assert type(caught.value) is ProviderError and len(server.chats) == 1


@pytest.mark.parametrize(
    "reply",
    [
        failure(500, "Something went wrong. Check our status page."),
        failure(400, "Invalid schema for function 'read_file'", param="tools[0].parameters"),
        failure(400, "The schema lacks 'pages' in its required keys."),
        failure(400, "You have exceeded your file storage quota."),
    ],
)
def test_a_word_in_passing_blames_no_file(server, connect, reply):
    server.answer = reply
    with pytest.raises(ProviderError) as caught:
        connect("openai", max_retries=0).chat(asking(file(PDF), file(image(3000, 2000))))
    assert type(caught.value) is ProviderError and len(server.chats) == 1


def test_llama_cpp_refuses_with_status_500(server, connect):
    server.answer = failure(500, "image input is not supported")
    with pytest.raises(FileRefusedError, match=r"a\.png"):
        connect("openai-chat").chat(asking(file(PNG, "a.png")))


def test_the_refusal_is_still_told_if_the_second_try_fails_otherwise(server, connect):
    server.queue += [failure(400, "Bad PDF."), failure(400, "Temperature is too high.")]
    with pytest.raises(ProviderError, match=r"too high.*a\.pdf.*Bad PDF"):
        connect("anthropic").chat(asking(file(PDF, "a.pdf")))
