"""`busk batch`: its flags checked, and its progress shown."""

import sys
from pathlib import Path
from typing import Any, get_args

from busk.api.arguments import check_number, check_word, figure_overrides
from busk.api.commands import LONGEST_LEAD_IN_S
from busk.api.making import Motion
from busk.api.opening.request import Request
from busk.api.outputs import JOINTS
from busk.api.stored.parcel import MOST_FILE_MEGABYTES, PackedScene, Parcel, Settings
from busk.api.take import Take
from busk.batch.cluster import Cluster
from busk.batch.finding import find
from busk.batch.job import Job
from busk.batch.ledger import MANIFEST, Entry
from busk.batch.run import Order, run_batch
from busk.batch.sweep import GROUPS, Draw, check_vary
from busk.batch.workers import Processes
from busk.cli.display import say
from busk.cli.progress import Meter
from busk.core.errors import BuskError, suggest
from busk.core.machine import n_cores
from busk.core.text import read_bytes
from busk.export.delivery import Delivery
from busk.export.notation.engraving import check_engraver
from busk.export.stems import STEMS_ENDING, stray_remarks
from busk.scene.load import FILE_KEYS, bundled_scenes, load_scene
from busk.scene.named_files import files_of

_USUAL_FORMATS = ("wav", "csv")
_MOST_WORKERS, _MOST_VARIANTS = 1024, 100_000
_SOME_FAILED = 2


def run(paths: list[str], folder: str, workers: int | None, scheduler: str | None, **flags: Any) -> int:
    if workers is not None:
        check_number("--workers", workers, 1, _MOST_WORKERS)
        if scheduler:
            raise BuskError(
                "--workers counts local processes, and a cluster has its own. Leave one flag out."
            )
    order = _order(Path(folder), **flags)
    crew = Cluster(scheduler, say) if scheduler else Processes(workers or n_cores())
    finds = find(paths, order.folder)
    for path in finds.skipped:
        say(f"Skipped {path}, which holds nothing to play.")
    n_tasks, counts = (
        len(finds.sources) * max(order.n_variants, 1),
        {"played": 0, "done before": 0, "failed": 0},
    )
    with Meter("Starting") as meter:

        def tell(entry: Entry, is_old: bool) -> None:
            error = entry.outcome.error
            counts["failed" if error else "done before" if is_old else "played"] += 1
            n_done = sum(counts.values())
            meter.playing(n_done / n_tasks)
            if error:
                say(f"busk: {error}" if entry.source in error else f"busk: {entry.source}: {error}")
            elif not is_old and not sys.stderr.isatty():
                say(f"[{n_done}/{n_tasks}] {entry.name}")
            if order.model.parcel.settings.stems and not error:
                written = [order.folder / file for file in entry.files]
                for remark in stray_remarks(order.folder / (entry.name + STEMS_ENDING), written):
                    say(remark)

        run_batch(order, finds, crew, tell)
    say(f"{', '.join(f'{n} {what}' for what, n in counts.items() if n)}. See {order.folder / MANIFEST}")
    return _SOME_FAILED if counts["failed"] else 0


def _order(
    folder: Path,
    formats: list[str],
    on: str | None,
    overrides: dict[str, str],
    delivery: dict[str, Any],
    sweep: int | None,
    vary: list[str],
    seed: int | None,
    figure: str | None,
    bone_map: str | None,
    **options: Any,
) -> Order:
    """Whatever would fail for every file fails here, once."""
    settings = Settings(**options)
    check_number("--lead-in", settings.lead_in_s, 0, LONGEST_LEAD_IN_S)
    check_word("--motion", settings.motion, get_args(Motion))
    Request(
        source=None,
        on=on,
        overrides=overrides,
        **{k: options[k] for k in ("from_s", "to_s", "speed", "drum_map")},
    )
    is_own = on is not None and on not in bundled_scenes()
    if on and on != "band":  # a band's players come with its song
        load_scene(on, overrides)
    own = load_scene(on) if on and is_own else None
    scene, inputs = (PackedScene.of(own), [Path(own.name), *files_of(own)]) if own else (None, [])
    inputs += [Path(name) for key, name in overrides.items() if key.rpartition(".")[2].strip() in FILE_KEYS]
    parcel = Parcel(name="", source=b"", scene=scene, on=None if is_own else on, settings=settings)
    suffixes, draw = _suffixes(formats, Delivery(**delivery)), _draw(sweep, vary, seed)
    given = {"on": on, "set": overrides, "formats": suffixes, **options, **delivery}
    given |= {"sweep": sweep, "vary": draw.vary, "seed": draw.seed} if draw else {}
    files: dict[str, bytes] = {}
    if figure or bone_map:
        overrides = figure_overrides(figure, bone_map) | overrides
        given |= {"figure": figure, "bone_map": bone_map}
        files, read = _figure_files(str(figure), bone_map)
        inputs += read
    model = Job(
        parcel=parcel, figure=files, overrides=overrides, draw=draw, formats=suffixes, delivery=delivery
    )
    return Order(model=model, n_variants=sweep or 0, folder=folder, settings=given, inputs=inputs)


def _figure_files(figure: str, bone_map: str | None) -> tuple[dict[str, bytes], list[Path]]:
    """What a job needs of them, and all that were read."""
    from busk.body.figures.load import load_own_figure, read_bone_map

    own = load_own_figure(figure, read_bone_map(Path(bone_map)) if bone_map else {})
    files = {Path(figure).name: read_bytes(Path(figure), limit_mb=MOST_FILE_MEGABYTES)} | own.links
    return files, [Path(name) for name in (figure, bone_map, *own.linked_paths) if name]


def _suffixes(formats: list[str], delivery: Delivery) -> tuple[str, ...]:
    names = (name.strip(". ").lower() for listed in formats or _USUAL_FORMATS for name in listed.split(","))
    suffixes, known = tuple(sorted({f".{name}" for name in names})), (*Take.FORMATS, JOINTS)
    for suffix in suffixes:
        if suffix not in known:
            raise BuskError(f"--format {suffix[1:]}: busk does not write that. {suggest(suffix, known)}")
        delivery.check_for(f"--format {suffix}")
    if ".svg" in suffixes:
        check_engraver(Path("--format svg"))
    return suffixes


def _draw(sweep: int | None, vary: list[str], seed: int | None) -> Draw | None:
    if sweep is None:
        if vary or seed is not None:
            raise BuskError("--vary and --seed are for a sweep. Add the number of scenes, as in --sweep 10.")
        return None
    check_number("--sweep", sweep, 1, _MOST_VARIANTS)
    check_number("--seed", seed or 0, 0, 2**53)
    whats = [each for what in vary or GROUPS for each in ([what] if "=" in what else what.split(","))]
    for what in whats:
        check_vary(what)
    return Draw(seed=seed or 0, name="", vary=tuple(whats))
