import errno
import os
from base64 import b64encode
from pathlib import Path

import pytest
from make_documents import zipped
from servers import Reply

from filecontent.cli import text_conversion


def make(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def texts(folder):
    paths = Path(folder).rglob("*.md")
    return {p.relative_to(folder).as_posix(): p.read_text("utf-8") for p in paths if p.is_file()}


def test_it_mirrors_paths_and_goes_on_past_a_bad_file(run, server):
    make({"in/x/a.txt": "Één", "in/y/a.txt": "Two", "in/y/bad.pdf": "%PDF-1.7 cut"})
    Path("in/menu.txt").write_bytes(b"Caf\xe9")
    server.routes["/..%2Fr.txt"] = Reply(b"Web")
    urls = [f"{server.url}/..%2Fr.txt?sig=SECRET{n}" for n in range(2)]
    status, out, err = run("text", "in", *urls, "-o", "out", "--allow-private")
    assert (status, out) == (1, "") and "5 converted, 1 failed" in err and "SECRET" not in err
    assert f'error: "{Path("in/y/bad.pdf")}"' in err and f'of "{Path("in/menu.txt")}", lost' in err
    written = texts("out")
    assert (written["x/a.txt.md"], written["y/a.txt.md"]) == ("Één\n", "Two\n")
    assert written["_r.txt.md"] == written["_r.txt~2.md"] == "Web\n"


def test_no_collision_loses_a_text(run):
    make({"in/a.txt": "1", "in/b.txt": "2", "in/B.txt": "3", "in/a.txt.md/c.txt": "4"})
    originals = sorted(p.read_text() + "\n" for p in Path("in").rglob("*.txt"))
    assert run("text", "in", "-o", "out")[0] == 0
    assert sorted(texts("out").values()) == originals
    assert len({name.lower() for name in texts("out")}) == len(originals)


def test_among_its_sources_it_overwrites_none_and_knows_its_own_texts(run):
    make({"in/a.txt": "Old", "in/a.txt.md": "Mine"})
    assert run("text", "in", "-o", "in")[0] == 0
    make({"in/a.txt": "New"})
    assert run("text", "in", "-o", "in")[0] == 0
    assert texts("in") == {"a.txt.md": "Mine", "a.txt.md.md": "Mine\n", "a.txt~2.md": "New\n"}
    make({"in/a.txt~2.md": "Edited"})
    assert run("text", "in", "-o", "in")[0] == 0 and texts("in")["a.txt~2.md"] == "Edited"


def test_a_folder_inside_the_source_is_not_converted_again(run):
    make({"in/a.txt": "A", "in/out/mine.txt": "B"})
    for _ in range(2):
        assert run("text", "in", "-o", "in/out")[0] == 0
        assert texts("in/out") == {"a.txt.md": "A\n", "out/mine.txt.md": "B\n"}


@pytest.mark.not_under_wine("Wine makes no symbolic links")
def test_links_lead_no_write_out_of_the_folder_or_onto_a_source(run):
    make({"in/a.txt": "A", "in/b.txt": "B", "in/x/c.txt": "C", "far/kept.md": "Kept"})
    make({"out/b.txt.md": "Linked"})
    os.symlink("../far/kept.md", "out/a.txt.md")
    os.symlink("../far", "out/x")
    os.symlink("../out/b.txt.md", "in/link.md")
    status, _, err = run("text", "in", "-o", "out")
    assert status == 1 and "leads out" in err and texts("far") == {"kept.md": "Kept"}
    assert Path("in/link.md").read_text() == "Linked" and texts("out")["a.txt~2.md"] == "A\n"


def test_a_full_disk_names_the_path_and_leaves_the_old_text(run, monkeypatch):
    make({"in/a.txt": "Old"})
    run("text", "in", "-o", "out")
    make({"in/a.txt": "New"})

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "replace", full)
    status, _, err = run("text", "in", "-o", "out")
    assert status == 1 and 'a.txt.md": No space' in err
    assert texts("out") == {"a.txt.md": "Old\n"} and not list(Path("out").glob("*.partial"))


def test_a_password_and_pages_apply_where_they_can(run, monkeypatch):
    make({"n.txt": "Note"})
    assert "FILECONTENT_PASSWORD" in run("text", "locked.pdf", "-o", "out")[2]
    monkeypatch.setenv("FILECONTENT_PASSWORD", "pw1")
    assert run("text", "locked.pdf", "n.txt", "--pages", "2", "-o", "out")[0] == 0
    text = texts("out")["locked.pdf.md"]
    assert "Two" in text and "One" not in text


