import pytest
from make_documents import eml, text_of

from filecontent import FileContent, to_text


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_a_mailbox_gives_each_message_and_attachment(name):
    messages = eml(">From me\n\nFrom 9:30 on\nwe meet"), eml("Two", {"a.txt": b"attached words"})
    data = b"".join(b"From - Mon Jan  1 09:00:00 2024\n%s\n" % one for one in messages)
    assert text_of(data, name) == "<file message 1.eml>\n<file message 2.eml>"
    text = to_text(FileContent.from_bytes(data, filename=name))
    assert "\nFrom me\n\nFrom 9:30 on\n" in text
    assert "attached words" in text
