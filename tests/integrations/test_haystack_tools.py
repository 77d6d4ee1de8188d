"""Files from Haystack's tools."""

import pytest
from bodies import file
from histories import PDF
from make_documents import docx
from make_media import image

from filecontent import ChatMessage, FileContent, Profile, ToolCall
from filecontent.integrations import fitting
from filecontent.integrations.haystack import FileFitter, to_haystack

DAMAGED = file(b"%PDF-1.4 not really", "bad.pdf")
NO_BASE64 = FileContent("not base64!", "application/pdf", "bad.pdf", validation=False)


@pytest.mark.parametrize("bad", [DAMAGED, NO_BASE64], ids=["damaged", "no base64"])
def test_a_tools_bad_file_is_its_error(bad):
    call = ToolCall("open", {}, "1")
    good = FileContent.from_bytes(PDF, filename="good.pdf", extra={"mine": 1})
    history = [
        ChatMessage.from_user("Open it."),
        ChatMessage.from_assistant(tool_calls=[call]),
        ChatMessage.from_tool([bad], call),
        ChatMessage.from_user(content_parts=[good]),
    ]
    fitted = FileFitter("anthropic/claude-haiku-4-5").run([*map(to_haystack, history)])
    told = fitted["messages"][2].tool_call_result
    assert told.error and '"bad.pdf" is not included' in told.result
    assert fitted["messages"][3].file.extra == {"mine": 1}
    assert [(it["sent_as"], it["message"]) for it in fitted["report"]] == [
        ("error", 2),
        ("native", 3),
    ]


def test_the_switch_for_ocr_is_saved_and_reaches_the_fit(monkeypatch):
    requests, make = [], fitting.FittedRequest
    monkeypatch.setattr(
        fitting, "FittedRequest", lambda *a: requests.append(make(*a)) or requests[-1]
    )
    fitter = FileFitter.from_dict(FileFitter("anthropic/m", Profile(), ocr=False).to_dict())
    report = file(docx("Signed.", image(9, 9, "PNG")), "report.docx")
    fitter.run([to_haystack(ChatMessage.from_user(content_parts=[report]))])
    assert requests[0].fitting.terms.ocr is False
