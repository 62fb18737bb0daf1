"""What `plan` and `play` are both asked: which source, on what, and which part of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from busk.api.arguments import FilePath, check_number, check_overrides, check_path, check_word
from busk.api.opening.source import Source, open_source
from busk.capture.choice import MalletChoice
from busk.core.errors import BuskError
from busk.core.text import printable
from busk.core.version import __version__
from busk.export.report import REPORT_VERSION, count_statuses
from busk.export.table import NoteRow
from busk.scene.scene import Scene
from busk.score.score import LONGEST_S, DrumMap

_SPEEDS = (0.01, 100.0)
_MOST_ALTERNATIVES = 20


@dataclass(frozen=True, kw_only=True)
class Request:
    source: FilePath | None
    on: FilePath | None
    from_s: float
    to_s: float | None
    speed: float
    drum_map: DrumMap | None
    overrides: Mapping[str, object] | None
    choice: MalletChoice = field(default_factory=MalletChoice)  # how to read a capture
    alternatives: int = 0
    bone_map: FilePath | None = None  # which has been read into the overrides

    def __post_init__(self) -> None:
        if self.source is not None:
            check_path("source", self.source, 'Give the path of a score, such as "groove.mid"')
        if self.on is not None:
            check_path("on", self.on, 'Give a bundled scene or a path, such as "kit" or "my.toml"')
        check_overrides(self.overrides)
        check_number("--from", self.from_s, 0, LONGEST_S)
        check_number("--speed", self.speed, *_SPEEDS)
        if self.to_s is not None:
            check_number("--to", self.to_s, 0, math.inf)
            if self.to_s <= self.from_s:
                raise BuskError(
                    f"--to is {self.to_s:g}, which is not after --from {self.from_s:g}. Give a later time."
                )
        if type(self.alternatives) is not int or not 0 <= self.alternatives <= _MOST_ALTERNATIVES:
            found = printable(repr(self.alternatives), most=40)
            raise BuskError(f"--alternatives is {found}. Give a whole number from 1 to {_MOST_ALTERNATIVES}.")
        if self.drum_map is not None:
            check_word("--drum-map", self.drum_map, get_args(DrumMap))

    def open(self) -> Source:
        return open_source(self.source, self.on, self.overrides, is_drums=self.drum_map is not None)

    def check_length(self, source: str, length_s: float) -> None:
        if length_s > LONGEST_S:
            raise BuskError(
                f"{source}: at --speed {self.speed:g} it would last {length_s / 3600:.1f} hours, and "
                f"the limit is {LONGEST_S / 3600:g}. Play it faster, or a part of it with --from and --to."
            )

    def report(self, source: str, scene: Scene, rows: list[NoteRow]) -> dict[str, Any]:
        """What every report starts with."""
        return {
            "version": REPORT_VERSION,
            "busk_version": __version__,
            "source": source,
            "scene": scene.name,
            "players": list(scene.players),
            "from_s": float(self.from_s),
            "to_s": None if self.to_s is None or math.isinf(self.to_s) else float(self.to_s),
            "speed": float(self.speed),
            "notes": count_statuses(rows),
        }
