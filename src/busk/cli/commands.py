"""The commands and their flags. Each imports what it needs when it runs, so that `--help` is instant."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer
from typer import Argument, Option

import busk
from busk.core.errors import BuskError

if TYPE_CHECKING:
    from busk.api.commands import Motion
    from busk.score.score import DrumMap

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

_USUAL_OUTPUTS = (".html", ".wav", ".glb")
_LONGEST_STEM = 60  # of a default output: even at four bytes a letter, within any file system's limit

On = Annotated[
    str | None, Option(metavar="NAME|FILE.toml", help="A bundled scene, or a scene file. [default: kit]")
]
From = Annotated[float, Option("--from", metavar="S", help="Start at this time of the score.")]
To = Annotated[float | None, Option("--to", metavar="S", help="Stop before this time of the score.")]
Speed = Annotated[float, Option(metavar="X", help="0.5 is half the tempo, at the same pitch.")]
Map = Annotated[
    str | None, Option(metavar="gm|roland", help="What the note numbers mean. [default: from the notes]")
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="NAME.PARAMETER=VALUE", help="Override a value of the scene; `busk list` shows them."
    ),
]


def _output(help_text: str) -> object:
    return Option("-o", "--output", metavar="FILE", help=help_text)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"busk {busk.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Simulated musicians play simulated instruments. Try: busk play"""


@app.command()
def play(
    source: Annotated[str | None, Argument(help="A MIDI file or a note table. [default: an example]")] = None,
    on: On = None,
    output: Annotated[
        list[str] | None,
        _output(".html, .wav, .flac, .glb, .csv or .json; may repeat. [default: .html, .wav and .glb]"),
    ] = None,
    from_s: From = 0.0,
    to_s: To = None,
    speed: Speed = 1.0,
    lead_in: Annotated[
        float, Option(metavar="S", help="When --from falls in the take; 0 lines it up for a DAW.")
    ] = 1.0,
    motion: Annotated[
        str, Option(metavar="physical|kinematic", help="Drive the body by torques, or skip its dynamics.")
    ] = "physical",
    drum_map: Map = None,
    settings: Settings = None,
    figure: Annotated[str | None, Option(hidden=True)] = None,
) -> None:
    """Play a score, and write the page, the sound and the animation."""
    from busk.api.request import input_paths
    from busk.api.results import check_outputs
    from busk.cli.display import summarise
    from busk.cli.progress import Meter
    from busk.export.files import unused_names

    if figure is not None:
        raise BuskError(f"--figure {figure}: this version has only its own figure. Leave the flag out.")
    stem = "example" if source is None else Path(source).stem[:_LONGEST_STEM]
    paths = [Path(path) for path in output or ()]
    check_outputs(paths or unused_names(stem, _USUAL_OUTPUTS), busk.Take.FORMATS, input_paths(source, on))
    with Meter() as meter:
        take = busk.play(
            source,
            on,
            from_s=from_s,
            to_s=to_s,
            speed=speed,
            lead_in_s=lead_in,
            motion=cast("Motion", motion),
            drum_map=cast("DrumMap | None", drum_map),
            overrides=_overrides(settings),
            progress=meter.playing,
        )
        meter.writing()
        # Afresh, since another run may have taken a name meanwhile.
        paths = paths or unused_names(stem, _USUAL_OUTPUTS)
        take.save(*paths)
    summarise(take, paths)


@app.command()
def plan(
    source: Annotated[str, Argument(help="A MIDI file or a note table.")],
    on: On = None,
    output: Annotated[
        list[str] | None, _output(".csv or .json; may repeat. [default: print a table]")
    ] = None,
    from_s: From = 0.0,
    to_s: To = None,
    speed: Speed = 1.0,
    drum_map: Map = None,
    settings: Settings = None,
) -> None:
    """Choose a limb and a target for each note, without simulating."""
    from busk.api.request import input_paths
    from busk.api.results import check_outputs
    from busk.cli.display import print_notes, summarise

    paths = [Path(path) for path in output or ()]
    check_outputs(paths, busk.Plan.FORMATS, input_paths(source, on))
    result = busk.plan(
        source,
        on,
        from_s=from_s,
        to_s=to_s,
        speed=speed,
        drum_map=cast("DrumMap | None", drum_map),
        overrides=_overrides(settings),
    )
    result.save(*paths)
    if not paths:
        print_notes(result.notes)
    summarise(result, paths)


@app.command("list")
def list_scene(
    scene: Annotated[str, Argument(help="A bundled scene, or a scene file.")] = "kit",
    output: Annotated[str | None, _output("Write the scene as a .toml file to edit.")] = None,
    settings: Settings = None,
) -> None:
    """Show the scenes, their targets, and the names for --set."""
    from busk.api.results import check_outputs
    from busk.cli.display import print_scene, say
    from busk.export.files import write_whole
    from busk.scene.load import load_scene, scene_path
    from busk.scene.save import scene_toml

    loaded = load_scene(scene, _overrides(settings))
    if output is None:
        print_scene(loaded)
        return
    check_outputs([Path(output)], [".toml"], [scene_path(scene)])
    write_whole({Path(output): scene_toml(loaded).encode})
    say(f"Wrote {output}. Edit it, and play on it with: busk play --on {output}")


@app.command()
def doctor() -> None:
    """Check this installation, and say how to mend what is missing."""
    from busk.cli.doctor import examine

    raise typer.Exit(0 if examine() else 1)


def _overrides(settings: list[str] | None) -> dict[str, str]:
    overrides = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise BuskError(
                f"--set {setting}: there is no value. Write it like --set snare.tension_n_per_m=3000"
            )
        overrides[key] = value
    return overrides
