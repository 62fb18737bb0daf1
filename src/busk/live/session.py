"""A live scene, and all of Python's work for it: messages, rigid bodies and replies."""

import heapq
import itertools
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from busk.core.errors import BuskError
from busk.core.units import TICK_S
from busk.engine.live.edits import Step
from busk.live.devices import Rig
from busk.live.dimple import slow
from busk.live.dimple.addresses import ROOT
from busk.live.dimple.complaints import Complaints
from busk.live.dimple.files import Folders
from busk.live.dimple.gate import Gate
from busk.live.dimple.hand import release_device
from busk.live.dimple.instruments import report_failures
from busk.live.dimple.reports import report_collisions, report_crowding, report_event
from busk.live.dimple.space import Space
from busk.live.osc.codec import AT_ONCE, Message, decode, encode
from busk.live.osc.listener import Inbox
from busk.live.stage import Stage, Witness
from busk.rigid.tuples import times
from busk.rigid.world import World

# In a flood, this many messages are handled for each second of steps, so that the bodies keep time.
_MESSAGES_PER_S, _MESSAGES_PER_TURN = 15_000, 1_000
_FURTHEST_AHEAD_S, _MOST_TIMED = 86_400, 200_000  # the latter counts messages
_MOST_TICKS_BEHIND = 1_000
_TELL_EVERY_S = 0.0035  # the loop hears of quicker steps only if the hand or the sound needs them
_ROUNDING_S = 1e-7


