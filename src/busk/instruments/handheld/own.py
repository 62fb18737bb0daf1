"""A user's own model, whose inputs a hand's path drives."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field

from busk.compose.load import load_network, locate
from busk.compose.reading import Reader
from busk.compose.table import MdlFile
from busk.core.errors import BuskError
from busk.core.path import Column
from busk.instruments.handheld.base import Grasp, Handheld, Look
from busk.instruments.handheld.own_grasp import LARGEST, own_grasp
from busk.instruments.handheld.plain_look import dress
from busk.network.expression import Value
from busk.network.figures import is_in_space, is_joined
from busk.network.layout import all_figures
from busk.network.network import Network

_THROW_M, _MDL_THROW = 0.01, 1.0  # large motions: of a string or a plate, and in an .mdl file's unit


class HeldModel(Handheld, frozen=True, kw_only=True, tag="held_model"):
    file: str = ""  # beside the scene, or a name in the library
    dialect: Literal["auto", "migen", "mims"] = "auto"  # of an .mdl file
    # How much larger the motion of its strings and surfaces is drawn.
    magnify: Annotated[float, Meta(gt=0, le=1e9)] = 1.0
    parameters: dict[str, float] = field(default_factory=dict)  # the model's own

    def columns(self) -> tuple[Column, ...]:
        inputs = self.build({}).inputs
        if not inputs:
            raise BuskError(f'{self.file} has no input for a hand to drive. Add one, as in "input x_m".')
        return tuple(Column(name, "an input", rest, -LARGEST, LARGEST) for name, rest in inputs.items())

    def build(self, start: Mapping[str, float]) -> Network:
        if not self.file:
            raise BuskError('A held_model has no file. Name one in its table, as in file = "my.model".')
        if self._is_mdl():  # which says itself where its inputs start
            dialect = None if self.dialect == "auto" else self.dialect
            return load_network(self.file, dialect=dialect, overrides=self.parameters)
        return load_network(self.file, overrides={**self.parameters, **start})

    def grasp(self, hand: Mapping[str, Value]) -> Grasp:
        network = self.build({})
        dots_m = np.concatenate([np.zeros((1, 3)), *(m.figure.home_m for m in self.look(network).moving)])
        return own_grasp(network, dots_m, _MDL_THROW if self._is_mdl() else _THROW_M, hand)

    def _is_mdl(self) -> bool:
        return isinstance(Reader().file(locate(self.file)), MdlFile)

    def look(self, network: Network) -> Look:
        figures = [figure for figure in all_figures(network) if len(figure.points)]
        start_m = np.array([getattr(point, "position_m", 0.0) for point in network.points])
        moving = []
        for part in dress(figures, [figure.home_m + start_m[figure.points] for figure in figures]):
            whole = figures[part.figure]
            vibrates = is_joined(whole)[part.dots].any() and not is_in_space(whole)
            moving.append(replace(part.moving, magnify=self.magnify if vibrates else 1.0))
        return Look(moving=moving)
