"""`busk check`: its summary."""

from typing import Any

from busk.core.text import printable
from busk.core.words import plural

_MOST_LINES = 8  # of each sort, for one player; the report has them all


def print_check(report: dict[str, Any]) -> None:
    for take in report["takes"]:
        for player in take["players"]:
            print(*player_lines(player, f"{take['file']}, {player['player']}"), sep="\n")


def player_lines(player: dict[str, Any], title: str) -> list[str]:
    n_frames, n_faults = player["frames"], len(player["joints"])
    overlaps = [
        f"  {row['frames'] / n_frames:7.2%} {row['what']} in {printable(row['inside'])} "
        f"({printable(row['material'])}), by {1000 * row['depth_m']:.0f} mm at {row['time_s']:.2f} s"
        for row in player["overlaps"]
    ]
    joints = [
        f"  {row['frames'] / n_frames:7.2%} {row['kind']} of {row['joint']}: {row['value']} {row['unit']} "
        f"at {row['time_s']:.2f} s, past {row['limit']:g}"
        for row in player["joints"]
    ]
    verdict = (
        f"{printable(title, most=1000)}: {'passes' if player['passes'] else 'fails'}. "
        f"{player['clear_share']:.2%} of {n_frames} frames are clear, "
        f"with {n_faults or 'no'} {plural('fault', n_faults)} of a joint"
    )
    return [verdict, *_first(overlaps), *_first(joints)]


def _first(lines: list[str]) -> list[str]:
    n_more = len(lines) - _MOST_LINES
    return lines[:_MOST_LINES] + [f"  and {n_more} more"] * (n_more > 0)
