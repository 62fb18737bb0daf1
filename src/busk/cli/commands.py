"""What each command does. Each imports what it needs when it runs, and returns the exit status."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import busk
from busk.core.disk import is_file
from busk.core.errors import BuskError

_USUAL_OUTPUTS = (".html", ".wav", ".glb")
_LONGEST_STEM = 60  # of a default output: even at four bytes a letter, within any file system's limit


def play(
    source: str | None,
    on: str | None,
    outputs: list[str],
    settings: list[str],
    stems: str | None,
    **options: Any,
) -> int:
    from busk.api.opening.source import input_paths, source_name
    from busk.api.outputs import check_outputs
    from busk.api.take import files_written
    from busk.cli.display import summarise
    from busk.cli.progress import Meter
    from busk.export.delivery import Delivery
    from busk.export.stems import STEMS_ENDING, made, usual_folder

    if stems and source is None and is_file(stems):  # as in: busk play --stems song.mid
        source, stems = stems, ""
    delivery = _delivery(options)
    stem = "example" if source is None else Path(source_name(source)).stem[:_LONGEST_STEM]
    others = [Path(name) for key in ("figure", "bone_map", "impacts") if (name := options.get(key))]
    endings = (*_USUAL_OUTPUTS, STEMS_ENDING) if stems == "" else _USUAL_OUTPUTS
    with _named(outputs, stem, endings) as likely:
        check_outputs(likely, busk.Take.FORMATS, [*input_paths(source, on), *others], Delivery(**delivery))
    if stems:
        with made(Path(stems), is_trial=True):
            check_outputs([Path(stems, "stem.wav")], [".wav"], [])
    with Meter() as meter:
        options |= {"overrides": _overrides(settings), "stems": stems is not None}
        take = busk.play(source, on, progress=meter.playing, **options)
        meter.show("Writing")
        # Afresh, since another run may have taken a name meanwhile.
        with _named(outputs, stem, endings) as paths:
            folder = None if stems is None else Path(stems or usual_folder(paths[0]))
            take.save(*paths, stems=folder, progress=lambda share: meter.show("Filming", share), **delivery)
    paths = [file for path in paths for file in files_written(take, path)]
    summarise(take, [*paths, folder] if folder else paths)
    return 0


def plan(source: str, on: str | None, outputs: list[str], settings: list[str], **options: Any) -> int:
    from busk.api.opening.source import input_paths
    from busk.api.outputs import check_outputs
    from busk.cli.display import print_alternatives, print_notes, summarise

    paths = _distinct(outputs)
    check_outputs(paths, busk.Plan.FORMATS, input_paths(source, on))
    result = busk.plan(source, on, overrides=_overrides(settings), **options)
    if paths:
        result.save(*paths)
    else:
        print_notes(result.notes, with_player=len(result.report["players"]) > 1)
    print_alternatives(result.report.get("alternatives", []))
    summarise(result, paths)
    return 0


def model(file: str, outputs: list[str], settings: list[str], **options: Any) -> int:
    from busk.api.models.command import run_model
    from busk.cli.progress import Meter

    overrides = _overrides(settings, "stiffness=0.5")
    with _named(outputs, Path(file).stem[:_LONGEST_STEM], [".wav"]) as paths, Meter("Reading") as meter:
        remarks = run_model(file, paths, overrides=overrides, progress=meter.playing, **options)
    print(*remarks, f"Wrote {', '.join(map(str, paths))}", sep="\n", file=sys.stderr)
    return 0


def analyze(**flags: Any) -> int:
    from busk.cli.analysis import run

    run(_distinct(flags.pop("outputs")), **flags)
    return 0


def impedance(source: str, on: str, outputs: list[str], settings: list[str]) -> int:
    from busk.api.outputs import check_outputs
    from busk.api.studies.impedance import estimate_from, estimates_bytes, estimates_remarks
    from busk.export.files import write_whole
    from busk.scene.load import load_scene, scene_path
    from busk.scene.named_files import files_of

    scene = load_scene(on, _overrides(settings))
    check_outputs(paths := _distinct(outputs), [".csv"], [Path(source), scene_path(on), *files_of(scene)])
    estimates = estimate_from(Path(source), scene)
    table = estimates_bytes(estimates)
    write_whole(dict.fromkeys(paths, lambda: table))
    if not paths:
        print(table.decode(), end="")
    for remark in estimates_remarks(estimates):
        print(remark, file=sys.stderr)
    return 0


def check(takes: list[str], outputs: list[str]) -> int:
    from busk.api.checking import check_files
    from busk.api.outputs import check_outputs
    from busk.cli.checking import print_check
    from busk.cli.progress import Meter
    from busk.export.files import write_whole
    from busk.export.report import report_bytes

    check_outputs(paths := _distinct(outputs), [".json"], inputs := [Path(take) for take in takes])
    with Meter("Checking"):
        report = check_files(inputs)
    write_whole(dict.fromkeys(paths, lambda: report_bytes(report)))
    print_check(report)
    return 0


def list_scene(scene: str | None, on: str | None, output: str | None, settings: list[str]) -> int:
    from busk.api.opening.examples import example_path, example_suffix
    from busk.api.opening.source import open_source
    from busk.api.outputs import check_outputs
    from busk.cli.display import print_equipment, print_library, print_scene, say
    from busk.export.files import check_unedited, write_whole
    from busk.scene.load import load_scene, scene_path
    from busk.scene.save import scene_bytes

    if scene is not None and on not in (None, scene):
        raise BuskError(f"list is given two scenes, {scene} and --on {on}. Leave one out.")
    scene = next(name for name in (scene, on, "kit") if name is not None)
    loaded = load_scene(scene, _overrides(settings))
    if not (loaded.players or loaded.handheld):  # a band is shown as it is hired for its example
        loaded = open_source(None, scene, _overrides(settings), is_drums=False).scene
    if output is None:
        print_scene(loaded)
        print_library()
        print_equipment()
        return 0
    check_outputs([Path(output)], [".toml", example_suffix(loaded)], [scene_path(scene)])
    if Path(output).suffix.lower() != ".toml":
        text, use = example_path(loaded).read_bytes(), f"play it with: busk play {output} --on {scene}"
    else:
        text, use = scene_bytes(loaded), f"play on it with: busk play --on {output}"
    check_unedited(Path(output), text)
    write_whole({Path(output): lambda: text})
    say(f"Wrote {output}. Edit it, and {use}")
    return 0


def live(settings: list[str], **flags: Any) -> int:
    from busk.cli.live import run

    run(overrides=_overrides(settings), **flags)
    return 0


def batch(settings: list[str], **flags: Any) -> int:
    from busk.cli.batch import run

    return run(overrides=_overrides(settings), delivery=_delivery(flags), **flags)


def open_app(**flags: Any) -> int:
    from busk.cli.open import run

    run(**flags)
    return 0


def doctor() -> int:
    from busk.cli.doctor import examine

    return 0 if examine() else 1


COMMANDS: dict[str, Callable[..., int]] = {
    "play": play,
    "plan": plan,
    "model": model,
    "analyze": analyze,
    "impedance": impedance,
    "check": check,
    "live": live,
    "open": open_app,
    "batch": batch,
    "list": list_scene,
    "doctor": doctor,
}


def _delivery(options: dict[str, Any]) -> dict[str, Any]:
    """Take the options of `Take.save` out of these, and return those that were given."""
    from dataclasses import fields

    from busk.export.delivery import Delivery

    given = {each.name: options.pop(each.name, None) for each in fields(Delivery)}
    return {name: value for name, value in given.items() if value is not None}


@contextmanager
def _named(outputs: list[str], stem: str, endings: Sequence[str]) -> Iterator[list[Path]]:
    """The outputs that were given, or else some that overwrite nothing.

    An ending that is no extension is a folder's, whose name must be free too.
    """
    from busk.export.files import unused_names

    if outputs:
        yield _distinct(outputs)
        return
    with unused_names(stem, endings) as paths:
        yield [path for path, ending in zip(paths, endings, strict=True) if ending.startswith(".")]


def _distinct(outputs: list[str]) -> list[Path]:
    """Each file once, however often and by whatever way it is named."""
    paths: dict[tuple[str, str], Path] = {}
    for path in map(Path, outputs):
        paths.setdefault((os.path.realpath(path), path.suffix), path)
    return list(paths.values())


def _overrides(settings: list[str], example: str = "snare.tension_n_per_m=3000") -> dict[str, str]:
    overrides = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise BuskError(f"--set {setting}: there is no value. Write it like --set {example}")
        overrides[key] = value
    return overrides
