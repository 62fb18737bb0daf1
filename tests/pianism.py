"""Short piano pieces, played, for the tests."""

import numpy as np

import busk


def run(pitches, step_s, *, start_s=0.0, hold=0.95, velocity=70, limb="", fingers=None):
    """Rows for one note after another; a tuple is a chord."""
    rows = []
    for n, chord in enumerate(pitches):
        own = np.atleast_1d(fingers[n]) if fingers else [""] * np.size(chord)
        loudness = velocity[n] if np.ndim(velocity) else velocity
        rows += [
            (start_s + n * step_s, hold * step_s, pitch, loudness, limb, finger)
            for pitch, finger in zip(np.atleast_1d(chord), own, strict=True)
        ]
    return rows


def table(folder, rows):
    lines = [",".join(map(str, row)) for row in sorted(rows, key=lambda row: row[0])]
    path = folder / "piece.csv"
    path.write_text("\n".join(["time_s,duration_s,pitch,velocity,limb,finger", *lines]))
    return path


def play(folder, rows, **options):
    return busk.play(table(folder, rows), on="piano", **{"lead_in_s": 0.5} | options)


def performance(take):
    return take._recording.performances[0]


def faults(take):
    """The notes that were not struck within 15 ms, and the count of blows that no note asked for."""
    late = [
        (row.time_s, row.pitch)
        for row in take.notes
        if row.status != "played" or abs(row.contact_time_s - row.time_s) > 0.015
    ]
    return late, take.report["extra_contacts"]
