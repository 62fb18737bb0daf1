"""The clothed human figure, which the build hook derives from MakeHuman's data."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from busk.body.skeleton import Skeleton


@dataclass(frozen=True, kw_only=True, eq=False)
class Figure:
    skeleton: Skeleton


@cache
def load_figure() -> Figure:
    with (files("busk") / "_built" / "figure.npz").open("rb") as file, np.load(file) as data:
        names = tuple(data["names"].tolist())
        return Figure(skeleton=Skeleton(names=names, parents=data["parents"], joints_m=data["joints_m"]))
