"""The flags of the commands for research: `model`, `analyze`, `impedance` and `check`."""

from argparse import ArgumentParser

from busk.cli.flags import values
from busk.cli.flags.shared import add_capture, add_outputs, add_settings


def add_model(command: ArgumentParser) -> None:
    add = command.add_argument
    add("file", metavar="FILE", help="a .model or an .mdl file, or the name of a model in the library")
    add_outputs(command, ".wav, .flac, .npy, .json, .png, .html or .glb; may repeat (default: .wav)")
    add("--input", dest="input_path", metavar="FILE", help="a sound or an .npy, with a column for each input")
    add(
        "--seconds",
        type=values.seconds,
        metavar="S",
        help="how long to run (default: as long as the input, or 4)",
    )
    add(
        "--rate",
        dest="rate_hz",
        type=values.hertz,
        metavar="HZ",
        help="samples a second (default: the model's)",
    )
    add(
        "--precision",
        choices=("single", "double"),
        default="double",
        help="single is faster (default: double)",
    )
    add("--dialect", choices=("migen", "mims"), help="of an .mdl file that does not show it")
    add(
        "--set",
        dest="settings",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a parameter; may repeat",
    )
    add(
        "--gain",
        dest="gain_db",
        type=values.decibels,
        metavar="DB",
        help="of a sound (default: to peak at -3 dBFS)",
    )
    add(
        "--modes-below",
        dest="modes_below_hz",
        type=values.hertz,
        metavar="HZ",
        help="run each linear part as its modes up to this",
    )


def add_analyze(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="captures (C3D, TRC, CSV), takes (.take, .glb), or folders of them",
    )
    add_outputs(command, ".csv, .json, .html, .png, .svg or .strokes; may repeat (default: print a summary)")
    add(
        "--plot",
        choices=("profiles", "confusion", "errors", "replay"),
        help="draw only this in a .png or .svg",
    )
    add("--save-impacts", metavar="FILE.csv", help="write the impacts, to correct and give to --impacts")
    add("--joints", metavar="FILE.csv", help="fit the body markers, and write the joint angles")
    add(
        "--body", metavar="FILE.csv", help="which marker is which landmark, where they are not Plug-in Gait's"
    )
    add("--compare", action="append", default=[], metavar="PATH", help="takes that replay the captures")
    add(
        "--lead-in",
        dest="lead_in_s",
        type=values.seconds,
        metavar="S",
        help="of those takes (default: found)",
    )
    add = command.add_argument_group("classifying").add_argument
    add(
        "--labels",
        action="append",
        default=[],
        metavar="FILE.csv",
        help="a row for each file, or a note table",
    )
    add("--classify", metavar="COLUMN", help="the label to predict")
    add("--group", metavar="COLUMN", help="also hold out each value of this label in turn")
    add(
        "--test",
        action="append",
        default=[],
        metavar="PATH",
        help="also judge these, with every PATH training",
    )
    add("--only", action="append", default=[], metavar="COLUMN=A,B", help="keep only these strokes")
    add("--except", dest="without", action="append", default=[], metavar="COLUMN=A,B", help="leave these out")
    add(
        "--features",
        default="busk",
        metavar="SET",
        help="busk (the default), contour or cycle; or the paper's position, velocity-acceleration, "
        "position-acceleration or extrema",
    )
    add(
        "--share",
        type=values.share,
        default=0.25,
        metavar="X",
        help="also let this random part train, such as 1/8",
    )
    add("--splits", type=int, default=20, metavar="N", help="how many random splits to average (default: 20)")
    add("--seed", type=int, default=0, metavar="N", help="of the random splits (default: 0)")
    add_capture(command)


def add_impedance(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "source", metavar="JOINTS.csv", help="joint angles, from `analyze --joints` or `play -o x.joints.csv`"
    )
    add("--on", default="timpani", metavar="NAME|FILE.toml", help="whose timpanist has the subject's build")
    add_outputs(command, ".csv (default: print the table)")
    add_settings(command)


def add_check(command: ArgumentParser) -> None:
    command.add_argument(
        "takes", nargs="+", metavar="FILE.take", help="from `play -o x.take`, or recorded live"
    )
    add_outputs(command, ".json, with every fault (default: only print the commonest)")
