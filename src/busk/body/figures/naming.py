"""Which of an armature's bones is which of a human's."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from busk.body.figures.armature import Armature
from busk.body.fingers import FINGERS
from busk.core.errors import BuskError, suggest
from busk.core.text import caseless, printable

SPINE = ("spine1", "spine2", "spine3")
_TRUNK = ("pelvis", *SPINE, "neck", "head")
_LIMBS = ("clavicle", "upperarm", "forearm", "hand", "thigh", "shin", "foot", "toes")
_PHALANGES = tuple(f"{finger}{k}" for finger in FINGERS for k in (1, 2, 3))
BONES = (*_TRUNK, *(f"{bone}_{side}" for bone in (*_LIMBS, *_PHALANGES) for side in "RL"))
_NEEDED = [
    f"{bone}_{side}" for bone in ("upperarm", "forearm", "hand", "thigh", "shin", "foot") for side in "RL"
]

Convention = dict[str, list[str]]  # each bone's names, the best first


def _convention(
    trunk: str, limbs: str, phalanges: list[str], form: str, sides: tuple[str, str]
) -> Convention:
    """Names are in the order of `BONES`, with | between those of one bone, and - for none."""
    names = {bone: own.split("|") for bone, own in zip(_TRUNK, trunk.split(), strict=True) if own != "-"}
    for bone, own in zip((*_LIMBS, *_PHALANGES), (*limbs.split(), *phalanges), strict=True):
        for side, word in zip("RL", sides, strict=True):
            names[f"{bone}_{side}"] = [form.format(side=word, bone=each) for each in own.split("|")]
    return names


def _phalanges(forms: str, fingers: str, thumb: str = "") -> list[str]:
    own = [form.format(finger) for finger in fingers.split() for form in forms.split()]
    return [*thumb.split(), *own]


_HANIM_FINGERS = [
    f"{finger}{k}|{joint}_{number}"
    for number, finger in enumerate(("index", "middle", "ring", "pinky"), 2)
    for k, joint in enumerate(
        ("metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal"), 1
    )
]
_VRM = "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot Toes"
_VRM_FINGERS = _phalanges("{}Proximal {}Intermediate {}Distal", "Index Middle Ring Little")
_CONVENTIONS: list[Convention] = [
    _convention(  # H-Anim, whose spine may have any of 17 joints, and is found by its place
        "humanoid_root|sacroiliac - - - vc7|vc6|vc5|vc4|vc3|vc2 skullbase|skulbase|vc1",
        "sternoclavicular|acromioclavicular shoulder elbow wrist|radiocarpal hip knee ankle|talocrural "
        "metatarsophalangeal_2|metatarsophalangeal|metatarsal|midtarsal",
        [
            "thumb1|carpometacarpal_1",
            "thumb2|metacarpophalangeal_1",
            "thumb3|carpal_interphalangeal_1",
            *_HANIM_FINGERS,
        ],
        "{side}_{bone}",
        ("r", "l"),
    ),
    _convention(  # Mixamo
        "Hips Spine Spine1 Spine2 Neck Head",
        "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase",
        _phalanges("Hand{}1 Hand{}2 Hand{}3", "Thumb Index Middle Ring Pinky"),
        "{side}{bone}",
        ("Right", "Left"),
    ),
    *(
        _convention(
            "hips spine chest upperChest neck head",
            _VRM,
            [*thumb.split(), *_VRM_FINGERS],
            "{side}{bone}",
            ("right", "left"),
        )
        for thumb in (
            "ThumbMetacarpal ThumbProximal ThumbDistal",
            "ThumbProximal ThumbIntermediate ThumbDistal",
        )
    ),
    _convention(  # VRoid's names for a VRM's nodes, which outlast its extension
        "C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Head",
        _VRM.replace("Toes", "ToeBase"),
        _phalanges("{}1 {}2 {}3", "Thumb Index Middle Ring Little"),
        "{side}_{bone}",
        ("R", "L"),
    ),
    _convention(  # Rigify, of today and of old
        "hips|spine spine.001 spine.002 spine.003|chest spine.004|neck spine.006|head",
        "shoulder upper_arm forearm hand thigh shin foot toe",
        _phalanges("{}.01 {}.02 {}.03", "thumb f_index f_middle f_ring f_pinky"),
        "{bone}.{side}",
        ("R", "L"),
    ),
    {bone: [bone] for bone in BONES},
]


def name_bones(armature: Armature, given: Mapping[str, str]) -> dict[str, list[int]]:
    """For each that it has: the armature's bone, and then any twins that a rig keeps in step with it."""
    known = _spellings(armature)
    found, convention = max(
        ((_found(each, known), each) for each in _CONVENTIONS), key=lambda pair: len(pair[0])
    )
    before = found
    for bone, name in given.items():
        if bone not in BONES:
            raise BuskError(
                f'The bone map has "{printable(bone, most=40)}", which busk has not. {suggest(bone, BONES)}'
            )
        alike = [own for own in armature.names if caseless(own) == caseless(name)]
        if name not in armature.names and len(alike) != 1:
            raise BuskError(
                f'{armature.path} has no bone "{printable(name, most=60)}". {suggest(name, armature.names)}'
            )
        index = armature.names.index(name if name in armature.names else alike[0])
        found = {key: own for key, own in found.items() if own[0] != index} | {bone: [index]}
    for bone in (bone for bone in _NEEDED if bone not in found):
        for other in (other for other in given if other in found and found[other][0] in before.get(bone, ())):
            raise BuskError(
                f'The bone map gives "{printable(given[other], most=60)}" of {armature.path} to {other}, '
                f"which leaves no {bone}. Correct that, or name a joint for {bone} too."
            )
        is_known = len(found) > len(given) + 2 or armature.is_hanim
        name = convention[bone][0] if is_known else bone
        raise BuskError(
            f'{armature.path} has no joint "{name}", and a player needs it. If it has another name, give '
            f'--bone-map a file that says so, as in: {bone} = "My.Bone"'
        )
    _find_the_trunk(armature, found)
    return found


