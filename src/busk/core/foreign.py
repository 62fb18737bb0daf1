"""Running the code of a user's skill or instrument."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from busk.core.built import PACKAGE
from busk.core.errors import BuskError
from busk.core.text import printable


@contextmanager
def blamed(what: str, name: object) -> Iterator[None]:
    """Whatever goes wrong within is that class's fault, and is told as such."""
    try:
        yield
    except BuskError:
        raise
    except Exception as error:
        fault = printable(f"{type(error).__name__}: {error}", most=200)
        raise BuskError(f'The {what} "{name}" raised {fault}{_place(error)}. Mend its class.') from error


def _place(error: Exception) -> str:
    """The first line of the user's own code on the way to the fault; later ones may be a library's."""
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        if not path.is_relative_to(PACKAGE) and path.name != "contextlib.py" and "importlib" not in str(path):
            return f", in {frame.name} at line {frame.lineno} of {path.name}"
    return ""
