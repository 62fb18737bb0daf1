"""Scores of any length in each written format, with their repeats, ties, sections and tempo marks."""

from random import Random


def _xml_note(step, octave, staff, inside="", notations="", is_chord=False):
    pitch = f"<pitch><step>{step}</step><octave>{octave}</octave></pitch>"
    return (
        f"<note>{'<chord/>' * is_chord}{pitch}<duration>1</duration>{inside}<voice>{staff}</voice>"
        f"<type>eighth</type><staff>{staff}</staff><notations>{notations}</notations></note>"
    )


def _direction(sign, sound=""):
    return f"<direction><direction-type>{sign}</direction-type>{sound}</direction>"


def _xml_bar(n, dice):
    """Every eight bars, the first two are repeated with two endings."""
    time = f"<time><beats>{(4, 2)[n % 2]}</beats><beat-type>{(4, 2)[n % 2]}</beat-type></time>"
    parts = [f"<attributes><divisions>2</divisions>{time}<staves>2</staves></attributes>"]
    if n % 8 == 0:
        parts.append('<barline location="left"><repeat direction="forward"/></barline>')
    if n % 8 in (1, 2):
        parts.append(f'<barline location="left"><ending number="{n % 8}" type="start"/></barline>')
    parts.append(
        _direction(f"<dynamics><{dice.choice('pf')}/></dynamics>", f'<sound tempo="{130 + n % 9}"/>')
    )
    parts.append(_direction(f'<wedge type="{("crescendo", "stop")[n % 2]}"/>'))
    parts.append(_direction(f'<pedal type="{("start", "stop")[n % 2]}"/>'))
    signs = {0: '<slur type="start"/>', 3: '<slur type="stop"/>', 5: "<ornaments><mordent/></ornaments>"}
    parts.append(_xml_note("C", 5, 1, '<tie type="stop"/>'))
    parts += [_xml_note(dice.choice("CDEFGAB"), 5, 1, notations=signs.get(k, "")) for k in range(6)]
    parts += [_xml_note("C", 5, 1, '<tie type="start"/>'), "<backup><duration>8</duration></backup>"]
    for k in range(8):
        parts += [_xml_note(dice.choice("CDE"), 3, 2), _xml_note("A", 3, 2, is_chord=True) * (k % 2)]
    if n % 8 in (1, 2):
        repeat = '<repeat direction="backward"/>' * (n % 8 == 1)
        parts.append(f'<barline><ending number="{n % 8}" type="stop"/>{repeat}</barline>')
    return f'<measure number="{n + 1}">{"".join(parts)}</measure>\n'


def musicxml(seconds, n_parts=1):
    dice, keys = Random(0), [f"P{n}" for n in range(n_parts)]
    listed = "".join(f'<score-part id="{key}"><part-name>Piano</part-name></score-part>' for key in keys)
    parts = (
        f'<part id="{key}">{"".join(_xml_bar(n, dice) for n in range(seconds // 2))}</part>' for key in keys
    )
    return f"<score-partwise><part-list>{listed}</part-list>{''.join(parts)}</score-partwise>"


def table(seconds):
    dice = Random(0)
    rows = (
        f"{n / 10},0.2,{dice.randint(40, 90)},{dice.randint(30, 120)},piano,RH,sustain={127 * (n % 2)}@0\n"
        for n in range(10 * seconds)
    )
    return "time_s,duration_s,pitch,velocity,part,limb,pedals\n" + "".join(rows)


def _lane(dice, signs, n_cells=16):
    return "".join(dice.choice(signs) for _ in range(n_cells))


def pattern(seconds):
    dice, lanes = Random(0), ("hihat_bow", "snare_center", "kick_head")
    bars = (
        f"[[bars]]\ntempo_bpm = {116 + n % 9}\n"
        + "".join(f'{lane} = "{" ".join(_lane(dice, "x.."))}"\n' for lane in lanes)
        for n in range(seconds // 2)
    )
    return 'format = "busk pattern"\nversion = 1\n' + "".join(bars)


def tab(seconds):
    """Each section of two bars is played twice, and then called for again."""
    dice, lanes = Random(0), {"HH": "xxo-", "SD": "og--f", "B ": "o--"}
    return "".join(
        f"{116 + n % 9} BPM\nVerse {n + 1} x2\n"
        + "".join(f"{label}|{_lane(dice, signs)}|{_lane(dice, signs)}|\n" for label, signs in lanes.items())
        + f"\nRepeat Verse {n + 1}\nA remark, number {n}\n\n"
        for n in range(seconds // 12)
    )


def link(seconds):
    dice, n_bars, lanes = Random(0), seconds // 2, {"H": "xxo-", "S": "og--", "K": "o--", "Stickings": "RL-"}
    fields = (
        f"&{key}=|{'|'.join(_lane(dice, signs) for _ in range(n_bars))}|" for key, signs in lanes.items()
    )
    return f"https://example.invalid/?TimeSig=4/4&Div=16&Tempo=120&Measures={n_bars}{''.join(fields)}"


def hydrogen(seconds):
    """Each pattern is played in two bars."""
    dice, bars = Random(0), range(seconds // 2)
    kit = "".join(
        f"<instrument><id>{n}</id><name>{name}</name></instrument>"
        for n, name in enumerate(("Kick", "Snare", "Closed HH"))
    )
    patterns = "".join(
        f"<pattern><name>p{n}</name><size>192</size><noteList>"
        + "".join(
            f"<note><position>{12 * k}</position><instrument>{dice.randrange(3)}</instrument></note>"
            for k in range(16)
        )
        + "</noteList></pattern>\n"
        for n in bars[::2]
    )
    song = "".join(f"<group><patternID>p{n - n % 2}</patternID></group>" for n in bars)
    tempos = "".join(f"<newBPM><BAR>{n}</BAR><BPM>{116 + n % 9}</BPM></newBPM>" for n in bars)
    return (
        f"<song><bpm>120</bpm><instrumentList>{kit}</instrumentList><patternList>{patterns}</patternList>"
        f"<patternSequence>{song}</patternSequence><BPMTimeLine>{tempos}</BPMTimeLine></song>"
    )
