"""The one error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class BuskError(Exception):
    """Something that the user can mend. The message gives the place, the value and the cure."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the likeliest meaning, then all the choices."""
    choices = list(choices)
    # A name cut short, as one without its unit is, can be too unlike the whole for `get_close_matches`.
    longer = [choice for choice in choices if word and choice.lower().startswith(word.lower())]
    close = sorted(longer, key=len) or get_close_matches(word.lower(), choices, n=1)
    guess = f'Did you mean "{close[0]}"? ' if close else ""
    return f"{guess}Choose from: {', '.join(choices)}."
