"""Whether each kettledrum's pedal really was at its note's pitch when it was struck."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from busk.api.measuring.matching import Matches
from busk.export.table import NoteRow
from busk.instruments.timpani import Timpano
from busk.playing.plan import Fate

if TYPE_CHECKING:
    from busk.engine.recording import Performance

_TOLERANCE_CENTS = 15


def note_mistuning(
    rows: list[NoteRow], fates: Sequence[Fate], matches: Matches, performances: Sequence["Performance"]
) -> list[NoteRow]:
    """Give each row that was out of tune a reason, and return those rows."""
    players, mistuned = {performance.station.name: performance for performance in performances}, []
    for index, (contact, _) in sorted(matches.notes.items()):
        row = rows[index]
        performance = players[row.player]
        if isinstance(drum := performance.station.pieces[contact.piece].piece, Timpano):
            pedal = performance.tuning[contact.piece][np.searchsorted(performance.time_s, contact.time_s) - 1]
            cents = 100 * (
                float(np.interp(pedal, (0, 1), drum.pitch_range())) - row.pitch - 12 * fates[index].octaves
            )
            if abs(cents) > _TOLERANCE_CENTS:
                way = "sharp" if cents > 0 else "flat"
                fault = f"the foot left {contact.piece} {abs(cents):.0f} cents {way}"
                rows[index] = row._replace(reason="; ".join(filter(None, (row.reason, fault))))
                mistuned.append(rows[index])
    return mistuned
