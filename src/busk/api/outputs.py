"""The formats that a plan or a take can be saved as, and whether a file's name will do."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from busk.api.pictures import BLENDER, SEEN_FORMATS
from busk.core.errors import BuskError, suggest
from busk.export.delivery import Delivery
from busk.export.files import check_writable
from busk.export.notation.engraving import check_engraver

JOINTS = ".joints.csv"  # the ending of a table of angles and torques, which no other .csv has
SHEET_MUSIC = (".musicxml", ".svg", ".pattern", ".url")
PLAN_FORMATS = (".csv", ".json", ".mid", ".toml", *SHEET_MUSIC)
TAKE_FORMATS = (".html", ".wav", ".flac", ".glb", ".take", ".mind", *SEEN_FORMATS, *PLAN_FORMATS)


def format_of(path: Path) -> str:
    return BLENDER if path.name.lower().endswith(BLENDER) else path.suffix.lower()


def check_outputs(
    paths: Iterable[Path], formats: Sequence[str], inputs: Sequence[Path], delivery: Delivery | None = None
) -> None:
    for path in paths:
        extension = format_of(path)
        if formats == PLAN_FORMATS and extension in TAKE_FORMATS and extension not in formats:
            raise BuskError(
                f"{path}: a {extension} file needs a simulation. Use play, or choose {' or '.join(formats)}."
            )
        if extension not in formats:
            fault = (
                f"busk does not write {extension} files here" if extension else "the name has no extension"
            )
            raise BuskError(f"{path}: {fault}. {suggest(extension, formats)}")
        if extension == ".svg" and ".musicxml" in formats:
            check_engraver(path)
        if delivery:
            delivery.check_for(str(path))
        check_writable(path, inputs)
