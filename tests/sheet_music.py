"""Small MusicXML files, written for tests."""

import io
import re
import zipfile

from busk.score.read import parse_score

FORWARD = '<barline location="left"><repeat direction="forward"/></barline>'
STOP = '<barline><ending number="1" type="stop"/></barline>'
TWO_STAVES = "<attributes><staves>2</staves></attributes>"
PERCUSSION = "<attributes><clef><sign>percussion</sign></clef></attributes>"


def note(name, quarters=4, marks="", *, first="", more="", last="", voice=1, staff=1):
    """`name` is such as "C#4", "r" for a rest, or "xG5" or "oC5" for an unpitched note with that head."""
    if name == "r":
        what = "<rest/>"
    elif name[0] in "xo":
        what = f"<unpitched><display-step>{name[1]}</display-step><display-octave>{name[2]}</display-octave>"
        what, more = f"{what}</unpitched>", more + "<notehead>x</notehead>" * (name[0] == "x")
    else:
        alter = name.count("#") - name.count("b")
        what = f"<pitch><step>{name[0]}</step><alter>{alter}</alter><octave>{name[-1]}</octave></pitch>"
    duration = f"<duration>{round(quarters * 12)}</duration>" if quarters else ""
    notations = f"<notations>{marks}</notations>" if marks else ""
    place = f"<voice>{voice}</voice>{more}<staff>{staff}</staff>"
    return f"<note>{first}{what}{duration}{place}{notations}{last}</note>"


def line(names, quarters=1, **options):
    return "".join(note(name, quarters, **options) for name in names.split())


def backup(quarters):
    return f"<backup><duration>{quarters * 12}</duration></backup>"


def direction(inside, sound=""):
    return (
        f"<direction><direction-type>{inside}</direction-type>{f'<sound {sound}/>' * bool(sound)}</direction>"
    )


def words(text):
    return direction(f"<words>{text}</words>")


def dynamic(mark):
    return direction(f"<dynamics><{mark}/></dynamics>")


def back(attributes=""):
    return f'<barline><repeat direction="backward" {attributes}/></barline>'


def ending(numbers):
    return f'<barline location="left"><ending number="{numbers}" type="start"/></barline>'


def sheet(*bars, others=(), name="Piano", timewise=False, tempo=60):
    """At 60 a minute, a quarter is a second."""
    opening = "<attributes><divisions>12</divisions></attributes>" + f'<sound tempo="{tempo}"/>' * bool(tempo)
    parts = [[opening + part[0], *part[1:]] for part in (bars, *others)]
    listed = "".join(
        f'<score-part id="P{n}"><part-name>{name}</part-name></score-part>' for n in range(len(parts))
    )
    if timewise:
        root, body = "score-timewise", ""
        for number, column in enumerate(zip(*parts, strict=True), 1):
            inside = "".join(f'<part id="P{n}">{bar}</part>' for n, bar in enumerate(column))
            body += f'<measure number="{number}">{inside}</measure>\n'
    else:
        root, body = "score-partwise", ""
        for n, part in enumerate(parts):
            inside = "".join(f'<measure number="{m}">{bar}</measure>\n' for m, bar in enumerate(part, 1))
            body += f'<part id="P{n}">{inside}</part>'
    return f'<?xml version="1.0"?>\n<{root}><part-list>{listed}</part-list>\n{body}</{root}>\n'.encode()


def read(*bars, **options):
    return parse_score(sheet(*bars, **options), "test.musicxml")


def zipped(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("decoy.xml", "<a/>")
        archive.writestr(
            "META-INF/container.xml",
            '<container><rootfiles><rootfile full-path="s.xml"/></rootfiles></container>',
        )
        archive.writestr("s.xml", data)
    return file.getvalue()


def without_marks(text):
    """With busk's fingering taken out again, and what that leaves empty."""
    text = re.sub(r'<fingering placement="\w+">\w</fingering>', "", text)
    return text.replace("<technical></technical>", "").replace("<notations></notations>", "")
