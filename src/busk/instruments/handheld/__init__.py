"""Instruments that follow a hand's path. A new one is one module and one entry in `HANDHELD`.

They are the four scenes of Florens et al. (1986), built as models of masses and links.

The violin's strings and the mandolin's all end on one bridge, so they ring in sympathy. The bow is rigid and
touches at one point, and its friction follows the speed of sliding and not the rosin's heat. The most force
that gives a note is about 4 Z v / beta, for a string's impedance Z, the bow's speed v, and its distance beta
from the bridge as a share of the length. A mandolin's string swings only across the instrument, so it never
buzzes on a fret.

The maracas' gourd has modes that were fitted to recordings, not derived from a shell's equations. Their `box`
is the paper's, except that its bounces lose energy. The balls run at 1 kHz, so their contacts are far softer
than glass. The paper's are silent; here each knock rings a second model, which does not push back. Beads and
balls do not spin, and the hand feels no torque.
"""

from importlib import import_module

from busk.instruments.handheld.base import Handheld

__all__ = ["HANDHELD", "Handheld", "handheld_kind"]

# Each kind's module and class. They are imported on first use, so that the drummer never waits for them.
HANDHELD = {
    "balls": "balls.Balls",
    "held_model": "own.HeldModel",
    "mandolin": "mandolin.Mandolin",
    "maracas": "maracas.Maracas",
    "violin": "violin.Violin",
}


def handheld_kind(kind: str) -> type[Handheld]:
    module, _, name = HANDHELD[kind].rpartition(".")
    found: type[Handheld] = getattr(import_module(f"{__name__}.{module}"), name)
    return found
