import os
import random
import shutil
import subprocess

import pytest

from filecontent.errors import InvalidInputError
from filecontent.sources.finding import find


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def files(*paths, text="x"):
        for path in paths:
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(text.encode())

    return files


def names(*sources, **options):
    return [file.name for file in find(sources, **options).files]


def test_a_name_is_relative_and_no_longer_than_it_must_be(make, tmp_path, monkeypatch):
    make("p/a/utils.py", "p/b/utils.py", "p/b/only.py")
    everything = ["p/a/utils.py", "p/b/only.py", "p/b/utils.py"]
    for source in (".", "./p/", "**", "p/**", "**/*.py", tmp_path / "p", f"{tmp_path}/p/*/*.py"):
        assert names(source) == everything
    assert names("p", "p/a/utils.py", tmp_path / "p") == everything
    assert names(*(tmp_path / name for name in everything)) == [
        "a/utils.py",
        "only.py",
        "b/utils.py",
    ]
    monkeypatch.chdir("p/a")
    assert names("utils.py", "../b/utils.py") == ["a/utils.py", "b/utils.py"]
    assert names("..") == everything


def test_what_is_left_out_is_counted_and_what_is_named_is_taken(make):
    make("a.py", "b.log", "c.bin", ".env", "node_modules/m/i.js", "node_modules/m/j.log")
    make("__init__.py", text="")
    make(".gitignore", text="\ufeffnode_modules/\r\n*.log\r\n!\r\n[z-a]\r\n")
    make(".git/HEAD")
    found = find(["."], exclude=["*.bin"])
    assert [file.name for file in found.files] == ["a.py"]
    assert found.left_out == {"ignored by git": 3, "hidden": 2, "empty": 1, "excluded": 1}
    assert names("b.log", ".env", "node_modules") == ["b.log", ".env", "node_modules/m/i.js"]
    assert len(names(".", gitignore=False)) == 5
    with pytest.raises(InvalidInputError, match=r"1 ignored by git.*--no-ignore"):
        find(["**/*.js"]).check_any()


def test_patterns_count_up_to_the_repositorys_root(make):
    make("r/s/a.txt", "r/s/b.log", "r/s/c.tmp", "r/s/keep.log")
    make(".gitignore", text="*.txt")
    make("r/.gitignore", text="*.log")
    make("r/s/.gitignore", text="!keep.log")
    make("main/info/exclude", text="*.tmp")
    make("main/worktrees/r/commondir", text="../..\n")
    make("r/.git", text="gitdir: ../main/worktrees/r\n")
    assert names("r/s") == ["r/s/a.txt", "r/s/keep.log"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_it_ignores_what_git_does(make):
    folders = ["", "a/", "a/b/", "a/b/a/", "b/", "b/c.log/"]
    make(*(folder + name for folder in folders for name in ("x.py", "y.log", "z")))
    patterns = "* */ a a/ /a b/ a/* a/** a/b **/b a/**/z *.log *.py /x.py z /* [xy].* b/*/".split()
    alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "XDG_CONFIG_HOME": os.getcwd()}
    subprocess.run(["git", "init", "-q"], check=True, env=alone)
    chance = random.Random(1)
    for _ in range(60):
        rules = {}
        for file in (".gitignore", "a/.gitignore", ".git/info/exclude"):
            chosen = chance.sample(patterns, chance.randrange(4))
            rules[file] = [chance.choice(["", "!"]) + pattern for pattern in chosen]
            make(file, text="\n".join(rules[file]))
        listing = ["git", "ls-files", "--others", "--exclude-standard"]
        kept = subprocess.check_output(listing, text=True, env=alone).split()
        assert set(names(".")) == {name for name in kept if ".git" not in name}, rules


def link(path, target):
    try:
        os.symlink(os.path.normpath(target), path)
    except OSError:
        pytest.skip("needs the right to make links")
    if not os.path.islink(path):
        pytest.skip("needs links")


@pytest.mark.parametrize("source", ["repo", "repo/*", "repo/**/*.md", "named", "named/**"])
def test_a_link_gives_nothing_that_its_target_would_not(make, source):
    make("far/a.txt", "repo/a.txt", "repo/.git/config", "repo/b.log", "repo/c.bin", "repo/id_rsa")
    make("repo/.gitignore", text="*.log")
    targets = ["a.txt", "../far/a.txt", ".git/config", "b.log", "c.bin", "id_rsa", "1.md"]
    for number, target in enumerate(targets):
        link(f"repo/{number}.md", target)
    link("named", "repo")
    found = find([source], exclude=["*.bin"])
    assert [file.name[-4:] for file in found.files if file.name.endswith(".md")] == ["0.md"]
    assert found.left_out["linking out of the folder"] == 2


def test_a_glob_goes_through_no_link(make):
    make("src/a.py", "src/in/b.py", "far/c.py")
    for path, target in {"src/one": ".", "src/in/two": "..", "src/out": "../far"}.items():
        link(path, target)
    found = find(["src/**/*.py"])
    assert [file.name for file in found.files] == ["src/a.py", "src/in/b.py"]
    assert found.left_out == {"linking to a folder": 3}
    assert names("src/*/*.py") == ["src/in/b.py"] and names("src/*/c.py") == []
    assert names("src/out/*.py") == ["src/out/c.py"]


@pytest.mark.skipif(os.name != "nt", reason="only Windows has junctions")
def test_a_junction_is_a_link(make):
    make("src/a.py", "far/b.py")
    subprocess.run(["cmd", "/c", "mklink", "/J", r"src\out", "far"], check=False)
    if not os.path.exists("src/out/b.py"):
        pytest.skip("needs junctions")
    assert names("src") == names("src/**/*.py") == ["src/a.py"]


def test_what_office_and_the_system_leave_is_left_out(make):
    make("d/report.docx", "d/~$report.docx", "d/desktop.ini", "d/Thumbs.db")
    assert names("d") == names("d/*.docx") == ["d/report.docx"]
    assert find(["d"]).left_out.total() == 3 and names("d/desktop.ini") == ["d/desktop.ini"]


def test_letter_case_tells_files_apart_only_where_the_disk_does(make):
    make("docs/a.txt", "DOCS/a.txt")
    assert len(names("docs", "DOCS", "DOCS/a.txt")) == len(os.listdir())
