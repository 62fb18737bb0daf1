"""The reference has everything that busk has, by the tables that busk itself works from."""

import re
from typing import get_args

import pytest
from pages import ROOT, code_spans, command_flags, flags_in, read, section

import busk
from busk import instruments
from busk.compose.draft import STRUCTURE
from busk.compose.table import KINDS, REQUIRED
from busk.instruments.handheld import HANDHELD, handheld_kind
from busk.instruments.piece import HitPoint
from busk.live.dimple.addresses import markdown
from busk.network.parsing import FUNCTIONS
from busk.scene.load import bundled_scenes
from busk.scene.objects import THINGS, Avatar
from busk.scene.scene import AnyPlayer, Listener, Role

PAGE = ROOT / "docs" / "reference.md"
FLAGS = command_flags()


def words(*headings):
    """Those that are set as code under these headings."""
    spans = [span for heading in headings for span in code_spans(section(PAGE, heading))]
    return set(re.findall(r"\w+", " ".join(spans)))


def flags_under(command):
    spans = code_spans(section(PAGE, f"### busk {command}"))
    return flags_in(" ".join(span for span in spans if not span.startswith("dask ")))


@pytest.mark.parametrize("command", FLAGS)
def test_each_command_has_its_flags(command):
    listed = flags_under(command) | (flags_under("play") if command == "batch" else set())
    assert FLAGS[command] - listed <= {"--output"}  # which is said once for all


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_s_table_has_no_other_flags(command):
    cells = re.findall(r"^\| (.*?) \|", section(PAGE, f"### busk {command}"), re.MULTILINE)
    assert flags_in(" ".join(cells)) <= FLAGS[command]


def test_no_flag_is_named_that_does_not_exist():
    spans = [span for span in code_spans(read(PAGE)) if not span.startswith(("dask ", "python "))]
    assert flags_in(" ".join(spans)) == set().union(*FLAGS.values(), ["--help", "--version"])


def promised(start):
    """The words of each line that starts so, less its default. `tests/promises` holds those to the code."""
    lines = read(ROOT / "tests/promises/public.txt").splitlines()
    return [
        re.findall(r"[A-Za-z_]\w*", x[len(start) :].partition("=")[0]) for x in lines if x.startswith(start)
    ]


def test_every_public_name_and_argument_is_there():
    assert set(busk.__all__) <= words("## Python")
    listed = words("## Python", "## Models", "### Skills and claims", "### Pieces", "### Hit points")
    listed |= set(re.findall(r"\w+", " ".join(code_spans(read(ROOT / "docs" / "instrument.md")))))
    # A statement's method has that statement's keys, which another test looks for.
    statements = [["Model", word] for word in (*KINDS, "part", "use", "struck")]
    assert {word for line in promised("busk.") if line[:2] not in statements for word in line} <= listed


@pytest.mark.parametrize(
    ("start", "heading"),
    [
        ("note ", "### The note table"),
        ("output ", "## Outputs"),
        ("blow ", "### Mappings"),
        *((f"{result} ", "## Python") for result in ("array", "contact", "motion", "modes", "running model")),
    ],
)
def test_every_column_output_and_field_of_a_result_is_there(start, heading):
    wanted = {word for line in promised(start) for word in line}
    assert wanted and wanted - words(heading) == set()


def test_every_statement_key_and_function_of_a_model_is_there():
    table, _, shared = section(PAGE, "### Statements").partition("Masses and parts also take")
    rows = dict(re.findall(r"^\| `(\w+)(.*)", table, re.MULTILINE))
    assert rows.keys() == {*KINDS, *STRUCTURE} - {"end"}
    for word, kind in KINDS.items():
        assert [key for key in kind.keys if f"`{key}`" not in rows[word] + shared + "`reach_m` `value`"] == []
        required = [key for key, rule in kind.keys.items() if rule.default is REQUIRED and key != "value"]
        assert re.findall(r"\*\*`(\w+)`", rows[word]) == required
    assert {*FUNCTIONS, "reach_m"} <= words("### Points and values")


@pytest.mark.parametrize(
    ("headings", "kinds", "tables"),
    [
        (["### Pieces", "### Hit points"], instruments.KINDS, [HitPoint]),
        (["### Pieces"], {kind: handheld_kind(kind) for kind in HANDHELD}, []),
        (["### Players", "### Skills and claims"], {}, get_args(AnyPlayer)),
        (["### Objects"], THINGS, [Avatar]),
        (["### The listener"], {}, [Listener]),
        (["### Casting"], {}, [Role]),
    ],
    ids=["pieces", "held", "players", "objects", "listener", "casting"],
)
def test_every_kind_and_key_of_a_scene_is_there(headings, kinds, tables):
    keys = {key for table in [*kinds.values(), *tables] for key in table.__struct_fields__}
    assert {*kinds, *keys} - words(*headings) == set()


def test_every_bundled_scene_and_variable_is_there():
    assert set(bundled_scenes()) <= set(code_spans(section(PAGE, "## Scenes").partition("###")[0]))
    source = " ".join(map(read, (ROOT / "src/busk").rglob("*.py")))
    assert set(re.findall(r"BUSK_[A-Z_]+", source)) == set(re.findall(r"BUSK_[A-Z_]+", read(PAGE)))


def test_it_ends_with_every_osc_address():
    assert read(PAGE).endswith(markdown()), "run: python scripts/osc_manual.py"
