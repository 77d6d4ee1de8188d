from html.parser import HTMLParser

from bodies import asking, checked, file
from histories import PDF, every_part
from make_media import image, pdf, wav

from filecontent import ChatMessage

SCRIPT = "<script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, value):
        super().__init__()
        self.tags, self.text, self.html = [], "", value._repr_html_()
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_images_and_pdfs_show_a_small_preview():
    for attached in (file(image(2000, 1500, noise=True), "a.png"), file(PDF, "a.pdf")):
        page = Page(attached)
        assert "img" in page.tags and attached.filename in page.text and len(page.html) < 400_000


def test_what_cannot_be_previewed_says_why():
    assert "password" in Page(file(pdf("Hi", password="pw"))).text
    assert "audio/wav" in Page(file(wav())).text


def test_messages_and_reports():
    assert [Page(message).tags.count("img") for message in every_part()] == [0, 2, 0, 2, 0, 0]
    assert Page(checked(every_part(), "ollama").report).tags.count("tr") == 5


def test_text_stays_text():
    attached = file(SCRIPT.encode(), SCRIPT, mime_type="text/plain")
    message = ChatMessage.from_user(content_parts=[attached, SCRIPT], name=SCRIPT)
    for value in (attached, message, checked(asking(attached), "ollama").report):
        assert "script" not in Page(value).tags and SCRIPT in Page(value).text
