"""What the commands print. Results go to standard output, and remarks to standard error."""

import sys
import textwrap
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from busk.api.plan import Plan
from busk.compose import library
from busk.core.keyboard import HIGHEST_PITCH, LOWEST_PITCH, PIANO_PEDALS, key_name
from busk.core.path import Column
from busk.core.pitch import pitch_name
from busk.core.stringing import string_target
from busk.core.units import LIMBS
from busk.core.words import plural
from busk.export.table import NoteRow
from busk.playing.sticking.reach import Reach
from busk.scene.layout import lay_out
from busk.scene.load import bundled_scenes
from busk.scene.scene import Scene
from busk.scene.station import Station

_WIDTH = 110


def say(remark: str) -> None:
    print(remark, file=sys.stderr)


def summarise(result: Plan, written: list[Path]) -> None:
    report = result.report
    for remark in report["remarks"]:
        say(remark)
    counts = ", ".join(f"{count} {status}" for status, count in report["notes"].items() if count)
    extra = f"; {report['extra_contacts']} extra contacts" if report.get("extra_contacts") else ""
    if "peak_force_n" in report:
        say(f"Played {report['duration_s']:g} s. The hand felt up to {report['peak_force_n']:.3g} N.")
    else:
        say(f"{len(result.notes)} {plural('note', len(result.notes))}: {counts}{extra}.")
    if "tip_error" in report:
        say(f"The tip followed the capture to {report['tip_error']['rms_m'] * 1e3:.1f} mm RMS.")
    if written:
        say(f"Wrote {', '.join(map(str, written))}")


def print_notes(rows: list[NoteRow], *, with_player: bool) -> None:
    """Keys have names, fingers and figures, where drums have targets and strokes."""
    keys = [row.target == key_name(row.pitch) for row in rows]
    has_keys, has_drums = (
        any(keys),
        any(row.target and not is_key for row, is_key in zip(rows, keys, strict=True)),
    )
    columns: list[tuple[str, bool, Callable[[NoteRow], object]]] = [
        ("time_s", True, lambda row: f"{row.time_s:.3f}"),
        ("pitch", True, lambda row: row.pitch),
        ("velocity", True, lambda row: row.velocity),
        ("note", has_keys, lambda row: pitch_name(row.pitch) if row.map == "pitched" else ""),
        ("player", with_player, lambda row: row.player),
        ("limb", True, lambda row: row.limb or ""),
        ("finger", has_keys or any(row.string for row in rows), lambda row: row.finger or ""),
        ("target", has_drums or not has_keys, lambda row: row.target),
        ("stroke", has_drums or not has_keys, lambda row: row.stroke),
        ("figure", has_keys, lambda row: row.figure),
        ("status", True, lambda row: row.status),
        ("reason", True, lambda row: row.reason),
    ]
    shown = {name: cell for name, is_shown, cell in columns if is_shown}
    _print_columns([list(shown), *([str(cell(row)) for cell in shown.values()] for row in rows)], numeric=3)


def print_alternatives(alternatives: list[dict[str, Any]]) -> None:
    """A column for each rank, in which a finger that is the first's is a dot."""
    for (player, limb), group in groupby(alternatives, lambda each: (each["player"], each["limb"])):
        first, *others = ways = list(group)
        print(f"\nFingerings for {limb} of {player}, best first:")
        lines = [["time_s", "note", *(f"#{way['rank']}" for way in ways)]]
        for place, finger in enumerate(first["finger"]):
            cells = (str(way["finger"][place]) if way["finger"][place] != finger else "." for way in others)
            lines.append(
                [f"{first['time_s'][place]:.3f}", pitch_name(first["pitch"][place]), str(finger), *cells]
            )
        _print_columns([*lines, ["cost", "", *(f"+{way['cost']:.1f}" for way in ways)]], numeric=1)


def print_scene(scene: Scene) -> None:
    print(f"Bundled scenes, for --on: {', '.join(bundled_scenes())}")
    print(f"To edit this one as a file: busk list {scene.name} -o my.toml")
    for name, instrument in scene.handheld.items():
        print(f"To edit its example: busk list {scene.name} -o my.csv")
        print(f"\nColumns of a path for {name}, after time_s:")
        _print_path_columns(instrument.columns())
    for station in lay_out(scene):
        print(f"\nTargets of {station.name}, and the limbs that reach them:")
        _print_targets(station)
    print("\nParameters, for --set:")
    tables = scene.players | scene.visitors | scene.pieces | scene.handheld | scene.objects
    for name, table in (tables | {"avatar": scene.avatar, "listener": scene.listener}).items():
        print(
            "\n"
            + textwrap.fill(
                "  ".join(_settings(name, table)),
                _WIDTH,
                initial_indent="  ",
                subsequent_indent="  ",
                break_long_words=False,
                break_on_hyphens=False,
            )
        )


def print_library() -> None:
    folder = library.library_folder()
    print(f"\nBundled models, for `busk model` and as parts: {', '.join(library.models_in(library.BUNDLED))}")
    print(f"Your own, in {folder}: {', '.join(library.models_in(folder)) or 'none yet'}")


def print_equipment() -> None:
    from busk.api.live import equipment

    print(f"\nFor `busk live`:\n  --device    {', '.join(equipment.device_names())}")
    print(f"  --audio     {equipment.sound_cards('playback')}")
    print(f"  --audio-in  {equipment.sound_cards('capture')}")
    print(f"  --midi      {equipment.midi_ports()}")


def _print_targets(station: Station) -> None:
    if station.strung:
        stringing, name = station.strung_piece()[1].stringing(), station.strung.name
        targets = [(string_target(name, stringing.number(c)), p) for c, p in enumerate(stringing.pitches)][
            ::-1
        ]
        stops = f"_stop1 to _stop{stringing.highest}: LH"
        _print_columns([("", target, pitch_name(pitch), "RH", stops) for target, pitch in targets], numeric=0)
        return
    if station.piano:
        keys = f"{key_name(LOWEST_PITCH)} to {key_name(HIGHEST_PITCH)}"
        pedals = [("", pedal, "RF" if pedal == "sustain" else "LF") for pedal in PIANO_PEDALS]
        _print_columns([("", keys, "RH LH"), *pedals], numeric=0)
        return
    reach = Reach(station)
    limbs = {name: " ".join(limb for limb in LIMBS if reach.reaches(limb, name)) for name in station.targets}
    _print_columns([("", name, reaching or "out of reach") for name, reaching in limbs.items()], numeric=0)


def _print_path_columns(columns: Sequence[Column]) -> None:
    rows = [
        (
            "",
            c.name,
            f"{c.rest:g}",
            f"{c.low:g} to {c.high:g}",
            "smooth" if c.glide_s is None else "held",
            c.meaning,
        )
        for c in columns
    ]
    _print_columns([("", "name", "rest", "range", "between keys", "meaning"), *rows], numeric=0)


def _settings(name: str, table: Struct) -> list[str]:
    """Each as it would be typed."""
    return [
        f"{name}.{key}={_typed(value)}" for key, value in asdict(table).items() if not isinstance(value, dict)
    ]


def _typed(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_typed, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)


def _print_columns(rows: Sequence[Sequence[str]], *, numeric: int) -> None:
    """The first `numeric` columns line up on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "  ".join(
        f"{{:{'>' if index < numeric else '<'}{width or ''}}}" for index, width in enumerate(widths)
    )
    for row in rows:
        print(line.format(*row).rstrip())
