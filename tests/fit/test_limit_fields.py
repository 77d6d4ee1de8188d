import pytest
from make_documents import dot

from filecontent import FileContent, Profile, limits, prepare
from filecontent.errors import DoesNotFitError, LimitError

SEEING = Profile(types={"image/png", "image/jpeg"})


def fields(error):
    return error.limit, error.needed, error.allowed


def test_too_many_images():
    files = [FileContent.from_bytes(dot(), filename=f"{n}.png") for n in range(3)]
    with pytest.raises(DoesNotFitError) as caught:
        prepare(files, "openai/m", profile=SEEING.replace(max_images=2))
    assert fields(caught.value) == ("max_images", 3, 2)


@pytest.mark.parametrize("limit", ["max_request_bytes", "context_tokens"])
def test_too_much_text(limit):
    with pytest.raises(DoesNotFitError) as caught:
        prepare("word " * 5000, "openai/m", profile=Profile(**{limit: 1000}))
    assert caught.value.limit == limit and caught.value.needed > 1000 >= caught.value.allowed


def test_the_fields_come_back_from_a_worker(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 0)
    picture = FileContent.from_bytes(dot(), filename="dot.png")
    with pytest.raises(LimitError) as caught:
        prepare([picture], "openai/m", profile=SEEING.replace(max_image_side=1))
    assert caught.value.name == "dot.png" and caught.value.needed > 0
    assert (caught.value.limit, caught.value.allowed) == ("MAX_PIXELS", 0)


def test_an_inner_files_error_keeps_its_fields():
    error = LimitError("it is long", "a.pdf", limit="MAX_PAGES", needed=3, allowed=2)
    outer = error.inside("b.zip")
    assert (str(outer), fields(outer)) == ('"b.zip": a.pdf: it is long', fields(error))
