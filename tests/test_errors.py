import copy
import pickle
import sys

import pytest

from filecontent import errors
from filecontent.errors import FileContentError, FileError, MissingExtraError
from filecontent.sources.buckets.objects import RefusedError

KINDS = [
    kind
    for kind in [*vars(errors).values(), RefusedError]
    if isinstance(kind, type) and issubclass(kind, FileContentError)
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))]
)
def test_an_error_keeps_its_fields_when_it_is_pickled_or_copied(kind, copied):
    error = kind("it is odd")
    ours = [vars(base) for base in kind.__mro__ if base in KINDS]
    fields = {name for own in ours for name in own if not callable(getattr(kind, name))}
    fields = {name for name in fields | {*vars(error)} if not name.startswith("_")}
    fields |= {"name"} if issubclass(kind, FileError) else set()
    for name in fields:
        setattr(error, name, f"its {name}")
    other = copied(error)
    assert (type(other), str(other)) == (kind, str(error))
    assert [getattr(other, name) for name in fields] == [f"its {name}" for name in fields]


def test_a_missing_extra_names_this_interpreter_and_the_libraries():
    message = str(MissingExtraError.of("heic", "Reading HEIC"))
    assert sys.executable in message and '-m pip install "pi-heif>=' in message
    assert "filecontent[" not in message and "unhwp" not in message
