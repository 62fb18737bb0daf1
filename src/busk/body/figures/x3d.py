"""VRML97, and X3D in both encodings, as one tree of nodes. Scripts and prototypes' bodies are skipped."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

import numpy as np

from busk.body.figures.armature import MOST_MEGABYTES, MOST_NODES
from busk.core.errors import BuskError
from busk.core.nesting import DEEPEST
from busk.core.text import decode, printable
from busk.core.units import Array

_NUMBER = r"(?:0[xX][0-9a-fA-F]++|[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+)"
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(
    rf"(?:[\s,]++|#[^\r\n]*+)*+(?:(?P<numbers>(?:{_NUMBER}[\s,]*+)++)|(?P<string>{_STRING})"
    r'|(?P<word>[{}\[\]]|[^\s,{}\[\]"#]++|"))?',
    re.DOTALL,
)
_HEADINGS = {"PROFILE": 1, "COMPONENT": 1, "META": 2, "UNIT": 3, "ROUTE": 3}  # and how many tokens follow
_DECLARATIONS = {"field", "exposedField", "initializeOnly", "inputOutput"}
# Where an XML element goes when it does not say.
_CONTAINERS = {
    "Appearance": "appearance",
    "Coordinate": "coord",
    "CoordinateDouble": "coord",
    "TextureCoordinate": "texCoord",
    "Color": "color",
    "ColorRGBA": "color",
    "ImageTexture": "texture",
    "TextureTransform": "textureTransform",
    **dict.fromkeys(("Material", "PhysicalMaterial", "UnlitMaterial", "TwoSidedMaterial"), "material"),
}


@dataclass(eq=False)
class Element:
    kind: str  # without HAnim before it
    label: str = ""  # its DEF
    fields: dict[str, list[Any]] = field(default_factory=dict)  # of elements, and of text

    def nodes(self, *names: str) -> list["Element"]:
        return [each for name in names for each in self.fields.get(name, ()) if isinstance(each, Element)]

    def node(self, name: str) -> "Element":
        return next(iter(self.nodes(name)), Element(""))

    def texts(self, name: str) -> list[str]:
        return [each for each in self.fields.get(name, ()) if isinstance(each, str)]

    def numbers(self, name: str, *usual: float) -> Array:
        """If it has `usual` ones, there are just so many."""
        found = np.array(" ".join(self.texts(name)).replace(",", " ").split(), float)
        if not np.isfinite(found).all():
            raise ValueError(f"the {name} of a {self.kind} is not finite")
        return (
            found
            if not usual
            else found[: len(usual)]
            if len(found) >= len(usual)
            else np.array(usual, float)
        )

    def is_true(self, name: str) -> bool:
        return "false" not in "".join(self.texts(name)).lower()


def parse_x3d(data: bytes, name: str) -> Element:
    if data.startswith(b"\x1f\x8b"):
        data = _inflated(data, name)
    text = decode(data).lstrip()
    if text.startswith("<"):
        return _Xml(name).parse(text)
    if text.startswith("#VRML V1"):
        raise BuskError(f"{name}: this is VRML 1, which has no humanoids. Convert it to VRML97 or X3D.")
    if not text.startswith(("#VRML", "#X3D")):
        raise BuskError(
            f'{name}, line 1: it starts with "{printable(text, most=30)}", which is not a figure that busk '
            "reads. Give it H-Anim (.wrl, .x3d, .x3dv) or a rigged GLB or VRM."
        )
    return Element("Group", fields={"children": _Classic(text, name).values("", 0)})


def _inflated(data: bytes, name: str) -> bytes:
    inflater = zlib.decompressobj(31)
    try:
        whole = inflater.decompress(data, MOST_MEGABYTES * 10**6)
    except zlib.error:
        whole = b""
    if not inflater.eof:
        raise BuskError(f"{name}: it is damaged, or over {MOST_MEGABYTES} MB unzipped. Export it again.")
    return whole


def _unquoted(token: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1])


class _Classic:
    def __init__(self, text: str, name: str) -> None:
        self._text, self._name, self._at, self._n_nodes = text, name, 0, 0
        self._labels: dict[str, Element] = {}
        self._defaults: dict[str, dict[str, list[Any]]] = {}  # of each prototype's fields
        self._kind, self._token = "", ""
        self._next()

    def values(self, end: str, depth: int) -> list[Any]:
        found = []
        while self._token != end or self._kind == "string":
            if not self._skip_statement(depth):
                found += self._value(depth)
        self._next()
        return found

    def _next(self) -> str:
        """Move on, and return the token that was passed."""
        passed, match = self._token, _TOKEN.match(self._text, self._at)
        assert match
        self._kind, self._at = match.lastgroup or "", match.end()
        self._token = match[self._kind] if self._kind else ""
        return passed

    def _fault(self, what: str) -> BuskError:
        line = self._text.count("\n", 0, self._at) + 1
        return BuskError(f"{self._name}, line {line}: {what}. Export the figure again.")

    def _expect(self, token: str) -> None:
        if (found := self._next()) != token:
            raise self._fault(f'"{printable(found, most=30)}" stands where "{token}" should')

    def _value(self, depth: int) -> list[Any]:
        if depth > 2 * DEEPEST + 10:  # a list and a node for each level
            raise self._fault(f"it nests over {DEEPEST} deep")
        kind, token = self._kind, self._next()
        if kind == "numbers":
            while self._kind == "numbers":  # a comment lay between them
                token += " " + self._next()
            return [token]
        if kind == "string":
            return [_unquoted(token)]
        if not kind:
            raise self._fault("the file ends too soon")
        if token == "[":
            return self.values("]", depth + 1)
        if token.upper() in ("TRUE", "FALSE", "NULL"):
            return [token]
        if token == "USE":
            return [self._labels[label]] if (label := self._next()) in self._labels else []
        label, token = (self._next(), self._next()) if token == "DEF" else ("", token)
        return [self._node(token, label, depth + 1)]

    def _node(self, kind: str, label: str, depth: int) -> Element:
        self._n_nodes += 1
        if self._n_nodes > MOST_NODES:
            raise self._fault(f"it has over {MOST_NODES:,} nodes")
        node = Element(kind.removeprefix("HAnim"), label, dict(self._defaults.get(kind, {})))
        if kind in ("Script", "ComposedShader", "ShaderProgram"):
            self._skip("{", "}")
            return node
        self._expect("{")
        while self._token != "}":
            if not self._skip_statement(depth):
                name = self._next()
                node.fields[name] = self._value(depth)
        self._next()
        self._labels[label] = node  # only now, so that nothing can hold itself
        return node

    def _skip_statement(self, depth: int) -> bool:
        token = self._token if self._kind == "word" else ""
        if token in _HEADINGS or token in ("IMPORT", "EXPORT"):
            for _ in range(1 + _HEADINGS.get(token, 1)):
                self._next()
            if self._token == "AS" or (token == "COMPONENT" and self._kind == "numbers"):
                for _ in range(1 + (self._token == "AS")):
                    self._next()
        elif token == "EXTERNPROTO":
            self._next()
            self._next()
            self._skip("[", "]")
            self._value(depth)
        elif token == "PROTO":
            self._next()
            self._prototype(self._next(), depth)
        else:
            return False
        return True

    def _prototype(self, kind: str, depth: int) -> None:
        self._expect("[")
        defaults = self._defaults[kind] = {}
        while self._token != "]":
            if not self._kind:
                raise self._fault("the file ends too soon")
            access, _, name = self._next(), self._next(), self._next()
            if access in _DECLARATIONS:
                defaults[name] = self._value(depth + 1)
        self._next()
        self._skip("{", "}")

    def _skip(self, opening: str, closing: str) -> None:
        self._expect(opening)
        depth = 1
        while depth:
            if not self._kind:
                raise self._fault("the file ends too soon")
            depth += {opening: 1, closing: -1}.get(self._next(), 0)


class _Xml:
    def __init__(self, name: str) -> None:
        self._name, self._n_nodes, self._parser = name, 0, expat.ParserCreate()
        self._labels: dict[str, Element] = {}
        self._open: list[tuple[Element, str]] = [(Element("Group"), "")]  # and the field that it is filling

    def parse(self, text: str) -> Element:
        parser = self._parser
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = lambda *_: self._refuse("it declares entities")
        parser.AttlistDeclHandler = lambda *_: self._refuse("it declares attributes, as no figure does")
        try:
            parser.Parse(text, True)
        except expat.ExpatError as error:
            self._refuse(f"it is not whole XML ({expat.ErrorString(error.code)})")
        return self._open[0][0]

    def _refuse(self, what: str) -> None:
        raise BuskError(f"{self._name}, line {self._parser.CurrentLineNumber}: {what}. Export it again.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._n_nodes += 1
        if self._n_nodes > MOST_NODES or len(self._open) > 2 * DEEPEST + 10:
            self._refuse(f"it has over {MOST_NODES:,} nodes, or nests over {DEEPEST} deep")
        parent, filling = self._open[-1]
        if tag == "fieldValue":
            name = attributes.get("name", "")
            parent.fields[name] = list(_texts(name, attributes.get("value", "")))
            self._open.append((parent, name))
            return
        kind = (attributes.pop("name", "") if tag == "ProtoInstance" else tag).removeprefix("HAnim")
        fields = {name: list(_texts(name, value)) for name, value in attributes.items()}
        node = self._labels.get(attributes.get("USE", "")) or Element(kind, attributes.get("DEF", ""), fields)
        usual = "geometry" if parent.kind == "Shape" and kind != "Appearance" else "children"
        container = filling or attributes.get("containerField") or _CONTAINERS.get(kind, usual)
        if not tag.endswith("ProtoDeclare"):
            parent.fields.setdefault(container, []).append(node)
        self._open.append((Element("") if "USE" in attributes else node, ""))

    def _end(self, _: str) -> None:
        node, filling = self._open.pop()
        if node.label and not filling:
            self._labels[node.label] = node


def _texts(name: str, value: str) -> Iterator[str]:
    if name == "url" and '"' in value:
        yield from map(_unquoted, re.findall(_STRING, value))
    else:
        yield value
