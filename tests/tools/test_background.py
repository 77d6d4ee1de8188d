"""Reading in the background."""

import time
from threading import Event, Thread

from filecontent.tools.background import BackgroundCollection


def test_no_other_file_is_begun_while_a_named_one_is_waited_for(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(name)
    collection = BackgroundCollection(tmp_path, Event())
    with collection.waiting(time.monotonic() + 60, goes_first=True) as wait:
        (background := Thread(target=collection.read, daemon=True)).start()
        assert collection.read(collection.files[2:]).documents and not wait.pending
        assert [file.is_read for file in collection.files] == [False, False, True]
    background.join(60)
    assert all(file.is_read for file in collection.files)
