"""One module for each family of instruments.

`KINDS` has every piece that a musician plays, and a new one is one class and one entry there or in its
family's table. Other packages add theirs through `plugin`. Those that follow a hand are in `handheld`.

`cowbell.py` is the shortest to copy. A struck kind that `looks` does not know is drawn as a plain solid.
"""

from busk.core.kinds import by_kind
from busk.instruments.cowbell import Cowbell
from busk.instruments.cymbals import China, Crash, HiHat, Ride, Splash
from busk.instruments.drums import Kick, Snare, Tom
from busk.instruments.own import OwnModel
from busk.instruments.percussion import HAND_PERCUSSION, KEYBOARDS, Shaker
from busk.instruments.piano import Piano
from busk.instruments.piece import Piece, Stand
from busk.instruments.strings import STRUNG
from busk.instruments.timpani import Timpano

KINDS: dict[str, type[Piece]] = {
    **by_kind(Stand, Kick, Snare, Tom, HiHat, Ride, Crash, Splash, China, Cowbell),
    **HAND_PERCUSSION,
    **by_kind(OwnModel, Timpano, Piano),
    **STRUNG,
    **KEYBOARDS,
    **by_kind(Shaker),
}
