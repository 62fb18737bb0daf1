"""Small files for the fuzzer to start from. Between them they use most of each grammar."""

from pathlib import Path
from tempfile import TemporaryDirectory

from made_up_captures import c3d, mallet, sheet
from midi_files import event, hits, meta, midi_file, sysex, tempo
from patching import Patch, messages
from sheet_music import FORWARD, PERCUSSION, STOP, back, backup, direction, dynamic, ending, line, note, words
from sheet_music import sheet as musicxml

from busk.live.osc import codec
from busk.live.take_writer import Recorder

TAB = """Tempo: 60
Q = cowbell

Verse x2
HH|x-o-X---|x-x-x-x-|
SD|--f-g-O-|%       |
Q |o---o---|d---#---|

Repeat Verse
"""
LINK = "https://example.invalid/?TimeSig=3/4&Div=8&Tempo=60&Swing=20&Measures=1"
LINK += "&H=|xX+o--|&S=|--gfdb|&K=|X---o-|&Stickings=|RLRL--|"
SONG = """<song><bpm>60</bpm><swing_factor>0.5</swing_factor>
<instrumentList><instrument><id>0</id><name>Snare</name><midiOutNote>38</midiOutNote></instrument></instrumentList>
<patternList><pattern><name>a</name><size>96</size><noteList>
<note><position>12</position><leadlag>0.1</leadlag><velocity>1</velocity><instrument>0</instrument></note>
</noteList></pattern></patternList>
<virtualPatternList><pattern><name>a</name><virtual>a</virtual></pattern></virtualPatternList>
<patternSequence><group><patternID>a</patternID></group><group/></patternSequence>
<BPMTimeLine><newBPM><BAR>1</BAR><BPM>120</BPM></newBPM></BPMTimeLine></song>"""
MDL = """@K param 0.5
@s string 12 1 K 0.001 0.0001 0 0
@hammer mass 2 0.1 0.5 0
@g ground 0
@l springDamper @hammer @g 0.01 0.001
@hit contact [@s 0.3] @hammer 0.2 0.01
@in1 frcInput @hammer
@out1 posOutput [@s 0.8]
"""
TRC = """PathFileType\t4\t(X/Y/Z)\ta.trc
DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\tOrigNumFrames
100\t100\t2\t1\tmm\t100\t1\t2
Frame#\tTime\ttip\t\t
\t\tX1\tY1\tZ1

1\t0.00\t1\t2\t3
2\t0.01\t1\t2\t4
"""