def test_several_files_need_a_folder(run):
    status, out, err = run("text", "*.pdf")
    assert (status, out) == (1, "") and "-o FOLDER" in err


def test_it_replaces_only_its_own_unchanged_text_of_the_same_source(run):
    make({"p/in/a.txt": "A", "p/in/b.txt": "B", "p/in/c.txt": "C", "p/out/c.txt.md": "Mine"})
    make({"p/other/a.txt": "Namesake"})
    run("text", "p/in", "-o", "p/out")
    make({"p/out/b.txt.md": "Edited"})
    assert "is taken" in run("text", "p/other", "-o", "p/out")[2]
    make({"p/in/a.txt": "A2", "p/other/a.txt": "Namesake 2"})
    os.rename("p", "moved")
    for source in ("moved/other", "moved/in", "moved/in/*.txt", os.path.abspath("moved/in")):
        assert run("text", source, "-o", "moved/out")[0] == 0
    assert texts("moved/out") == {
        "a.txt.md": "A2\n",
        "a.txt~2.md": "Namesake 2\n",
        "b.txt.md": "Edited",
        "b.txt~2.md": "B\n",
        "c.txt.md": "Mine",
        "c.txt~2.md": "C\n",
    }


def test_a_url_is_known_by_its_query_but_not_by_its_signature(run, server):
    for query, text in [("id=1&sig=a", b"Old"), ("id=2&sig=b", b"Two"), ("id=1&sig=c", b"One")]:
        server.routes["/r.txt"] = Reply(text)
        run("text", f"{server.url}/r.txt?{query}", "-o", "out", "--allow-private")
    assert texts("out") == {"r.txt.md": "One\n", "r.txt~2.md": "Two\n"}


def test_one_text_goes_to_a_named_file_unless_that_holds_the_users_work(run):
    assert run("text", "a.pdf", "-o", "out.md")[:2] == (0, "")
    assert "7391" in texts(".")["out.md"]
    assert run("text", "-", "-o", "out.md", stdin=b"Piped")[0] == 0
    assert texts(".") == {"out.md": "Piped\n"}
    assert "is the source" in run("text", "out.md", "-o", "out.md")[2]
    make({"out.md": "Edited"})
    status, _, err = run("text", "a.pdf", "-o", "out.md")
    assert status == 1 and "edited" in err and texts(".") == {"out.md": "Edited"}
    assert "-o FOLDER" in run("text", "*.pdf", "-o", "new.md")[2] and not os.path.exists("new.md")
    assert run("text", "a.pdf", "-o", "new.md/")[0] == 0 and list(texts("new.md")) == ["a.pdf.md"]


@pytest.mark.skipif(os.name == "nt", reason="a whole path may have only 260 characters")
def test_names_of_255_bytes(run):
    names = ["a" * 251, "a" * 225 + "b" + "a" * 25, "表" * 83 + "ab"]
    make({f"in/{name}.txt": name for name in names})
    for _ in range(2):
        assert run("text", "in", "-o", "out")[0] == 0
        assert sorted(texts("out").values()) == sorted(f"{name}\n" for name in names)


@pytest.mark.parametrize("output", [[], ["-o", "out"]])
def test_a_picture_that_is_dropped_is_noted(run, output):
    picture = b64encode(Path("b.png").read_bytes()).decode()
    page = f'<html><p>Sales rose.</p><img alt="Sales" src="data:image/png;base64,{picture}">'
    Path("all.zip").write_bytes(zipped({"page.html": page.encode()}))
    status, _, err = run("text", "all.zip", "--no-ocr", *output)
    assert status == 0 and 'all.zip", lost: page.html: images not shown: picture 1' in err


@pytest.mark.parametrize("output", [[], ["-o", "out"]])
def test_no_ocr_reaches_the_conversion(run, monkeypatch, output):
    asked = []
    monkeypatch.setattr(
        text_conversion, "text_and_losses", lambda _, ocr: asked.append(ocr) or ("", ())
    )
    run("text", "a.pdf", *output)
    run("text", "a.pdf", "--no-ocr", *output)
    assert asked == [True, False]
