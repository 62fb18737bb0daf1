"""What became of each note, as the simulation measured it."""

from typing import TYPE_CHECKING, Any

from busk.api.measuring.intonation import note_mistuning
from busk.api.measuring.matching import Matches, miss_m, why_missed
from busk.api.planning.prepare import Prepared
from busk.core.keyboard import key_name
from busk.export.table import NoteRow, planned_rows
from busk.score.table_cells import moved_reason

if TYPE_CHECKING:
    from busk.engine.recording import Contact, Recording

_MOST_STRAYS_NAMED = 3
_WORST_TRACKING_M = 0.01  # RMS; Bouënard et al. 2010 stay within this


def measure(
    prepared: Prepared, recording: "Recording", start_s: float
) -> tuple[list[NoteRow], dict[str, Any]]:
    """The note table and the report, with each contact matched to its note."""
    matches = match(prepared, recording, start_s)
    rows = _measured_rows(prepared, matches, start_s)
    mistuned = note_mistuning(rows, prepared.plan.notes, matches, recording.performances)
    report: dict[str, Any] = prepared.report(rows) | {
        f"{sort}_contacts": matches.others[sort] for sort in ("extra", "ornament", "buzz", "closing")
    }
    if prepared.replay:
        report["tip_error"] = prepared.replay.tracking(recording.performances[0], start_s)
        if report["tip_error"]["rms_m"] > _WORST_TRACKING_M:
            report["remarks"].append(
                "The body could not follow the capture. Its blows must all fall on one drum; check --marker, "
                "--up and --impacts, or lower --speed."
            )
    report["remarks"] += [
        f"{prepared.plan.score.place(row.time_s)}: {row.reason}." for row in mistuned[:_MOST_STRAYS_NAMED]
    ]
    report["remarks"] += _stray_remarks(prepared, matches, start_s)
    return rows, report


def match(prepared: Prepared, recording: "Recording", start_s: float) -> Matches:
    matches = Matches()
    for performance in recording.performances:
        station = performance.station
        matches.add(station, prepared.plan.strokes[station.name], performance.contacts, start_s)
    return matches


def _stray_remarks(prepared: Prepared, matches: Matches, start_s: float) -> list[str]:
    first = sorted(matches.extras, key=lambda contact: contact.time_s)[:_MOST_STRAYS_NAMED]
    return [
        f"{prepared.plan.score.name}, at {(contact.time_s + start_s) * prepared.request.speed:.3f} s: "
        f"{contact.limb}{contact.finger or ''} touched "
        f"{_touched(contact)}, which no note asked for."
        for contact in first
    ]


def _touched(contact: "Contact") -> str:
    if contact.pitch and not (contact.finger or contact.string) and contact.angle_deg:  # by a mallet
        return f"{contact.piece}_bar_{contact.pitch}"
    return key_name(contact.pitch) if contact.pitch else contact.piece


def _measured_rows(prepared: Prepared, matches: Matches, start_s: float) -> list[NoteRow]:
    rows = planned_rows(prepared.plan)
    for index, (row, fate) in enumerate(zip(rows, prepared.plan.notes, strict=True)):
        if index in matches.notes:
            contact, target = matches.notes[index]
            rows[index] = row._replace(
                contact_time_s=float((contact.time_s + start_s) * prepared.request.speed),
                contact_speed_m_s=float(contact.speed_m_s),
                miss_m=miss_m(contact, target),
            )
        elif row.status == "played":
            rows[index] = _missed(row, why_missed(row.limb, row.target), fate.octaves)
        elif fate.merged_into is not None and fate.merged_into not in matches.notes:
            rows[index] = _missed(row, "the stroke that was to serve for it missed", fate.octaves)
    return rows


def _missed(row: NoteRow, why: str, octaves: int) -> NoteRow:
    return row._replace(status="missed", reason=f"{why}; {moved_reason(octaves)}" if octaves else why)
