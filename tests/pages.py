"""The manual's pages, read as a reader sees them: headings, prose and fenced blocks."""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

from busk.cli.flags import parser

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str
    file: str  # the name that ends the sentence before it, as in "Save this as `a.toml`:"; or else empty


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    text = read(page)
    for found in _FENCED.finditer(text):
        named = re.search(r"\s`([\w-]+\.\w+)`:\s*\Z", text[: found.start()])
        yield Block(found[1], found[2], named[1] if named else "")


def prose(page):
    return _FENCED.sub("", read(page))


def section(page, heading):
    """From a heading, such as "## Python", to the next that is as high."""
    _, found, rest = read(page).partition(f"\n{heading}\n")
    assert found, f"{page.name} has no {heading}"
    return re.split(rf"^#{{2,{heading.index(' ')}}} ", rest, flags=re.MULTILINE)[0]


def code_spans(text):
    return re.findall(r"`([^`]+)`", _FENCED.sub("", text))


def flags_in(text):
    return set(re.findall(r"(?<![\w=-])(?:--[a-z][a-z-]*|-[a-z])(?![\w-])", text))


def command_flags():
    """By command, from the real parser."""
    (commands,) = (each for each in parser()._actions if isinstance(each, argparse._SubParsersAction))
    return {
        name: {flag for action in command._actions for flag in action.option_strings} - {"-h", "--help"}
        for name, command in commands.choices.items()
    }
