"""Whatever the user opens, as a pattern to edit, a kit, or a piece to play as it is."""

import json
import re
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from busk.api.opening.sniffing import is_take_file
from busk.compose.library import SUFFIXES as MODEL_SUFFIXES
from busk.compose.load import load_network
from busk.core.errors import BuskError
from busk.core.text import decode, printable, read_bytes
from busk.export.patterns.convert import pattern_of
from busk.export.table import planned_rows
from busk.playing.planner import plan_score
from busk.playing.sticking.routing import Router
from busk.scene.layout import lay_out
from busk.scene.load import scene_path
from busk.scene.scene import Scene
from busk.score.patterns.groovescribe import has_link
from busk.score.patterns.pattern import Pattern, PatternNote
from busk.score.patterns.pattern_file import is_pattern, parse_pattern
from busk.score.read import EXAMPLES, parse_score
from busk.score.score import MOST_MEGABYTES, Note, Score
from busk.web.app import shelves
from busk.web.app.folder import Folder
from busk.web.app.kits import Kit, is_kit, kit_of, starter
from busk.web.confine import check_model, confined_scene
from busk.web.renders.opening import named, open_file

_MOST_NOTES_EDITED = 10_000  # every edit sends the whole pattern
_HEAD_BYTES = 2**16
_SCENE = re.compile(r"(?m)^\s*(?:\[\s*(?:pieces|players)\s*[.\]]|pieces\.)")


class Wanted(Struct, frozen=True, rename="camel"):
    origin: Literal["file", "upload", "text", "bundled", "example", "starter"]
    key: str  # as in a library's entry; or the text itself
    on_grid: bool = False  # even a MIDI file is to become a pattern


