"""The report: what was played and how, for programs to read."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import get_args

from busk.export.table import NoteRow
from busk.playing.plan import Status

REPORT_VERSION = 1


def count_statuses(rows: Iterable[NoteRow]) -> dict[str, int]:
    counts = Counter(row.status for row in rows)
    return {status: counts[status] for status in get_args(Status)}


def report_bytes(report: Mapping[str, object]) -> bytes:
    return (json.dumps(report, indent=2, allow_nan=False) + "\n").encode()