class Session:
    """One thread drives it, by `pump` or `simulate`. Any thread may `submit`."""

    def __init__(
        self,
        rig: Rig | None = None,
        *,
        rate_hz: float = 100.0,
        inbox: Inbox | None = None,
        outlets: Sequence[Callable[[bytes], object]] = (),
        folders: Sequence[str | Path] = (),
        witnesses: Sequence[Witness] = (),
        log: Callable[[str], object] = lambda line: None,
    ) -> None:
        """`outlets` are given each reply. Messages may name files under `folders`, by default this one."""
        self.rig, self.inbox, self._outlets = rig or Rig(), inbox or Inbox(), outlets
        self.stage, self.step_s = Stage(self.rig.mailbox, witnesses), 1 / rate_hz
        self.now_s = 0.0
        self.epoch_s = 0.0  # added to `now_s`, it gives the time that bundles are tagged with
        self.complaints = Complaints(self._send, log, lambda: self.now_s)
        space = self.space = Space(
            ROOT, self.stage, self.rig, World(self.step_s), Folders(folders), self._send, self.complaints
        )
        space.errands.on_done = self.inbox.bell.set
        self.gate = Gate(
            space.errands,
            partial(slow.errand_of, space),
            lambda at: bool(slow.setting_of(space, at)),
            self._run,
        )
        self._timed: list[tuple[float, int, list[Message]]] = []  # a heap
        self._order, self._n_timed, self._n_events, self._effort = itertools.count(), 0, 0, 0
        self.next_step_s, self._trouble = self.step_s, ""
        self._untold_s = 0.0
        self.stage.apply(self.rig.limits)

    def submit(self, address: str, *arguments: float | str) -> None:
        """Handle a message as if it had come over OSC."""
        self.inbox.put([(address, arguments)])

    def pump(self, now_s: float) -> None:
        """Do all that is due. However late that is, a message acts on the first step after its arrival."""
        self.now_s = self.space.now_s = now_s
        self.gate.release()
        while self.next_step_s <= now_s + _ROUNDING_S:
            self._read(self.next_step_s, round(_MESSAGES_PER_S * self.step_s))
            self.next_step_s += self.step_s
            self._step(is_last=self.next_step_s > now_s + _ROUNDING_S)
        self._report_ticks()
        if self.rig.trouble != self._trouble:
            self._trouble = self.rig.trouble
            self.complaints.remark(self._trouble or f"The device {self.rig.name} is back.")
        self._read(now_s, _MESSAGES_PER_TURN)
        for address, arguments in self.space.watcher.due(now_s):
            self.submit(address, *arguments)
        report_failures(self.space)
        self.space.publish()

    def skip_to(self, now_s: float) -> int:
        """Set the clock without stepping. Returns how many steps that leaves out."""
        n_skipped = int((now_s - self.now_s) / self.step_s)
        self.now_s, self.next_step_s = now_s, now_s + self.step_s
        return n_skipped

    def simulate(self, seconds: float) -> None:
        """With the loop, on a simulated clock. Waiting messages go first, and slow work takes no time."""
        start_s = self.now_s
        for tick in range(round(seconds / TICK_S) + 1):
            if tick:
                self.stage.loop.run(1)
            self.pump(start_s + tick * TICK_S)
            while self.gate.is_busy or self.inbox.is_due(self.now_s):
                self.gate.finish()
                self.pump(self.now_s)
            if self.space.instruments:
                self.space.prompter.pump()

    def warm(self) -> None:
        """Compile now what the first messages would otherwise wait for."""
        self.space.shaker.tune(self.space.settings.audio_rate_hz)
        slow.warm(self.space, "touch")
        self.stage.loop.run(0)

    def close(self) -> None:
        release_device(self.space)
        self.space.errands.close()

    def _read(self, until_s: float, most_effort: int) -> None:
        self._effort = 0
        while self._effort < most_effort:
            arrived_s = self.inbox.waiting[0][0] if self.inbox.waiting else float("inf")
            if self._timed and self._timed[0][0] <= min(arrived_s, until_s):
                self._n_timed -= len(messages := heapq.heappop(self._timed)[2])
                self._admit(messages)
            elif arrived_s <= until_s:
                self._open(self.inbox.take())
            else:
                break
            self._effort += 1
        self.complaints.counts["dropped"] = self.inbox.n_dropped

    def _open(self, packet: bytes | Message) -> None:
        try:
            due = decode(packet) if isinstance(packet, bytes) else {AT_ONCE: [packet]}
        except BuskError as error:
            self.complaints.reject("", error, "malformed")
            return
        for tag_s, messages in sorted(due.items()):
            if tag_s == AT_ONCE or not self._schedule(tag_s, messages):
                self._admit(messages)

    def _schedule(self, tag_s: float, messages: list[Message]) -> bool:
        """False if their time has passed."""
        ahead_s = tag_s - self.epoch_s - self.now_s
        delay_s = ahead_s % 2**32  # tags start again from 0 in 2036
        if delay_s > _FURTHEST_AHEAD_S and ahead_s < 0:
            return False
        if delay_s > _FURTHEST_AHEAD_S or self._n_timed > _MOST_TIMED:
            why = "its bundle is timed over a day ahead, or too many are waiting. Check the sender's clock."
            self.complaints.reject(messages[0][0], BuskError(why))
        else:
            heapq.heappush(self._timed, (self.now_s + delay_s, next(self._order), messages))
            self._n_timed += len(messages)
        return True

    def _admit(self, messages: list[Message]) -> None:
        try:
            self.gate.admit(messages)
        except BuskError as error:
            self.complaints.reject(messages[0][0], error)

    def _run(self, messages: list[Message]) -> None:
        for address, arguments in messages:
            if address in ("/error", "/address"):  # our own, echoed by a patch; an answer would never end
                continue
            self.complaints.counts["messages"] += 1
            try:
                self._effort += self.space.router.dispatch(address, arguments) - 1
            except BuskError as error:
                self.complaints.reject(address, error)
            except Exception as error:  # a performance must go on
                self.complaints.reject(
                    address, BuskError(f"busk failed on it ({error!r}). Please report this."), "faults"
                )
        self._effort += len(messages) - 1

    def _step(self, *, is_last: bool) -> None:
        space, world = self.space, self.space.world
        space.settle()
        if not space.settings.has_physics:
            space.place()
        elif space.bodies:
            is_handled = self._pass_on_pushes() or space.grab.slot >= 0
            world.step()
            contacts, self._untold_s = world.sounding_contacts(), self._untold_s + self.step_s
            # When catching up, the loop needs only the latest places.
            if len(contacts) or (is_last and (is_handled or self._untold_s >= _TELL_EVERY_S)):
                motions, self._untold_s = world.take_motions().tobytes(), 0.0
                space.edit(Step(step_s=self.step_s, motions=motions, contacts=contacts.tobytes()))
            report_collisions(space)
            report_crowding(space)
        space.subscriptions.steps.beat()

    def _pass_on_pushes(self) -> bool:
        """Says whether the hand pushed anything."""
        pushes = [each.tolist() for each in self.stage.solids.take_pushes()]
        for slot, impulse_n_s, twist_n_m_s in zip(*pushes, strict=True):
            if body := self.space.slots.get(slot):
                self.space.world.kick(slot, impulse_n_s, body.state.position_m, twist_n_m_s)
                body.force_n = times(impulse_n_s, 1 / self.step_s)
        return bool(pushes[0])

    def _report_ticks(self) -> None:
        space, loop = self.space, self.stage.loop
        tick = loop.tick
        space.tick = max(space.tick, tick - _MOST_TICKS_BEHIND) if space.subscriptions.ticks.due else tick
        while space.tick < tick:
            space.tick += 1
            space.subscriptions.ticks.beat()
        if loop.bus.n_events[0] != self._n_events:
            events, self._n_events = loop.events(self._n_events)
            for event in events:
                report_event(space, event)

    def _send(self, address: str, types: str, arguments: Sequence[Any]) -> None:
        packet = encode(address, types, arguments)
        for outlet in self._outlets:
            outlet(packet)
