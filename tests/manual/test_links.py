"""Whatever the manual points to is there, and whatever points to the manual finds it."""

import re
import shlex

import pytest
from pages import PAGES, ROOT, code_spans, command_flags, flags_in, prose, read
from reading_along import check_script

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchors(target).count(anchor) == 1)


@each_page
def test_every_link_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_readme_leads_to_every_page():
    assert {ROOT / link for link in links(PAGES[0])} >= set(PAGES[1:])


@each_page
def test_commands_in_the_prose_exist_with_their_flags(page):
    known = command_flags()
    for span in code_spans(read(page)):
        if span.startswith(("python ", "python3 ")):
            check_script(shlex.split(span))
        elif command := re.match(r"busk ([a-z]+)", span):
            assert flags_in(span) <= known[command[1]], span


def test_the_architecture_s_files_and_folders_exist():
    spans = code_spans(read(ROOT / "docs" / "architecture.md"))
    named = [span for span in spans if re.fullmatch(r"[a-z_]+(/[a-z_]+)+(\.py)?", span)]
    lacking = [
        name for name in named if not (ROOT / name).exists() and not (ROOT / "src/busk" / name).exists()
    ]
    assert named and lacking == []


def test_pages_that_the_code_names_exist():
    folders = "src", "app/src", "benchmarks", "build_support", "examples", "scripts", "tests"
    sources = [
        path for top in folders for kind in ("py", "toml", "ts") for path in (ROOT / top).rglob(f"*.{kind}")
    ]
    named = {(path.name, page) for path in sources for page in re.findall(r"docs/[\w-]+\.md", read(path))}
    assert named and [each for each in named if not (ROOT / each[1]).is_file()] == []
