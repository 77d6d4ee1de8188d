import json
from html.parser import HTMLParser

from bodies import asking, checked, file
from histories import PDF, every_part
from make_media import image, pdf, wav

from filecontent import ChatMessage, Extraction
from filecontent.document.places import Place
from filecontent.evidence.model import Evidence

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


def extracted(value, evidence, *files):
    listed = [{"field": field} | one.to_dict() for field, one in evidence.items()]
    reply = ChatMessage.from_assistant(json.dumps(value), meta={"evidence": listed})
    return Extraction(value, [reply], files)


ROW = Place("a.pdf", 1, box=(0.1, 0.1, 0.5, 0.15))
BILL = {"item": "Nuts", "amount": 3.5, "total": 999.99}
EVIDENCE = {
    "item": Evidence("Nuts 3,50", (ROW,), "found"),
    "amount": Evidence("Nuts 3,50", (ROW,), "found"),
    "total": Evidence("", (), "missing"),
}


def test_an_extraction_shows_values_beside_their_crops():
    result = extracted(BILL, EVIDENCE, file(pdf("Other"), "b.pdf"), file(PDF, "a.pdf"))
    assert result.evidence == EVIDENCE
    page = Page(result)
    assert (page.tags.count("tr"), page.tags.count("img")) == (4, 1)
    for words in ("itemNutsfound“Nuts 3,50”a.pdf, page 1", "amount3.5found", "999.99missing"):
        assert words in page.text


def test_without_one_file_to_draw_the_quote_is_shown():
    namesakes = [file(PDF, "a.pdf"), file(pdf("Other"), "a.pdf")]
    for files in ([], namesakes, [file(pdf("Hi", password="pw"), "a.pdf")]):
        page = Page(extracted(BILL, EVIDENCE, *files))
        assert "img" not in page.tags and "Nuts 3,50" in page.text


def test_all_text_of_an_extraction_stays_text():
    evidence = {SCRIPT: Evidence(SCRIPT, (Place(SCRIPT),), "derived")}
    page = Page(extracted({SCRIPT: SCRIPT}, evidence))
    assert "script" not in page.tags and page.text.count(SCRIPT) == 4


def test_an_extraction_without_evidence_is_its_value():
    replies = [ChatMessage.from_assistant("7")]
    result = Extraction(7, replies, [file(PDF, "a.pdf")])
    assert result.evidence == {} and result._repr_html_() is None
    assert result == Extraction(7, replies) and repr(result) == "Extraction(value=7)"