OTHER_TAB = """Time: 6/8, shuffle, 90 bpm

[Intro]
   |---3x-------|
    >     >
CC |x--#--|--------|
Hf |--x---|x---x---| x2
T1 |oodd@r|llbbzz--|
St  RLRLRL
    1+2+3+ 1 2 3 4

play twice
B  oo--oo--oo--
"""
TABLE = """time_s;duration_s;pitch;velocity;part;limb;finger;stroke;openness;choke_s;grip;spot;staff;strikes;pedals;string;fret;bend;map
0,5;1;Bb2;90;a;RH;1;accent;;;french;rim;1;0@0/0.08 2@0.08/0.08;sustain=127@0.1;;;;pitched
1;0,2;46;30;drums;L;;open flam;0,5;0,3;;;;;;;;;gm
1,5;2;52;127;guitar;;2;pizz gliss;;;;;;;;4;2;1;pitched
2;0;49;60;drums;;;choke;;1;;;;;;;;;roland
"""  # noqa: E501
VICON = """Objects
100
,,Global Angle Stick:Stick,,,,,,Sam:LTIP,,
Frame,Sub Frame,RX,RY,RZ,TX,TY,TZ,X,Y,Z
,,rad,rad,rad,mm,mm,mm,mm,mm,mm
1,0,0.1,0.2,0.3,10,20,830,1,2,900
2,0,0.1,0.2,0.4,10,20,800,,,
4,0,0.1,0.2,0.5,10,20,840,1,2,910

Trajectories
100
,,Sam:RTIP,,
Frame,Sub Frame,X,Y,Z
,,mm,mm,mm
1,0,5,6,700
2,0,5,6,720
"""
X3D_SKIN = """<Coordinate DEF='c' containerField='skinCoord' point='0 1 0, 1 1 0, 0 0 1, 0 2 0'/>
<Shape containerField='skin'><Appearance><Material diffuseColor='1 0 0' transparency='0.1' shininess='1'/>
<TextureTransform scale='2 2' rotation='1'/></Appearance>
<IndexedFaceSet coordIndex='0 1 2 -1 0 2 3' creaseAngle='1' colorIndex='0 1' colorPerVertex='false'>
<Coordinate USE='c'/><Color color='1 0 0 0 1 0'/></IndexedFaceSet></Shape>
<Switch containerField='skin' whichChoice='0'><LOD><Shape><Cone height='1'/></Shape></LOD></Switch>"""
MODELS = [
    """busk model 1
parameter k = 100 least=1 most=900
input x = 0
let half = k / 2
group beads mass_kg=0.01 positions_m=[[0, 0, 1], [0, 1, 1], [1, 0, 0]] radius_m=0.6
mass ball mass_kg=0.1 position_m=[0, 0, 2] velocity_m_s=[1, 0, 0]
gravity
contact crowd beads stiffness_n_per_m=k
rope line ball beads[0] stiffness_n_per_m=half length_m=1
attraction pull ball beads strength_n_m2=1 closest_m=0.1 reach_m=3
wall floor ball stiffness=1e5 normal=[0, 0, 1] exponent=1.5
force wind ball.x force_n=x + sin(9 * time)
pickup out ball.z beads[1].x reads=velocity gain=2
""",
    """busk model 1
rate_hz 8000
membrane skin tension_n_per_m=900 density_kg_per_m2=1 radius_m=0.2 masses=6 modes_below_hz=900
plate sheet thickness_m=0.001 size_m=[0.3, 0.2] masses=[5, 5] edge=clamped poisson_ratio=0.3
bar key length_m=0.4 width_m=0.05 thickness_m=0.008 masses=6 start=clamped decay_s=1 high_decay_s=0.5
mesh net masses=[3, 4] mass_kg=0.1 stiffness_n_per_m=50 edge=corners
bank bell frequencies_hz=[200, 510] decays_s=[1, 2] masses_kg=[1, 2] shapes=[[1, 0], [0.5, 1]]
oscillator reed mass_kg=0.01 frequency_hz=100 decay_s=1 position_m=0.001
hand finger position_m=0.1 * time
curve drawn reed net[1, 1] distances_m=[-1, 0, 1] forces_n=[-1, 0, 2]
pluck pick finger key(0.5) stiffness_n_per_m=100 release_n=1
nonlinear_spring tie bell(0.5) sheet(0.5, 0.5) cube_n_per_m3=10
tap blow skin(0.5, 0.4) impulse_n_s=0.01 duration_s=0.002
pickup out skin(0.4, 0.5) bell(0.2)
""",
    """busk model 1
element buzzer gap_m=2e-4 stiffness=? memory_s=1e-4
    square(x) = x * x
    force = -stiffness * square(max(depth - dent / 2, 0))
    dent = dent[-1] + (depth - dent) * dt / memory_s
    dent[-1] = 0.5
    depth = max(-distance[-2] - gap_m, 0)
end
element glue implicit a b
    a.force = (b.velocity - a.velocity) / ((a.mobility + b.mobility) * dt)
    b.force = -a.force
end
model course
    parameter pitch_hz = 220
    string wire length_m=0.5 density_kg_per_m=0.002 pitch_hz=pitch_hz masses=9 end=free
end
part one course pitch_hz=110 drawn_at_m=[0, 1]
mass bead mass_kg=0.01
buzzer rattle bead one.wire(0.2) stiffness=50
glue drop bead one.wire.end
pickup out rattle.depth one.wire[3]
""",
]
EQUATIONS = [
    "max(-x, 0)^1.5 * (1 + a.b / 3e2) - sin(2 * pi * x) / hypot(x, 4)",
    "if(x >= 0 and not x == 1, clip(x, -1, 2), mod(x, 3)) ** 2 - tanh(sqrt(abs(x))) + log(exp(x)) / 7",
]
EQUATION_MODEL = b"""busk model 1
element law a
    x = a.position
    a.force = %b
end
mass bead mass_kg=1 position_m=0.1
law own bead
pickup out bead
"""
_WORLDS = [
    """/world/gravity 0 0 -9; /world/collide 1; /world/contacts 1; /world/sphere/create a 0 0 0.015
    /world/prism/create b 0 0 0; /world/prism/create c 0.1 0 0; /world/device/position 0 0 0.02
    /world/a/position/get 10; """
    + joint
    for joint in (
        "/world/hinge/create j b c 0 0 0 0 1 0; /world/a/material wood; /world/a/grab",
        "/world/universal/create j a world 0 0 0 0 1 0 1 0 0; /world/j/response/spring 1 1; /world/b/hold",
        "/world/piston/create j a b 0 0 0 0 0 1; /world/b/texture/noise 3 1",
        "/world/c/destroy; /world/sheet/create c 0 0 0; /world/compound/create a a b",
    )
]


def midi():
    wheel = event(0, 0xB0, 101, 0, 0, 100, 0, 0, 6, 12), event(0, 0xE0, 0, 80), event(0, 0xB0, 64, 127)
    tune = meta(0, 3, b"Tune") + b"".join(wheel) + event(0, 0xC0, 25) + hits(60, 64, 67, channel=0)
    drums = sysex(0, 0x43, 0x10, 0x4C, 0, 0, 0x7E, 0) + event(0, 0xB9, 4, 90) + hits(36, 38, 42, 46, 49)
    drums += event(9, 0xA9, 49, 127) + event(0, 0xB9, 123, 0) + event(0, 0xB9, 121, 0)
    clock = tempo(0, 90) + meta(0, 0x58, b"\3\2\x18\x08") + tempo(480, 140)
    hands = hits(72, 76, channel=0), hits(48, 52, channel=0)
    return [
        midi_file(clock, drums, tune),
        midi_file(drums, kind=2, division=0xE728),
        midi_file(clock, *hands),
    ]


