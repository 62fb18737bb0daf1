"""Address patterns as DIMPLE reads them: `*`, which also crosses `/`, and `?`, `[a-z]`, `[!a]`, `{a,b}`.

A pattern is run as an automaton, so no pattern takes longer than the address is long, and many addresses can
share the work on a prefix.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from busk.core.errors import BuskError

Places = frozenset[int]  # how far into the pattern the text so far may have come; empty once it cannot match
_LONGEST, _MOST_MOVES = 256, 2_000
_TOKEN = re.compile(r"\[[^\]]+\]|\{[^}]*\}|.", re.DOTALL)

is_pattern = re.compile(r"[*?\[{]").search


class Pattern:
    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST:
            raise BuskError(f"the pattern has {len(text)} characters. Use at most {_LONGEST}.")
        self.text = text
        self._tests: dict[
            int, Callable[[str], bool]
        ] = {}  # each takes a character, and leads to the next place
        self._skips: dict[int, list[int]] = {}  # these take none
        self._moves: dict[tuple[Places, str], Places] = {}
        self._end = 0
        for token in _TOKEN.findall(text):
            self._add(token)
        self.start = self._reachable({0})

    def after(self, places: Places, text: str) -> Places:
        for char in text:
            if (moved := self._moves.get((places, char))) is None:
                if len(self._moves) > _MOST_MOVES:
                    self._moves.clear()
                passed = {place + 1 for place in places if place in self._tests and self._tests[place](char)}
                moved = self._moves[places, char] = self._reachable(passed)
            if not (places := moved):
                break
        return places

    def matches(self, text: str, places: Places | None = None) -> bool:
        return self._end in self.after(self.start if places is None else places, text)

    def _add(self, token: str) -> None:
        here = self._end
        if token in ("[", "{"):
            raise BuskError(f"the pattern's {token} is not closed. Close it, as in [a-z] or {{a,b}}.")
        if token == "*":
            self._take(lambda _: True)
            self._skips |= {here: [here + 2], here + 1: [here]}
            self._end += 1
        elif token[0] == "{":
            self._add_choice(token[1:-1].split(","))
        elif token[0] == "[":
            self._take(_class_test(token[1:-1]))
        else:
            self._take("/".__ne__ if token == "?" else token.__eq__)

    def _add_choice(self, words: list[str]) -> None:
        starts, ends = self._skips.setdefault(self._end, []), []
        for word in words:
            self._end += 1
            starts.append(self._end)
            for char in word:
                self._take(char.__eq__)
            ends.append(self._end)
        self._end += 1
        self._skips |= {end: [self._end] for end in ends}

    def _take(self, test: Callable[[str], bool]) -> None:
        self._tests[self._end] = test
        self._end += 1

    def _reachable(self, places: set[int]) -> Places:
        unseen = list(places)
        while unseen:
            further = set(self._skips.get(unseen.pop(), ())) - places
            places |= further
            unseen += further
        return frozenset(places)


compiled = lru_cache(64)(Pattern)


def _class_test(members: str) -> Callable[[str], bool]:
    is_negated = members.startswith("!")
    ends = re.findall(r"(.)(?:-(.))?", members[is_negated:], re.DOTALL)
    spans = [sorted((first, last or first)) for first, last in ends]
    return lambda char: char != "/" and any(low <= char <= high for low, high in spans) != is_negated
