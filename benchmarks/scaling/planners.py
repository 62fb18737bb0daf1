"""Each stage between a score or a capture and the simulation, and the matching of its contacts to notes."""

from dataclasses import replace
from functools import cache, partial

import busk
from benchmarks.scaling import music, played, scores, things
from benchmarks.scaling.case import Case, saved
from benchmarks.scaling.played import CAPTURE_S, KIT_S, SCORE_S, SLOW_S
from busk.api.measuring.notes import measure
from busk.api.performing.entrance import Entrance
from busk.api.planning.captured import replay
from busk.body.hands import build_bare_rig
from busk.body.implements import bare_handed
from busk.body.rig import build_rig
from busk.body.string_arms import string_rig
from busk.capture.choice import MalletChoice, find_mallets, read_mallets
from busk.engine.pianist.island import compile_pianist
from busk.playing.band.casting import cast
from busk.playing.interpreting.interpret import interpret
from busk.playing.life import Occasion
from busk.playing.liveliness import enliven
from busk.playing.minds.claims import Claims
from busk.playing.minds.mind import Mind
from busk.playing.percussion.gesture import bar_gesture, bare_gesture, shaker_gesture
from busk.playing.piano.motion.gesture import piano_gesture
from busk.playing.piano.motion.touch import Touch
from busk.playing.planner import plan_score
from busk.playing.strings.motion.gesture import string_gesture
from busk.playing.strokes.shape import shape_gesture
from busk.playing.untangling import untangled
from busk.scene.layout import lay_out
from busk.scene.load import load_scene
from busk.score.read import parse_score

_LEAD_IN_S = 1.0


@cache
def station_of(scene):
    return lay_out(load_scene(scene))[0]


def notes(scene, seconds):
    """Who plays each note, and how."""
    return partial(plan_score, parse_score(music.midi(seconds, scene), scene), [station_of(scene)])


def strokes_of(scene, seconds):
    (strokes,) = notes(scene, seconds)().strokes.values()
    return [replace(stroke, time_s=stroke.time_s + _LEAD_IN_S) for stroke in strokes]


def striking(scene, shape, seconds, limb=None):
    station, strokes = station_of(scene), strokes_of(scene, seconds)
    strokes = [stroke for stroke in strokes if limb in (None, stroke.limb)]
    rig = build_rig(station.physique.skeleton, is_standing=station.is_standing)
    rig = bare_handed(rig) if station.is_bare_handed else rig

    def stage():
        gesture = enliven(shape(station, rig, strokes), station, rig, strokes, Occasion(until_s=seconds + 2))
        return gesture if station.shakers else untangled(station, rig, gesture, strokes)

    return stage


def pressing(seconds):
    station, strokes = station_of("piano"), strokes_of("piano", seconds)
    model = compile_pianist(station, body := build_bare_rig(station.physique), is_physical=True)
    floor_m, touch = -model.placed.piece.position_m[2], Touch.learn(model.rehearse)
    occasion = Occasion(until_s=seconds + 2)
    return partial(piano_gesture, station, body, model.root, floor_m, strokes, touch, 0.0, occasion)


def stopping(scene, seconds):
    station, strokes = station_of(scene), strokes_of(scene, seconds)
    body = string_rig(station.physique, station.strung_piece()[1].hold().easy_deg)
    return partial(string_gesture, station, body, strokes, 0.0, Occasion(until_s=seconds + 2))


def interpreting(seconds):
    return partial(interpret, parse_score(scores.musicxml(seconds).encode(), ""), expression=1.0, rubato=1.0)


def casting(seconds, n_parts):
    return partial(cast, load_scene("band"), parse_score(music.midi(seconds, *music.band_parts(n_parts)), ""))


def entering(n_players):
    scene = load_scene(saved("drummers.toml", things.drummers(n_players)))

    def stage():
        stations = {station.name: station for station in lay_out(scene)}  # anew, since their looks are cached
        minds = [Mind.of(name, player, scene.name, "") for name, player in scene.players.items()]
        entrance = Entrance(Claims(scene, stations, {}), minds, set())
        assert not any(mind.gave_up for mind in minds)
        return entrance.leave(entrance.ready_s + 10)

    return stage


def finding(seconds, n_markers):
    return partial(find_mallets, busk.load_capture(played.capture(seconds, n_markers)), MalletChoice())


def following(seconds):
    mallets, scene = read_mallets(played.capture(seconds), MalletChoice())[0], load_scene("timpani")
    return lambda: replay("capture", mallets, scene, (0.0, seconds), 1.0).traces(-_LEAD_IN_S)


def matching(scene, seconds):
    take = played.take(scene, seconds)
    return partial(measure, take._prepared, take._recording, 0.0)


CASES = {
    "sticking and footwork": Case(SCORE_S, "s", partial(notes, "kit")),
    "a drummer's strokes": Case(60, "s", partial(striking, "kit", shape_gesture)),
    "timpani tuning and sticking": Case(SCORE_S, "s", partial(notes, "timpani")),
    "timpani strokes": Case(60, "s", partial(striking, "timpani", shape_gesture)),
    "timpani strokes, one hand": Case(60, "s", partial(striking, "timpani", shape_gesture, limb="RH")),
    "piano expression": Case(SCORE_S, "s", interpreting),
    "piano hands and fingering": Case(SCORE_S, "s", partial(notes, "piano")),
    "piano motion": Case(30, "s", pressing),
    "violin fingering and bowing": Case(SCORE_S, "s", partial(notes, "violinist")),
    "violin motion": Case(30, "s", partial(stopping, "violinist")),
    "guitar fingering and picking": Case(SCORE_S, "s", partial(notes, "guitar")),
    "guitar motion": Case(30, "s", partial(stopping, "guitar")),
    "vibraphone sticking and pedal": Case(SCORE_S, "s", partial(notes, "vibraphone")),
    "vibraphone strokes": Case(60, "s", partial(striking, "vibraphone", bar_gesture)),
    "conga hands": Case(SCORE_S, "s", partial(notes, "congas")),
    "conga strokes": Case(60, "s", partial(striking, "congas", bare_gesture)),
    "shaker notes": Case(SCORE_S, "s", partial(notes, "shaker")),
    "shaker throws": Case(60, "s", partial(striking, "shaker", shaker_gesture)),
    "casting a band": Case(SCORE_S, "s of 6 parts", partial(casting, n_parts=6)),
    "casting a band, by parts": Case(6, "parts", partial(casting, 30)),
    "entrances": Case(1, "player", entering),
    "finding the mallets": Case(CAPTURE_S, "s", partial(finding, n_markers=10)),
    "finding the mallets, by markers": Case(10, "markers", partial(finding, 20)),
    "cutting a capture into strokes": Case(
        CAPTURE_S, "s", lambda s: partial(busk.analyze, played.capture(s))
    ),
    "following a capture": Case(CAPTURE_S, "s", following),
    "matching drum contacts": Case(KIT_S, "s", partial(matching, "kit")),
    "matching piano contacts": Case(SLOW_S, "s", partial(matching, "piano")),
    "matching violin contacts": Case(SLOW_S, "s", partial(matching, "violinist")),
}
