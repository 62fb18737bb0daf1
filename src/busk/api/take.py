"""What `busk.play` gives back: its arrays, and the files that it can be saved as."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, fields, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import structs

from busk.api.arguments import FilePath, check_path
from busk.api.arrays import Labelled, Motion, contacts_of, labelled, motion_of
from busk.api.outputs import JOINTS, TAKE_FORMATS, check_outputs, format_of
from busk.api.pictures import blender_remarks, bvh_paths, bvh_writers, seen_writers
from busk.api.plan import Plan, Ready
from busk.core.disk import at_home
from busk.core.errors import BuskError, suggest
from busk.core.text import printable
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.export.delivery import Delivery
from busk.export.files import Writer
from busk.export.stems import made, stem_paths, stray_remarks

if TYPE_CHECKING:
    from busk.api.planning.prepare import Prepared
    from busk.api.stored.parcel import Parcel
    from busk.engine.recording import Recording


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Take(Plan):
    """What was really played: its sound, its motion, and each note's contact or the force on the hand."""

    FORMATS: ClassVar[tuple[str, ...]] = TAKE_FORMATS

    _recording: "Recording"
    _prepared: "Prepared | None" = None  # from which the page gets its lesson
    _parcel: Callable[[], "Parcel | None"] | None = None
    _memories: Callable[[], bytes] | None = None

    def save(self, *paths: FilePath, stems: FilePath | None = None, **options: Any) -> None:
        """Each path's extension chooses its format. All of the files appear, or none.

        Args:
            stems: A folder for a sound file of each piece. The take must have been played with `stems=True`.
            options: `sample_rate_hz` and `bit_depth` (16, 24, or 32 for floating point), of sound files.
                `camera` and `size`, of a video or a still; `fps`, of a video or an animation; `at_s`, the
                time of a still; and `progress`, which is called with the share of a video that is done.
        """
        for key in options.keys() - (known := [each.name for each in fields(Delivery)]):
            raise BuskError(f"save has no option {key}. {suggest(key, ['stems', *known])}")
        stems = at_home(stems)
        delivery, others = Delivery(**options), {}
        if stems is not None:
            check_path("stems", stems, 'Give a folder, as in stems="drums"')
            named = (Path(path) for path in paths if isinstance(path, str | PathLike))
            files = stem_paths(Path(stems), self.stems, named)
            others = {path: _sound_writer(path, self.stems[name], delivery) for name, path in files.items()}
        with nullcontext() if stems is None else made(Path(stems)):
            self._save(paths, delivery, others)
        outputs = [Path(at_home(path)) for path in paths]
        remarks = [remark for path in outputs for remark in blender_remarks(path)]
        remarks += [] if stems is None else stray_remarks(Path(stems), [*outputs, *others])
        self.report["remarks"] += [remark for remark in remarks if remark not in self.report["remarks"]]

    @property
    def audio(self) -> Labelled:
        """(n_samples, n_channels), with full scale at 1."""
        return _sound(self._recording.audio)

    @property
    def stems(self) -> dict[str, Labelled]:
        """Each piece's share of `audio`."""
        if self._recording.live:
            raise BuskError("A take of live play holds only its mix. Use busk live --separate for stems.")
        if self._recording.handling:
            return {self._recording.handling.name: self.audio}
        if not self._recording.stems:
            raise BuskError("This take was played without its stems. Play it with stems=True.")
        return {name: _sound(stem) for name, stem in self._recording.stems.items()}

    @property
    def contacts(self) -> Labelled:
        """A record for each time that a player's tool landed, on the take's clock."""
        return contacts_of(self._recording.performances)

    def motion(self, player: str | None = None) -> Motion:
        """The poses, joint angles and torques of a player, by default the first."""
        players = {each.station.name: each for each in self._recording.performances}
        if not players:
            raise BuskError("This take has no musician, only a hand. See hand_force_n, or save a .csv.")
        if player is not None and player not in players:
            raise BuskError(f'This take has no player "{player}". {suggest(str(player), players)}')
        return motion_of(players[player or next(iter(players))])

    def _repr_html_(self) -> str:
        from busk.export.notebook import notebook_html

        return notebook_html(self._writers(Delivery())[".html"], repr(self), self._recording.duration_s)

    @property
    def sample_rate_hz(self) -> int:
        return SAMPLE_RATE_HZ

    @property
    def hand_force_n(self) -> Labelled | None:
        """(n_milliseconds, 3) the mean force on a hand that followed a path or played live; else None."""
        hand = self._recording.handling or self._recording.live
        return labelled(hand.force_n, "N", "millisecond", axis=("x", "y", "z")) if hand else None

    def _summary(self) -> str:
        if self.hand_force_n is None:
            return super()._summary()
        played = self._recording.handling.name if self._recording.handling else "live play"
        duration_s, force_n = self.report["duration_s"], self.report["peak_force_n"]
        return f"{duration_s:g} s of {played}, with up to {force_n:.3g} N on the hand"

    def _writers(self, delivery: Delivery) -> Mapping[str, Writer]:
        from busk.export.audio import flac_parts, wav_parts
        from busk.export.joint_table import joint_table_parts
        from busk.export.path_table import live_table_parts, path_table_parts

        recording, tables = self._recording, dict[str, Writer]()
        if recording.live:
            tables[".csv"] = partial(live_table_parts, recording.live)
        elif recording.handling:
            tables[".csv"] = partial(path_table_parts, recording.handling)
        else:
            tables[JOINTS] = partial(joint_table_parts, recording.performances)
        return {
            **super()._writers(delivery),
            **tables,
            ".wav": partial(wav_parts, recording.audio, delivery),
            ".flac": partial(flac_parts, recording.audio, delivery),
            ".take": self._take_parts,
            ".mind": self._mind_bytes,
            ".html": self._page_parts,
            **seen_writers(recording, delivery),
        }

    def _files(self, path: Path, delivery: Delivery) -> Mapping[Path, Writer]:
        if format_of(path) != ".bvh":
            return super()._files(path, delivery)
        writers = bvh_writers(path, self._recording, delivery)
        check_outputs(writers, self.FORMATS, self._inputs)
        return writers

    def _page_parts(self) -> Iterable[bytes]:
        from busk.api.practice.pages import practice_packets
        from busk.export.page import page_parts

        title = printable(Path(self.report["source"]).stem)
        if not (self._notation and self._scene):
            return page_parts(self._recording, title)
        score = self._notation.score
        practice = practice_packets(self._scene, score, self.notes, self.report, self._prepared)
        return page_parts(self._recording, printable(score.title) or title, practice)

    def _mind_bytes(self) -> bytes:
        if self._memories is None:
            raise BuskError("A .mind file holds what musicians have just learned from a score. Play one.")
        return self._memories()

    def _take_parts(self) -> Iterable[bytes]:
        from busk.api.stored.parcel import PackedScene
        from busk.api.stored.take_file import take_parts

        if self._scene is None:
            raise BuskError("A take of live play is a .take already. Copy that file.")
        return take_parts(
            self._recording,
            inputs=self._parcel() if self._parcel else None,
            scene=PackedScene.as_played(self._scene),
            score=self._notation.score if self._notation else None,
            notes=[row._asdict() for row in self.notes],
            report={key: value for key, value in self.report.items() if key != "real_time_factor"},
            midi=self._midi() if self._midi else None,
        )


