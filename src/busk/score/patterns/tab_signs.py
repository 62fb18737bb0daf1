"""What a tab's labels and note heads mean. There is no standard; these are the common habits."""

from functools import lru_cache

from busk.core.units import Limb
from busk.score.patterns.bars import FEET, Sound
from busk.score.patterns.names import sound_named
from busk.score.score import Articulation

HI_HAT = 42
_ACCENT, _GHOST = 115, 40  # as the note table's words give them
_LABELS = {
    label: pitch
    for pitch, labels in {
        35: "b bd k kd b1 bd1 db",
        36: "b2 bd2 lb",
        37: "xs ss cs rs",
        38: "s sd sn snr s1 s2",
        41: "f2 ft2 t4 t5 lf lft",
        42: "h hh hc",
        43: "f ft f1 ft1 t3 3t fl",
        44: "hf fh hhf hp ph hhp",
        45: "t2 2t lt",
        46: "ho oh",
        47: "mt tm",
        48: "t t1 1t ht st tt",
        49: "c cc cr c1 cc1 cr1 cy lc",
        51: "r rd rc ri",
        52: "ch chi cn",
        53: "rb",
        54: "tb",
        55: "sp spl sc",
        56: "cb cw cow",
        57: "c2 cc2 cr2 c3",
    }.items()
    for label in labels.split()
}
_CYMBALS = (42, 46, 49, 51, 52, 53, 55, 57, 59)
_ORNAMENTS: dict[str, Articulation] = {"f": "flam", "d": "double", "z": "buzz"}
_OTHER_CYMBALS = {"b": 53, "s": 55, "c": 52}
_HANDS: dict[str, Limb] = {"r": "RH", "l": "LH"}


@lru_cache(maxsize=1024)
def piece_labelled(label: str) -> Sound | None:
    short = label.lower().replace(" ", "").replace("-", "")
    return Sound(_LABELS[short]) if short in _LABELS else sound_named(label)


def sound_of(piece: Sound, sign: str, *, is_o_open: bool) -> Sound | None:
    """None for a sign that means nothing on this piece."""
    if piece.pitch in _CYMBALS:
        sound = _on_cymbal(piece, sign.lower(), is_o_open)
    elif piece.pitch in FEET:
        sound = _on_pedal(piece, sign.lower())
    else:
        sound = _on_drum(piece, sign.lower())
    if sound and sign.lower() == "g":
        return sound._replace(words=(*sound.words, "ghost"), velocity=_GHOST)
    if sound and sign in "OXFDBZ":
        return sound._replace(words=(*sound.words, "accent"), velocity=_ACCENT)
    return sound


def _on_cymbal(piece: Sound, sign: str, is_o_open: bool) -> Sound | None:
    if piece.pitch in (HI_HAT, 46):
        if sign == "o" and is_o_open:
            return Sound(46)
        if sign in "+#":
            return Sound(HI_HAT, ("closed",))
    elif sign == "#":
        return piece._replace(words=("choke",))
    elif sign == "b" and piece.pitch != 51:
        return piece._replace(words=("bell",))
    elif sign in _OTHER_CYMBALS and (sign, piece.pitch) != ("c", 49):
        return Sound(_OTHER_CYMBALS[sign])
    if sign in "fd":
        return piece._replace(words=(*piece.words, _ORNAMENTS[sign]))
    return piece if sign in "xogrhc*" else None


def _on_pedal(piece: Sound, sign: str) -> Sound | None:
    if sign == "d":
        return piece._replace(words=("double",))
    return piece if sign in "xogbk*" else None


def _on_drum(piece: Sound, sign: str) -> Sound | None:
    if sign in _ORNAMENTS or sign == "b":
        return piece._replace(words=(*piece.words, _ORNAMENTS.get(sign, "buzz")))
    if sign in _HANDS:
        return piece._replace(limb=_HANDS[sign])
    if sign == "@":
        return piece._replace(words=("rimshot",))
    return piece if sign in "xogst*" else None
