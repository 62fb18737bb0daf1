"""Adds the figure and the viewer to every wheel, editable ones included. Neither is in the repository."""

import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)  # Hatch loads this file by its path, with its folder not importable
        from build_support.build import build

        build()
