"""Simulated musicians play simulated instruments.

take = busk.play("groove.mid", on="kit")
take.save("groove.html")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from busk.core.errors import BuskError
from busk.core.version import __version__ as __version__

if TYPE_CHECKING:
    from busk.api.commands import plan, play
    from busk.api.models.builder import Model, load_model
    from busk.api.plan import Plan
    from busk.api.studies.analyze import Analysis, analyze
    from busk.api.studies.captures import Capture, load_capture
    from busk.api.take import Take
    from busk.instruments.plugin import Instrument, Mode
    from busk.playing.minds.skills import Skill

__all__ = [
    "Analysis",
    "BuskError",
    "Capture",
    "Instrument",
    "Mode",
    "Model",
    "Plan",
    "Skill",
    "Take",
    "analyze",
    "load_capture",
    "load_model",
    "plan",
    "play",
]

# Imported on first use, so that `busk --help` loads no numerical library.
_HOMES = {
    "plan": "api.commands",
    "play": "api.commands",
    "Plan": "api.plan",
    "Take": "api.take",
    "Skill": "playing.minds.skills",
    "Analysis": "api.studies.analyze",
    "analyze": "api.studies.analyze",
    "Capture": "api.studies.captures",
    "load_capture": "api.studies.captures",
    "Instrument": "instruments.plugin",
    "Mode": "instruments.plugin",
    "Model": "api.models.builder",
    "load_model": "api.models.builder",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'busk' has no attribute {name!r}")
        return getattr(import_module(f"busk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
