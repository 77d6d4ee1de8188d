import pytest

from filecontent.errors import MissingFileError, UnreadablePathError
from filecontent.sources.buckets import version_of
from filecontent.sources.finding import find

KEYS = [
    "in/a.txt",
    "in/a.md",
    "in/a b/c.txt",
    "in/deep/er/d.txt",
    "in/deep/.e.txt",
    "in/.hidden/f.txt",
    "in/[2024]/g.txt",
    "in/no#1/h?.txt",
    "in/50%20/表.txt",
    "inner/a.txt",
]
PATTERNS = [
    *"in in/ in/a.txt in/*.txt in/* in/*/ in/** in/**/*.txt in/*/*.txt in/a.??? in/[ab].md".split(),
    *"in/[2024] in/[2024]/ in/no#1 in/no#1/* in/50%20 in/.hidden in/.*/* in/d*/**/d.txt".split(),
]


def test_folders_and_globs_match_as_on_a_disk(store, tmp_path):
    contents = dict.fromkeys(KEYS, b"x") | {"in/empty.txt": b""}
    for key, data in contents.items():
        store.put(key, data=data)
        (path := tmp_path / "box" / key).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    store.put("in/", "in/deep/", "in/a b", data=b"")
    (tmp_path / "elsewhere").mkdir()
    for patterns in [*([pattern] for pattern in PATTERNS), [""], ["in/a.txt", "inner/a.txt"]]:
        there = find([f"{store.box}/{pattern}" for pattern in patterns], exclude=["c.*"])
        here = find([f"{tmp_path}/box/{pattern}" for pattern in patterns], exclude=["c.*"])
        assert [file[1:] for file in there.files] == [file[1:] for file in here.files], patterns
        assert there.left_out == here.left_out, patterns


def test_a_listing_gives_the_versions_and_is_not_kept(store):
    store.put("in/a.txt", "in/b.txt")
    files = find([f"{store.box}/in/"]).files
    store.requests.clear()
    versions = [version_of(file.location) for file in files]
    assert not store.requests
    assert all(versions) and versions == [version_of(str(file.location)) for file in files]
    store.put("in/b.txt", "in/c.txt", data=b"other text")
    a, b, _ = (version_of(file.location) for file in find([f"{store.box}/in/"]).files)
    assert a == versions[0] and b != versions[1]


def test_what_matches_nothing_stays_to_be_reported(store):
    given = [f"{store.box}/absent.txt", f"{store.box}/*.pdf"]
    assert [file.location for file in find(given).files] == given


def test_a_folder_that_cannot_be_listed_is_an_error(store):
    with pytest.raises(MissingFileError, match="no such folder"):
        find([f"{store.box}/absent/"])
    with pytest.raises(MissingFileError, match="no such bucket"):
        find([f"{store.scheme}://other"])
    store.before = lambda request: 403
    for given in ("in/", "in/*.txt"):
        with pytest.raises(UnreadablePathError, match="access is denied"):
            find([f"{store.box}/{given}"])
