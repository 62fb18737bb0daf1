"""All that one analysis found, and its tables."""

import csv
import io
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from busk.analysis.classify import Verdict
from busk.analysis.compare import POINTS, Comparison
from busk.analysis.features import Features
from busk.analysis.joints import BodyFit
from busk.analysis.labels import column_named, values_of
from busk.analysis.motion import Motion
from busk.analysis.strokes import Stroke
from busk.core.sheet import protect
from busk.core.words import first_few

VERSION = 1  # of the report and of the table of strokes
TABLE_1 = (
    *("mean_height_m", "std_height_m", "range_m"),
    *(f"e{n}_{what}" for n in (1, 2, 3) for what in ("percent", "height_m")),
    "velocity_min_m_s",
)
_MOST_KINDS = 12  # that a plot can tell apart


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    motions: list[Motion]
    strokes: list[Stroke]
    tested: list[Stroke]
    features: dict[Stroke, Features]
    verdict: Verdict | None
    comparisons: list[Comparison]
    bodies: dict[Motion, BodyFit]
    remarks: list[str]

    @cached_property
    def kinds(self) -> dict[str, list[Stroke]]:
        """The strokes by their class; unclassified, by their stroke label or else their file."""
        wanted = (
            [column_named("--classify", self.verdict.method.column, self.strokes)] if self.verdict else []
        )
        for column in (*wanted, "stroke", "file"):
            words = values_of(self.strokes, column)
            if any(words) and (len(set(words)) <= _MOST_KINDS or column in wanted):
                kinds = defaultdict(list)
                for word, stroke in zip(words, self.strokes, strict=True):
                    kinds[word or "unlabelled"].append(stroke)
                return dict(sorted(kinds.items()))
        return {"all strokes": self.strokes} if self.strokes else {}

    @cached_property
    def errors_m(self) -> dict[Stroke, list[dict[str, float]]]:
        """For each stroke that is replayed, the RMS at each point in each of its replays."""
        replays = defaultdict(list)
        for comparison in self.comparisons:
            replays[comparison.capture].append(comparison)
        found = {s: [rms for each in replays[s.motion] if (rms := each.rms_m(s))] for s in self.strokes}
        return {stroke: own for stroke, own in found.items() if own}

    def errors_by_kind_m(self) -> dict[str, dict[str, list[float]]]:
        found = {}
        for kind, strokes in self.kinds.items():
            errors = [rms_m for stroke in strokes for rms_m in self.errors_m.get(stroke, ())]
            if errors:
                found[kind] = {
                    p: own for p in POINTS if (own := [rms_m[p] for rms_m in errors if p in rms_m])
                }
        return found

    def statistics(self) -> dict[str, dict[str, float]]:
        """The paper's Table 1 for each kind, and the speed of the fall."""
        return {
            kind: {"strokes": len(own)}
            | {name: round(float(np.mean([self.features[s][name] for s in own])), 4) for name in TABLE_1}
            for kind, own in self.kinds.items()
        }

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for part, strokes in (("train", self.strokes), ("test", self.tested)):
            for stroke in strokes:
                place = {"file": stroke.motion.name, "marker": stroke.mallet.name, "number": stroke.number}
                errors_m = self.errors_m.get(stroke, [{}])[0]
                measures = {"start_s": stroke.start_s, "impact_s": stroke.beat_s} | self.features[stroke]
                measures |= {f"rms_{point}_m": error_m for point, error_m in errors_m.items()}
                own = (
                    place
                    | ({"set": part} if self.tested else {})
                    | {k: float(v) for k, v in measures.items()}
                )
                # A user's column keeps its words even where it has the name of one of ours.
                taken = (own.keys() | {"version"}) - {"file"}
                labels = {f"label_{k}" if k in taken else k: word for k, word in stroke.labels.items()}
                rows.append(place | labels | own | {"version": VERSION})
        return rows

    def table_bytes(self) -> bytes:
        rows, text = self.rows(), io.StringIO()
        columns = list(dict.fromkeys(column for row in sorted(rows, key=len, reverse=True) for column in row))
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(protect, columns))
        for row in rows:
            cells = (row.get(column, "") for column in columns)
            writer.writerow(protect(x) if isinstance(x, str) else f"{round(x, 6) + 0:.10g}" for x in cells)
        return text.getvalue().encode()

    def report(self) -> dict[str, Any]:
        by_kind = {
            kind: {point: round(float(np.sqrt(np.mean(np.square(own)))), 6) for point, own in errors.items()}
            for kind, errors in self.errors_by_kind_m().items()
        }
        compared = {"comparisons": [each.report() for each in self.comparisons], "rms_m": by_kind}
        return {
            "version": VERSION,
            "strokes": len(self.strokes),
            **({"test_strokes": len(self.tested)} if self.tested else {}),
            **(self.verdict.report() if self.verdict else {}),
            "statistics": self.statistics(),
            **(compared if self.comparisons else {}),
            "files": [self._file(motion) for motion in self.motions],
            "remarks": self.all_remarks(),
        }

    def all_remarks(self) -> list[str]:
        """What is said of several files is said once."""
        names = defaultdict(list)
        for motion in self.motions:
            for remark in motion.remarks:
                names[remark].append(motion.name)
        return [f"{first_few(own, 1)}: {remark}" for remark, own in names.items()] + self.remarks

    def _file(self, motion: Motion) -> dict[str, Any]:
        mallets = [
            {
                "marker": m.name,
                "hand": m.hand,
                "rate_hz": m.rate_hz,
                "impacts_s": m.impacts_s.round(5).tolist(),
            }
            for m in motion.mallets
        ]
        body = {"body": self.bodies[motion].report()} if motion in self.bodies else {}
        return {"file": motion.name, "mallets": mallets, **body, "remarks": motion.remarks}