# These are for the rest of busk. As methods they would be public, and so promised for good.


def recording_of(take: Take) -> "Recording":
    return take._recording


def files_written(take: Take, path: Path) -> list[Path]:
    """Those that saving to this name has made."""
    is_bvh = format_of(path) == ".bvh"
    return list(filter(Path.exists, bvh_paths(path, take._recording).values())) if is_bvh else [path]


def renamed(take: Take, name: str, report: dict[str, Any]) -> Take:
    """A take that was played from a copy of its source, under the original's name."""
    parcel, notation = take._parcel() if take._parcel else None, take._notation
    parcel = parcel and structs.replace(
        parcel, name=name, scene=parcel.scene and structs.replace(parcel.scene, name=report["scene"])
    )
    return replace(
        take,
        report=report,
        _notation=notation and replace(notation, score=replace(notation.score, name=name)),
        _scene=take._scene and replace(take._scene, name=report["scene"]),
        _parcel=Ready(parcel),
    )


def _sound(audio: Array) -> Labelled:
    return labelled(audio, "full scale", "sample", channel=("left", "right"))


def _sound_writer(path: Path, audio: Array, delivery: Delivery) -> Writer:
    from busk.export.audio import flac_parts, wav_parts

    return partial(flac_parts if path.suffix == ".flac" else wav_parts, audio, delivery)
