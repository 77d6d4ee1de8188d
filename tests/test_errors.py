import pickle
import sys

import pytest

from filecontent.errors import FileError, MissingExtraError


@pytest.mark.parametrize("kind", [FileError, *FileError.__subclasses__()])
def test_a_file_error_survives_pickling(kind):
    error = kind("it is odd")
    error.name = "a.pdf"
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.name, copy.reason) == (kind, "a.pdf", "it is odd")
    assert str(copy) == '"a.pdf": it is odd'


def test_a_missing_extra_names_this_interpreter_and_the_libraries():
    message = str(MissingExtraError.of("heic", "Reading HEIC"))
    assert sys.executable in message and '-m pip install "pi-heif>=' in message
    assert "filecontent[" not in message and "unhwp" not in message
