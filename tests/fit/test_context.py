import json
import pickle

import pytest
from make_documents import zipped
from make_media import drawn_pdf, image, pdf, place, wav, write
from servers import MODELS, failure

from filecontent import FileContent, Profile, prepare, workers
from filecontent.cli import main
from filecontent.errors import ContextLengthError, DoesNotFitError

CLAUDE = MODELS["anthropic"]
LINE = "The quarterly figures were reviewed by the board and approved without changes."
TOO_LONG = "prompt is too long: 260000 tokens > 200000 maximum"


def file(data, name):
    return FileContent.from_bytes(data, filename=name)


def prose(lines, name="notes.txt"):
    return file("\n".join([LINE] * lines).encode(), name)


def report(pages, lines=10):
    return file(pdf(*["\n".join([LINE] * lines)] * pages), "report.pdf")


def claude(context):
    return Profile.of(CLAUDE).replace(context_tokens=context)


def test_a_table_of_millions_of_tokens_is_refused_before_sending(provider, connect, server):
    table = file(b"id,amount\n" + b"1234567,8901.23\n" * 800_000, "ledger.csv")
    profile = Profile.of(MODELS[provider])
    profile = profile.replace(context_tokens=profile.context_tokens or 128_000)
    with pytest.raises(ContextLengthError, match=r"ledger\.csv.*ask_in_parts") as caught:
        connect(provider, profile=profile).chat([table, "Sum it"])
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, DoesNotFitError) and not server.chats
    assert error.tokens > 3_000_000 and f"{error.tokens:,}" in str(error)
    assert f"{profile.context_tokens:,}" in str(error)


def test_the_error_gives_each_files_share():
    files = [prose(100, "short.txt"), prose(3000, "long.txt")]
    with pytest.raises(ContextLengthError, match=r'"long.txt" [\d,]+, "short.txt" [\d,]+'):
        prepare([*files, "Compare"], CLAUDE, profile=claude(8000))


def test_the_reply_needs_room():
    notes = prose(300)
    context = prepare([notes], CLAUDE).estimate.tokens * 2
    prepare([notes], CLAUDE, profile=claude(context), max_tokens=100)
    prepare([notes], CLAUDE, profile=claude(context), max_tokens=context * 2)
    with pytest.raises(ContextLengthError, match="max_tokens"):
        prepare([notes], CLAUDE, profile=claude(context), max_tokens=context - 100)


def test_what_may_fit_is_sent_unless_the_server_might_cut_it():
    notes = prose(1000)
    profile = claude(prepare([notes], CLAUDE).estimate.tokens + 110)
    prepare(
        [notes],
        CLAUDE,
        profile=profile.replace(context_tokens=profile.context_tokens - 200),
        max_tokens=100,
    )
    with pytest.raises(ContextLengthError, match="may cut"):
        prepare([notes], CLAUDE, profile=profile.replace(refuses_overflow=False), max_tokens=100)


def test_the_estimate_is_the_sum_of_the_files_and_a_little_more():
    files = [prose(200), report(3), file(image(560, 280), "chart.png")]
    request = prepare([*files, "Compare"], CLAUDE)
    assert request.report[2].tokens == 20 * 10
    assert 0 < request.estimate.tokens - sum(d.tokens for d in request.report) < 50
    assert request.estimate.context == 200_000


def test_a_native_pdf_counts_its_text_and_its_pages():
    sparse, dense = report(90, lines=1), report(90, lines=40)
    native = [prepare([it], CLAUDE, profile=claude(10**6)).report[0] for it in (sparse, dense)]
    as_text = prepare([dense], CLAUDE, profile=claude(10**6).replace(types=())).report[0]
    assert [delivery.sent_as for delivery in native] == ["native", "native"]
    assert 90 * 1000 < native[0].tokens < native[1].tokens
    assert native[1].tokens > as_text.tokens + 90 * 1000


def test_sound_counts_by_its_length():
    short, long = (prepare([file(wav(s), "a.wav")], MODELS["gemini"]) for s in (10, 100))
    assert 200 < short.report[0].tokens < 400
    assert long.report[0].tokens == 10 * short.report[0].tokens


def test_a_pdf_with_plenty_of_room_is_not_opened(connect, monkeypatch):
    monkeypatch.setattr(workers, "run", lambda job: pytest.fail("a worker was asked"))
    reply = connect("anthropic", profile=claude(200_000)).chat([report(20), "Summarise"])
    assert reply.meta["report"][0]["sent_as"] == "native"


def test_only_as_many_pdfs_as_needed_go_as_text():
    request = prepare([report(2), report(30), "Compare"], CLAUDE, profile=claude(20_000))
    assert [delivery.sent_as for delivery in request.report] == ["native", "text"]
    assert "context" in request.report[1].why[0] and not request.report[1].lost
    assert request.estimate.tokens < 20_000


def test_a_pdf_in_an_archive_goes_as_text_too():
    archive = file(zipped({"report.pdf": report(30).data}), "all.zip")
    assert prepare([archive], CLAUDE, profile=claude(20_000)).report[0].sent_as == "text"


def test_illustrations_give_way_last_and_are_reported():
    def page(canvas):
        write(canvas, "\n".join([LINE] * 8))
        place(canvas, image(300, 200, noise=True), 80, 100, 400, 300)

    figures = file(drawn_pdf(*[page] * 12), "figures.pdf")
    request = prepare([figures], CLAUDE, profile=claude(10_000))
    assert 0 < request.report[0].images < 12 and "not shown" in request.report[0].lost[0]
    assert request.estimate.tokens < 10_000


def test_large_images_shrink_before_a_refusal():
    model = "openai/gpt-6.1-sol"
    profile = Profile.of(model).replace(context_tokens=6000)
    request = prepare([file(image(4000, 3000), "plan.png")], model, profile=profile)
    assert request.estimate.tokens < 5000 and "shrunk" in request.report[0].why[0]


def test_after_the_providers_overflow_a_pdf_is_tried_as_text(connect, server):
    server.queue.append(failure(400, TOO_LONG))
    reply = connect("anthropic").chat([report(5), "Summarise"])
    assert reply.meta["report"][0]["sent_as"] == "text" and len(server.chats) == 2


def test_the_providers_overflow_has_its_numbers_and_text_is_not_sent_twice(connect, server):
    server.queue.append(failure(400, TOO_LONG))
    with pytest.raises(ContextLengthError, match=r"notes\.txt.*260,000.*200,000"):
        connect("anthropic").chat([prose(50), "Summarise"])
    assert len(server.chats) == 1


def test_inspect_refuses_what_ask_would_and_sums_the_files(tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("a.txt", "b.txt", "c.txt")]
    for path in paths:
        with open(path, "wb") as notes:
            notes.write(prose(11_000).data)
    main(["inspect", "--json", "-m", CLAUDE, paths[0]])
    alone = json.loads(capsys.readouterr().out)[0]["delivery"][CLAUDE]
    assert alone["sent_as"] == "text" and alone["context"] == 200_000 and alone["cost"] > 0
    main(["inspect", "-m", CLAUDE, *paths])
    printed = capsys.readouterr().out
    assert printed.count("refused") == 3 and f"{3 * alone['tokens']:,} tokens" in printed
