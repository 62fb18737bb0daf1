"""A live session, put together from the flags of `busk live`.

The port is bound before anything slow is imported, so that what a patch sends meanwhile is kept.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from busk.core.errors import BuskError
from busk.live.osc.listener import Listener
from busk.live.osc.senders import Datagrams, Stream, open_sender

if TYPE_CHECKING:
    from busk.live.pacing import Pacer
    from busk.live.session import Session

DIMPLE_PORT = 7774
_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True, kw_only=True)
class Options:
    scene: str | None = None
    overrides: Mapping[str, object] = field(default_factory=dict)
    dialect: str | None = None
    host: str = _LOOPBACK
    osc_port: int = DIMPLE_PORT
    send_urls: Sequence[str] = ()
    folders: Sequence[str] = ()
    rate_hz: float = 100.0
    has_physics: bool = True
    device: str = "mouse"
    force: bool = False
    noforce: bool = False
    audio: str = ""
    separate: bool = False
    audio_in: str | None = None
    midi: str | None = None
    record: str | None = None


@dataclass
class Live:
    """Everything is compiled and open, and nothing runs until `start`."""

    session: "Session"
    listener: Listener
    senders: list[Datagrams | Stream]
    start: Callable[[], "Pacer"]
    is_audible: bool


def reply_urls(options: Options, port: int) -> Sequence[str]:
    """DIMPLE answers on P+4, and its older releases and its manual on P+1."""
    return options.send_urls or [str(each) for each in (port + 4, port + 1) if each < 2**16]


@contextmanager
def living(options: Options, log: Callable[[str], object]) -> Iterator[Live]:
    _check(options)
    with ExitStack() as stack:
        haptics_port = DIMPLE_PORT + 2 if options.osc_port == DIMPLE_PORT else None
        listener = stack.enter_context(closing(Listener(options.host, options.osc_port, haptics_port)))
        senders = [
            stack.enter_context(closing(open_sender(url))) for url in reply_urls(options, listener.port)
        ]
        if any(isinstance(each, Datagrams) and each.peer == (_LOOPBACK, listener.port) for each in senders):
            raise BuskError(
                f"--send-url: port {listener.port} is busk's own. Give the port that the patch listens on."
            )
        yield _assemble(options, listener, senders, log, stack)


def place_scene(session: "Session", options: Options) -> str:
    """Take up its tool and aim the camera at it. Returns its name."""
    from busk.live.dimple import instruments

    assert options.scene is not None
    name = instruments.name_for(options.scene)
    order = instruments.Order(
        name, options.scene, is_the_user_s=True, overrides=options.overrides, dialect=options.dialect
    )
    placed = instruments.put(session.space, order)
    instruments.embody(placed)
    instruments.look(placed)
    session.space.publish()
    return name


def _check(options: Options) -> None:
    if not 30 <= options.rate_hz <= 1000:
        raise BuskError(f"--rate {options.rate_hz:g}: this is out of range. Give 30 to 1000 steps a second.")
    if options.record is not None and not options.record.lower().endswith(".take"):
        raise BuskError(
            f"--record {options.record}: a run is kept as a take. Give a name that ends in .take."
        )
    for flag, is_given in (("--midi", options.midi is not None), ("--set", options.overrides)):
        if is_given and options.scene is None:
            raise BuskError(f"{flag} needs an instrument. Name one, as in: busk live kit {flag} ...")


def _assemble(
    options: Options,
    listener: Listener,
    senders: list[Datagrams | Stream],
    log: Callable[[str], object],
    stack: ExitStack,
) -> Live:
    from busk.live.devices import open_device
    from busk.live.pacing import Pacer
    from busk.live.session import Session
    from busk.live.take_writer import Recorder

    recorder = None if options.record is None else Recorder(Path(options.record))
    if recorder:
        unused = stack.enter_context(ExitStack())  # or a run that never began would block its own name
        unused.callback(recorder.path.unlink, missing_ok=True)
        stack.callback(recorder.close)
    rig = stack.enter_context(closing(open_device(options.device, has_force=options.force)))
    session = Session(
        rig,
        rate_hz=options.rate_hz,
        inbox=listener.inbox,
        outlets=[sender.send for sender in senders],
        folders=options.folders,
        witnesses=[recorder.witness] if recorder else [],
        log=log,
    )
    stack.callback(session.stage.loop.stop)
    stack.callback(session.close)
    session.space.settings.may_force, session.space.settings.has_physics = (
        not options.noforce,
        options.has_physics,
    )
    name = "" if options.scene is None else place_scene(session, options)
    is_audible = _open_sound(session, options, name, log, stack)
    session.warm()

    def start() -> Pacer:
        if recorder:
            unused.pop_all()
            recorder.start(session.stage)
        session.stage.loop.start()
        session.space.prompter.start()
        stack.callback(session.space.prompter.close)
        stack.callback(rig.enable_force, False)
        return stack.enter_context(closing(Pacer(session)))

    return Live(session, listener, senders, start, is_audible)


def _open_sound(
    session: "Session", options: Options, name: str, log: Callable[[str], object], stack: ExitStack
) -> bool:
    """Says whether a sound card plays it."""
    from busk.live.audio import Capture, Speakers

    stage, prompter = session.stage, session.space.prompter
    if options.midi is not None:
        from busk.live.midi import MidiIn

        def on_note(pitch: int, velocity: int) -> None:
            with suppress(BuskError):  # its instrument has been removed
                prompter.note(name, pitch, velocity)

        prompter.seat(name)
        stack.enter_context(closing(MidiIn(options.midi, on_note)))
    if options.audio_in is not None:
        stack.enter_context(closing(Capture(stage.loop, options.audio_in)))
    if options.audio == "none":
        return False
    speakers = Speakers(stage.loop, options.audio, separate=options.separate, channels=stage.channels)
    stack.callback(speakers.close)
    if speakers.remark:
        log(speakers.remark)
    return speakers.is_audible