def has_fingers(bones: Mapping[str, object]) -> bool:
    return all(f"{phalanx}_{side}" in bones for phalanx in _PHALANGES for side in "RL")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _spellings(armature: Armature) -> dict[str, list[int]]:
    """The bones by their names, with and without whatever prefix; first the one that carries most skin."""
    if armature.roles:
        return {_plain(role): [bone] for role, bone in armature.roles.items()}
    loads = np.zeros(len(armature.names))
    for mesh in armature.meshes:
        loads += np.bincount(np.ravel(mesh.bones), np.ravel(mesh.weights), len(loads))  # type: ignore[arg-type]
    known: dict[str, list[int]] = {}
    for bone in sorted(range(len(loads)), key=lambda n: (not armature.names[n].startswith("DEF"), -loads[n])):
        name = re.sub(r"(?i)^mixamorig\d*", "", armature.names[bone])
        for start in (0, *(match.end() for match in re.finditer(r"[:|_ -]", name))):
            known.setdefault(_plain(name[start:]), []).append(bone)
    return known


def _found(convention: Convention, known: dict[str, list[int]]) -> dict[str, list[int]]:
    firsts = {
        bone: next(filter(None, (known.get(_plain(name)) for name in names)), None)
        for bone, names in convention.items()
    }
    return {bone: list(dict.fromkeys(own)) for bone, own in firsts.items() if own}


def lineage(armature: Armature, bone: int) -> Iterator[int]:
    """It, and each above it."""
    while bone >= 0:
        yield bone
        bone = armature.parents[bone]


def _find_the_trunk(armature: Armature, found: dict[str, list[int]]) -> None:
    """What has no known name is found by its place between the legs and the arms."""

    def above(bone: str) -> list[int]:
        others = set(lineage(armature, found[f"{bone}_L"][0]))
        return [each for each in lineage(armature, found[f"{bone}_R"][0]) if each in others]

    if "pelvis" not in found and not above("thigh"):
        raise BuskError(f'{armature.path} has no joint "humanoid_root" or "Hips" above both legs. Add one.')
    found.setdefault("pelvis", above("thigh")[:1])
    if not any(bone in found for bone in SPINE):
        taken = {*above("thigh"), *(own[0] for own in found.values())}
        if not (back := [bone for bone in reversed(above("upperarm")) if bone not in taken]):
            raise BuskError(f'{armature.path} has no joint of the spine, such as "vl5" or "Spine". Add one.')
        picks = dict.fromkeys(back[round(share * (len(back) - 1))] for share in (0, 0.2, 0.45))
        found |= {name: [bone] for name, bone in zip(SPINE, picks if len(picks) > 2 else back, strict=False)}
