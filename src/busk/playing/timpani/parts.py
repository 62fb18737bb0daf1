"""Which of a score's notes were written for timpani."""

from busk.score.score import TIMPANI_PROGRAM, Score

TIMPANI_WORDS = frozenset({"legato", "tenuto", "vertical_accent", "staccato", "roll", "gliss", "ring"})
_ALSO_A_DRUMMERS = {"roll", "ring"}


def names_timpani(part: str) -> bool:
    return "timp" in part.lower()


def timpani_parts(score: Score) -> set[str]:
    return {
        part for part, program in score.programs.items() if program == TIMPANI_PROGRAM or names_timpani(part)
    }


def is_for_timpani(score: Score) -> bool:
    """It has no part for a drum kit, and has a timpani part or a mark that only a timpanist obeys."""
    parts, words = timpani_parts(score), TIMPANI_WORDS - _ALSO_A_DRUMMERS
    unpitched = [note for note in score.notes if note.map != "pitched"]
    if score.programs:
        return bool(parts) and not unpitched
    if any(note.map != "auto" for note in unpitched):
        return False
    return all(map(names_timpani, score.parts)) or (
        (len(score.parts) == 1 or not unpitched)
        and any(note.grip or note.spot or words.intersection(note.articulations) for note in score.notes)
    )