def _marked(*marks, **options):
    return "".join(note("D5", 0.5, mark, **options) for mark in marks)


def _piano():
    opening = (
        "<attributes><key><fifths>2</fifths></key><time><beats>3+1</beats><beat-type>4</beat-type></time>"
        "<staves>2</staves><transpose><chromatic>-2</chromatic></transpose></attributes>"
        "<sound><swing><first>2</first><second>1</second></swing></sound>"
    )
    ornaments = _marked(
        "<ornaments><trill-mark/><accidental-mark>flat</accidental-mark></ornaments>",
        "<technical><fingering>3</fingering></technical><fermata/>",
        "<ornaments><delayed-turn/></ornaments><slur type='start'/>",
        "<ornaments><tremolo type='start'>2</tremolo></ornaments><tied type='start'/>",
        "<ornaments><tremolo type='stop'>2</tremolo></ornaments><tied type='stop'/><slur type='stop'/>",
    )
    graces = note("E4", 0, first="<grace steal-time-following='20'/>") + note("C4", 1, "<arpeggiate/>")
    graces += note("G5", 1, "<arpeggiate/>", first="<chord/>") + note("F4", 0, first="<grace slash='yes'/>")
    metronome = (
        "<metronome><beat-unit>half</beat-unit><beat-unit-dot/><per-minute>40</per-minute></metronome>"
    )
    swell = direction("<wedge type='crescendo'/>") + direction("<pedal type='start'/>")
    return (
        opening
        + FORWARD
        + direction("<segno/>")
        + dynamic("sfp")
        + swell
        + ornaments
        + graces
        + note("r", 1),
        ending("1")
        + words("rit.")
        + line("C5 E5")
        + backup(2)
        + line("C3 G3", staff=2, voice=2)
        + back("times='2'"),
        ending("2") + direction(metronome) + words("con ped.") + note("C4") + words("To Coda") + STOP,
        "<attributes><measure-style><measure-repeat>1</measure-repeat></measure-style></attributes>"
        + direction("<words>D.S.</words>", "dalsegno='s' time-only='1'"),
        direction("<coda/>")
        + words("a tempo")
        + "<forward><duration>12</duration></forward>"
        + note("G4", 2),
    )


def sheet_music():
    roll = note("oC5", 2, "<ornaments><tremolo>3</tremolo></ornaments>", last="<lyric><text>R</text></lyric>")
    drums = (
        PERCUSSION
        + note("oC5", 0, first="<grace/>")
        + roll
        + note("xG5", 1, "<technical><open/></technical>")
    )
    frets = "<attributes><clef><sign>TAB</sign></clef></attributes>" + words("pizz.")
    frets += _marked(
        "<technical><string>1</string><fret>10</fret><bend><bend-alter>1</bend-alter></bend></technical>",
        "<slide type='start'/><technical><down-bow/></technical><articulations><staccato/></articulations>",
    )
    return [
        musicxml(*_piano(), tempo=120),
        musicxml(drums, drums + back(), name="Drums", timewise=True, tempo=120),
        musicxml(frets, others=[[line("D5 D5", 0.5)]], name="Guitar", tempo=120),
    ]


def captures():
    tip_m = mallet(2, rate_hz=40.0)[0]
    kinds = [{}, {"is_float": False, "processor": "mips"}, {"processor": "dec", "count": "trial"}]
    binary = [c3d(tip_m[:, None], ["tip"], rate_hz=40.0, **kind) for kind in kinds]
    return [*binary, sheet({"Rtip": tip_m, "Ltip": tip_m[::-1]}, 40.0), TRC, VICON]


def packets():
    rare = b"/a\0\0,Tcbt[h]\0\0\0\0" + bytes(7) + b"\4" + bytes(20)
    return [codec.bundle([*messages(text), codec.bundle([rare], 5.0)]) for text in _WORLDS]


def _recorded(text):
    with TemporaryDirectory() as folder:
        recorder = Recorder(Path(folder, "a.take"))
        session = Patch(text, witnesses=[recorder.witness]).run(0.03).send("/world/a/destroy", 0.02).session
        recorder.flush(session.stage)
        recorder.close()
        session.close()
        return recorder.path.read_bytes()


def live_takes():
    return [_recorded(text) for text in _WORLDS]


def live_takes_of_instruments():
    hand = "/world/a/hold; /world/device/position 0 0 0.02; /world/camera/position 0 -2 1; "
    uses = {"maracas": "/world/a/beads 5", "kit": "/world/a/note 38 90", "piano": "/world/a/note 60 90"}
    return [_recorded(f"/world/instrument/create a {name}; {hand}{use}") for name, use in uses.items()]