class Opened(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    """A kit, a pattern, or else what a `Work` has."""

    name: str
    kit: Kit | None = None
    pattern: Pattern | None = None
    file: str | None = None  # for a kit or a pattern, the one to save it to
    text: str | None = None
    scene: str | None = None
    uses_kit: bool = False  # it is played on the user's
    remarks: list[str] = []


class Opener:
    def __init__(self, folder: Folder, kit: Kit) -> None:
        self._folder, self._kit = folder, kit

    def open(self, wanted: Wanted) -> Opened:
        origin, key = wanted.origin, wanted.key
        if origin == "text":
            return self._pasted(key)
        if origin in ("file", "upload"):
            return self._own(self._folder.path(key), is_new=origin == "upload", on_grid=wanted.on_grid)
        if origin == "starter" and key in shelves.STARTERS:
            return Opened(name=key, kit=starter(key))
        if origin == "example" and key in shelves.examples():
            name, is_drums = f"{shelves.scene_title(key).partition(',')[0]} example", key == "kit"
            if wanted.on_grid:
                return self._on_grid(parse_score(next(EXAMPLES.glob(f"{key}.*")).read_bytes(), name))
            return Opened(name=name, scene=None if is_drums else key, uses_kit=is_drums)
        if origin == "bundled" and (path := shelves.bundled_files().get(key)):
            if is_pattern(text := decode(path.read_bytes())):
                return self._pattern(self._fitted(parse_pattern(text, path.name)))
            return Opened(name=shelves.title_of(path), text=text, scene=shelves.scene_of(path))
        raise BuskError(f'The library has no "{printable(key, most=80)}". Choose from its list.')

    def _pasted(self, text: str) -> Opened:
        if is_pattern(text):
            return self._pattern(parse_pattern(text, "The pasted pattern"))
        if re.match(r"\s*https?:\S+\s*\Z", text, re.IGNORECASE) and not has_link(text):
            raise BuskError(
                f"{printable(text, most=80)}: this link holds no groove, and busk fetches nothing. "
                "Paste the full GrooveScribe link, not a shortened one; or download the file and drop that."
            )
        name = "Pasted groove" if has_link(text) else "Pasted text"
        score = parse_score(text.encode(errors="replace"), name)
        return self._on_grid(score) if _suits_grid(score) else Opened(name=name, text=text)

    def _own(self, path: Path, *, is_new: bool, on_grid: bool) -> Opened:
        """A new file is kept only if it is to be played as it is; a pattern or a kit is saved as one."""
        is_kept = not is_new
        try:
            with named(path, path.name):
                opened = self._read(path, on_grid)
            if is_new and (opened.pattern or opened.kit):
                return structs.replace(opened, file=None)
            is_kept = True
            return opened
        finally:
            if not is_kept:
                path.unlink(missing_ok=True)

    def _read(self, path: Path, on_grid: bool) -> Opened:
        file = self._folder.name(path)
        if is_take_file(path):
            return Opened(name=path.stem, file=file)
        if path.suffix.lower() in MODEL_SUFFIXES:
            return self._model(path, file)
        head = _head(path)
        if is_pattern(head):
            pattern = parse_pattern(decode(read_bytes(path, limit_mb=MOST_MEGABYTES)), path.name)
            return self._pattern(structs.replace(pattern, title=pattern.title or path.stem), file)
        if _SCENE.search(head) or path.suffix.lower() == ".toml":
            text, name = decode(read_bytes(path, limit_mb=1)), shelves.kit_name(path)
            scene = confined_scene(text, path.name, self._folder.root)
            kit = kit_of(scene, name) if is_kit(scene) else None
            return Opened(name=name, kit=kit, file=file) if kit else Opened(name=name, scene=text)
        source = open_file(path)
        if source.score and (on_grid or _suits_grid(source.score)):
            return self._on_grid(source.score, path)
        return Opened(name=path.stem, file=file, uses_kit=is_kit(source.scene))

    def _model(self, path: Path, file: str) -> Opened:
        """One that waits to be struck takes the gong's place, beside a drummer."""
        check_model(path, self._folder.root)
        network = load_network(path)
        if not network.struck or network.inputs:
            return Opened(name=path.stem, file=file)
        scene = scene_path("gong").read_text("utf-8")
        line = f"file = {json.dumps(f'../{file}', ensure_ascii=False)}"
        return Opened(name=path.stem, scene=scene.replace('file = "gong"', line))

    def _on_grid(self, score: Score, path: Path | None = None) -> Opened:
        if len(score.notes) > _MOST_NOTES_EDITED:
            raise BuskError(
                f"{score.name}: it has {len(score.notes):,} notes, and the grid takes "
                f"{_MOST_NOTES_EDITED:,}. Play it as it is, or export a part of it."
            )
        pattern, remarks = pattern_of(score, planned_rows(plan_score(score, lay_out(self._scene()))))
        read = [remark.replace(str(path), path.name) if path else remark for remark in score.remarks]
        return Opened(name=pattern.title, pattern=pattern, remarks=[*read, *remarks])

    def _pattern(self, pattern: Pattern, file: str | None = None) -> Opened:
        return Opened(name=pattern.title, pattern=structs.replace(pattern, midi=pattern.pitches), file=file)

    def _fitted(self, pattern: Pattern) -> Pattern:
        """A lane moves to the kit's like piece of another name, if no other lane has that piece.

        The library is written right-handed, so its sticking is mirrored with the kit.
        """
        (station,) = lay_out(self._scene())
        router, names, pitches = Router(station, "gm"), dict[str, str](), pattern.pitches
        taken = {station.targets[lane].piece: "" for lane in pitches if lane in station.targets}
        for lane in (lane for lane in pitches if lane not in station.targets):
            route = router.route(Note(time_s=0, pitch=pitches[lane], map="gm"))
            piece, _, point = lane.rpartition("_")
            if route.target and not route.reason and taken.setdefault(route.target.piece, piece) == piece:
                names[lane] = f"{route.target.piece}_{point}"
        sides = {"R": "L", "L": "R"} if station.is_mirrored else {}

        def moved(note: PatternNote) -> PatternNote:
            lane, side = names.get(note.lane, note.lane), sides.get(note.side, note.side)
            return structs.replace(note, lane=lane, side=side)

        bars = [structs.replace(bar, notes=tuple(map(moved, bar.notes))) for bar in pattern.bars]
        midi = {names.get(lane, lane): pitch for lane, pitch in pitches.items()}
        return structs.replace(pattern, bars=tuple(bars), midi=midi)

    def _scene(self) -> Scene:
        return self._kit.scene(self._folder.root)


def _suits_grid(score: Score) -> bool:
    return score.length_s is not None and len(score.notes) <= _MOST_NOTES_EDITED


def _head(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(_HEAD_BYTES))
    except OSError:
        return ""  # its reader will say what is wrong
