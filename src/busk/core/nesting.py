"""The limit on how deep a file's lists and tables may lie within each other."""

from typing import Any

DEEPEST = 100
TOO_DEEP = f"it nests too deeply, over {DEEPEST} deep"


def is_too_deep(tree: dict[str, Any]) -> bool:
    level: list[Any] = [tree]
    for _ in range(DEEPEST + 1):
        inner = (each for outer in level for each in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [each for each in inner if isinstance(each, dict | list)]):
            return False
    return True
