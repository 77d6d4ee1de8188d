from packages import package, relationship

from filecontent import to_text


def glyphs(text, x, y, indices=""):
    place = f'OriginX="{x}" OriginY="{y}" FontRenderingEmSize="10"'
    return f'<Glyphs UnicodeString="{text}" Indices="{indices}" {place}/>'


def document(*pages):
    listed = "".join(f'<PageContent Source="{at}.fpage"/>' for at in range(len(pages)))
    members = {
        "_rels/.rels": relationship("fixedrepresentation", "/all.fdseq"),
        "all.fdseq": '<Sequence><DocumentReference Source="a/one.fdoc"/></Sequence>',
        "a/one.fdoc": f"<FixedDocument>{listed}</FixedDocument>",
    }
    drawn = {f"a/{at}.fpage": f"<FixedPage>{page}</FixedPage>" for at, page in enumerate(pages)}
    return package(members | drawn)


def test_runs_that_touch_are_one_word_and_a_long_advance_parts_two():
    file = document(glyphs("Har", 0, 20) + glyphs("bour", 15, 20), glyphs("1234", 0, 20, ";,150"))
    assert to_text(file).split() == "[Page 1] Harbour [Page 2] 12 34".split()


def test_a_member_in_pieces_is_joined():
    members = {
        "_rels/.rels": relationship("fixedrepresentation", "all"),
        "all": '<Sequence><DocumentReference Source="one"/></Sequence>',
        "one": '<FixedDocument><PageContent Source="1.fpage"/></FixedDocument>',
        "1.fpage/[1].last.piece": glyphs("Harbour", 0, 20) + "</FixedPage>",
        "1.fpage/[0].piece": "<FixedPage>",
    }
    assert "Harbour" in to_text(package(members))
