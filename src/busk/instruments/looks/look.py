"""What a piece looks like, in its own frame."""

from dataclasses import dataclass, field

from busk.core.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Look:
    body: list[Mesh] = field(default_factory=list)  # swings and rises with the piece
    seat: list[Mesh] = field(default_factory=list)  # stays with the stand
