"""The flags of the commands that play scores: `play`, `batch`, `plan` and `list`."""

from argparse import ArgumentParser

from busk.cli.flags import values
from busk.cli.flags.shared import add_capture, add_outputs, add_request, add_settings

_SOURCE = "MIDI, MusicXML, a note table, a drum tab, a Hydrogen file, a GrooveScribe link, a capture"
_PLAN_OUTPUTS = ".csv, .json, .mid, .musicxml, .svg, .pattern, .url or .toml"
_SCENE = "a bundled scene, or a scene file (default: kit)"


def add_play(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "source",
        nargs="?",
        metavar="SOURCE",
        help=f"{_SOURCE}, a hand's path or a .take (default: an example)",
    )
    add_outputs(
        command,
        ".html, .wav, .flac, .mp4, .png, .glb, .bvh, .blender.py, .joints.csv, .take, .mind, "
        f"{_PLAN_OUTPUTS}; may repeat (default: .html, .wav, .glb)",
    )
    add(
        "--stems",
        nargs="?",
        const="",
        metavar="DIR",
        help="also write a sound file for each instrument or drum (default: NAME-stems, by the output)",
    )
    add_request(command)
    _playing(command)
    add_capture(command)


def add_batch(command: ArgumentParser) -> None:
    add = command.add_argument
    add("paths", nargs="+", metavar="PATH", help='files, folders, or patterns such as "songs/**/*.mid"')
    add("-o", "--output", dest="folder", required=True, metavar="DIR", help="gets NAME.EXT for each source")
    add(
        "--format",
        dest="formats",
        action="append",
        default=[],
        metavar="EXT",
        help="any that `play` writes; may repeat (default: wav and csv)",
    )
    add("--stems", action="store_true", help="also write NAME-stems/, with a sound file for each piece")
    add("--workers", type=int, metavar="N", help="how many processes (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="use a Dask cluster's workers, as in tcp://127.0.0.1:8786")
    add_request(command)
    _playing(command)
    add = command.add_argument_group("a data set, from a seeded sweep").add_argument
    add("--sweep", type=int, metavar="N", help="play each source in N random scenes, as NAME-001 and so on")
    add(
        "--vary",
        action="append",
        default=[],
        metavar="WHAT",
        help="layout, tuning, body or listener; or NAME.PARAMETER=LOW:HIGH or =A|B; may repeat "
        "(default: the first four)",
    )
    add("--seed", type=int, metavar="N", help="of the sweep (default: 0)")


def _playing(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--lead-in",
        dest="lead_in_s",
        type=values.seconds,
        default=1.0,
        metavar="S",
        help="when --from falls in the take (default: 1; 0 for a DAW)",
    )
    add(
        "--motion",
        default="physical",
        metavar="physical|kinematic",
        help="drive the body by torques (the default), or skip its dynamics",
    )
    add("--entrance", action="store_true", help="players walk in, fetch their books, play and leave")
    add("--figure", metavar="FILE", help="H-Anim, or a rigged GLB or VRM, for every player")
    add("--bone-map", metavar="FILE", help="which of its bones is which, if busk cannot tell")
    add = command.add_argument_group("sound files").add_argument
    add(
        "--sample-rate", dest="sample_rate_hz", type=values.sample_rate, metavar="HZ", help="(default: 48000)"
    )
    add("--bit-depth", type=int, metavar="16|24|32", help="32 is floating point (default: 24)")
    add = command.add_argument_group("video, stills and animation").add_argument
    add(
        "--camera",
        metavar="VIEW",
        help='one of the page\'s views, such as side or right-hand; or "from=X,Y,Z at=X,Y,Z fov=DEG"',
    )
    add("--size", metavar="WxH", help="pixels; or 720p (the default), 1080p, 4k, upright or square")
    add(
        "--fps",
        type=values.fps,
        metavar="N",
        help="of an .mp4 (default: 30) or a .bvh (100); bakes a .glb to it",
    )
    add(
        "--at",
        dest="at_s",
        type=values.seconds,
        metavar="S",
        help="a .png's time in the take (default: mid-stroke)",
    )


def add_plan(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help=_SOURCE)
    add_outputs(command, f"{_PLAN_OUTPUTS}; may repeat (default: print a table)")
    add_request(command)
    command.add_argument(
        "--alternatives",
        type=int,
        default=0,
        metavar="N",
        help="rank this many fingerings for each of a pianist's hands, between --from and --to",
    )
    add_capture(command)


def add_list(command: ArgumentParser) -> None:
    command.add_argument("scene", nargs="?", metavar="SCENE", help=_SCENE)
    command.add_argument("--on", metavar="NAME|FILE.toml", help="the same as SCENE")
    command.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write the scene (.toml) or its example (.csv) as a file to edit",
    )
    add_settings(command)
