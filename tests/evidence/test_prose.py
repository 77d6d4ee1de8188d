import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from filecontent.evidence.prose import Holder, listed, parted

PROSE = "It is 120 [1], due in May [2]."
QUOTES = [(1, "Total 120"), (2, "Due in May")]


@pytest.mark.parametrize(
    "ending",
    [
        listed(QUOTES),
        '**Quotes:**\r\n\r\n- [1]: “Total 120”\r\n\r\n- [2]: "Due in May" (page 2)\r\n',
        '### Sources\n1. "Total 120"\n2. "Due in May".',
        "QUOTES:\n[1] Total 120\n[2] Due in May",
        "[1] „Total 120“\n[2] «Due in May»",
        'Quotes: [1] "Total 120", [2] "Due in May"',
        'Quotes:\n**[2]** "Due in\nMay"\n**[1]** "Total 120"\n[1] "Total 120"',
    ],
)
def test_a_list_is_taken_out_however_it_is_written(ending):
    assert parted(f"{PROSE}\n\n{ending}") == (PROSE, QUOTES)


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        f"{PROSE}\n\nQuotes:\n",
        'Her best:\n\nQuotes:\n1. "To be"\n2. "Or not"\n',
        "It names two.\n\nReferences\n[1] Smith 2020\n[2] Jones 2021",
        'See [1].\n[1] "Buyer" is never defined.',
        'Write [1] so:\n```\nQuotes:\n[1] "words"\n```',
    ],
)
def test_what_only_looks_like_a_list_stays(text):
    assert parted(text) == (text, [])


def test_text_around_lists_stays():
    text = 'A [1].\nQuotes:\n[1] "a"\n\nB [2].\nQuotes:\n[2] "b"\n\nAnything else?'
    assert parted(text) == ("A [1].\n\nB [2].\n\nAnything else?", [(1, "a"), (2, "b")])


def test_a_bibliography_before_the_list_stays():
    prose = "It cites one [1].\n\nReferences\n[1] Smith 2020"
    assert parted(f'{prose}\n\nQuotes:\n[1] "Smith"') == (prose, [(1, "Smith")])


def test_marks_without_quotes_are_listed_and_code_has_none():
    text = 'Both [1, 3] in [2024], `a[4]` and [5](b.html).\nQuotes:\n[1] "the "x" one"'
    assert parted(text)[1] == [(1, 'the "x" one'), (3, "")]


def test_prose_passes_at_once():
    holder = Holder()
    pieces = ["It is", " 120 [1].", "\n\nQuo", "tas rose.", "\nQuo", 'tes:\n[1] "', 'a"']
    assert (
        list(map(holder.passed, pieces))
        == ["It is", " 120 [1].", "", "\n\nQuotas rose."] + [""] * 3
    )


WORDS = ["Quotes", ":", "\n", "\n", "\r\n", " ", "[1]", "[", '"', '"a"', "**", "- ", "1. ", "b [1]"]
WORDS += ["```", "#", "Quotes:\n", '[1] "a"\n', "\u2028", "_", "\xa0"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS), max_size=14), st.integers(1, 9))
@example(["b [1]\n", "Quotes", ":", " ", '[1] "a"\n'], 1)
def test_what_has_passed_is_never_taken_back(words, size):
    text, holder = "".join(words), Holder()
    passed = "".join(holder.passed(text[at : at + size]) for at in range(0, len(text), size))
    assert text.startswith(passed) and parted(text)[0].startswith(passed)
    assert holder.given == len(passed)
