"""A MusicXML file as text, out of its archive if it is in one; and that text as one bar after another."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from busk.core.errors import BuskError
from busk.core.nesting import DEEPEST
from busk.core.text import MEGABYTE, printable, wide_encoding
from busk.score.score import MOST_MEGABYTES

_MOST_HELD = 1_000_000  # elements of one bar, which are all in memory at once
_HEAD_BYTES = 2**16
_ZIP, _CONTAINER = b"PK\x03\x04", "META-INF/container.xml"
_ROOT = re.compile(r"<(?:!DOCTYPE\s+)?(?:score-partwise|score-timewise|opus)\b")
_DECLARED = re.compile(rb"""\s*<\?xml[^>]{1,100}?encoding\s*=\s*["']([\w.-]{1,30})""")
_CHARACTER_SETS = re.compile(r"iso8859|cp\d|mac-|koi8|shift_jis|euc_|gb|big5")  # as Python names them
_CONTROLS = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # XML forbids them; editors leave them in lyrics
_CURE = "Export it again from the program that made it."


class Document(NamedTuple):
    name: str
    lead: bytes  # a byte order mark, or blank lines, before the XML
    xml: bytes  # as UTF-8, whatever it declares
    encoding: str

    def saved(self, xml: bytes) -> bytes:
        """Other XML as this was saved. Of its own XML, it gives back every byte of the file."""
        return (self.lead + xml).decode().encode(self.encoding)


def is_musicxml(data: bytes) -> bool:
    if data.startswith(_ZIP):
        return _CONTAINER.encode() in data or b".musicxml" in data or b"[Content_Types]" not in data
    head = data[:_HEAD_BYTES].decode(wide_encoding(data) or "utf-8", errors="replace")
    return head.lstrip("\ufeff \t\r\n").startswith("<") and _ROOT.search(head) is not None


def open_document(data: bytes, name: str) -> Document:
    return _decoded(_unzip(data, name) if data.startswith(_ZIP) else data, name)


def _decoded(data: bytes, name: str) -> Document:
    encoding = wide_encoding(data) or _declared_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if encoding.startswith(("utf-16", "utf-32")):
            raise BuskError(f"{name}: its {encoding.upper()} text is damaged or cut off. {_CURE}") from None
        text, encoding = data.decode("latin-1"), "latin-1"  # which loses no byte
    start = max(text.find("<"), 0)
    return Document(name, text[:start].encode(), text[start:].encode(), encoding)


def _declared_encoding(data: bytes) -> str:
    try:
        declared = codecs.lookup(match[1].decode()).name if (match := _DECLARED.match(data[:400])) else ""
    except LookupError:
        return "utf-8"
    return declared if _CHARACTER_SETS.match(declared) else "utf-8"


def _unzip(data: bytes, name: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _member(archive, _root_file(archive, name), name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise BuskError(
            f"{name}: this zip archive is damaged or locked ({printable(str(error), most=60)}). If it is "
            "compressed MusicXML, export it again."
        ) from None


def _root_file(archive: zipfile.ZipFile, name: str) -> str:
    members = archive.namelist()
    if _CONTAINER in members:
        named: list[str] = []
        container = _decoded(_member(archive, _CONTAINER, name), f"{name}, {_CONTAINER}")
        scan(
            container, expat.ParserCreate("utf-8"), lambda _, given: named.append(given.get("full-path", ""))
        )
        if (first := next(filter(None, named), "")) in members:
            return first
    for member in members:
        if member.lower().endswith((".xml", ".musicxml")) and not member.startswith(("META-INF", "__MACOSX")):
            return member
    raise BuskError(f"{name}: this is a zip archive with no MusicXML in it. Export the score as MusicXML.")


def _member(archive: zipfile.ZipFile, member: str, name: str) -> bytes:
    """Reading stops at the size that the archive declares, so a false one gains nothing."""
    entry = archive.getinfo(member)
    if entry.file_size > MOST_MEGABYTES * MEGABYTE:
        raise BuskError(
            f"{name}: unzipped, it is {entry.file_size / MEGABYTE:,.0f} MB, which is over the limit of "
            f"{MOST_MEGABYTES} MB. Split the piece."
        )
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BuskError(f"{name}: it is not compressed by deflating, as an .mxl file must be. {_CURE}")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def scan(
    document: Document,
    parser: "expat.XMLParserType",
    start: Callable[[str, dict[str, str]], object],
    end: Callable[[str], object] = lambda _: None,
) -> None:
    """Call `start` and `end` for each element. Nothing is fetched, and nothing is expanded."""
    depth = 0

    def refuse(fault: str) -> NoReturn:
        raise BuskError(f"{document.name}, line {parser.CurrentLineNumber}: {fault}. {_CURE}")

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > DEEPEST:
            refuse(f"its elements are nested over the limit of {DEEPEST} deep")
        start(tag, attributes)

    def leave(tag: str) -> None:
        nonlocal depth
        depth -= 1
        end(tag)

    def declare(what: str) -> Callable[..., NoReturn]:
        return lambda name, *_: refuse(f'it declares {what} "{printable(name, most=30)}", as no score does')

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EntityDeclHandler = declare("the entity")
    parser.AttlistDeclHandler = declare("attributes for")  # a long default would be copied to every note
    try:
        parser.Parse(_CONTROLS.sub(b" ", document.xml), True)
    except expat.ExpatError as error:
        raise BuskError(
            f"{document.name}, line {error.lineno}: the XML is broken or cut off "
            f"({expat.ErrorString(error.code)}). {_CURE}"
        ) from None


class Walker:
    """Hands over the header's elements and each part's bars, in the file's order, and then forgets them."""

    def __init__(
        self,
        document: Document,
        take_header: Callable[[Element], object],
        take_bar: Callable[[str, Element], object],  # with the part's id, a `measure` in partwise form
    ) -> None:
        self._document, self._take_header, self._take_bar = document, take_header, take_bar
        self._parser = expat.ParserCreate("utf-8")
        self._parser.buffer_text = True
        self._outer: list[dict[str, str]] = []  # the attributes of the root, and of a part or a bar in it
        self._builder = TreeBuilder()
        self._depth = self._held = 0  # within the element that is being built

    def walk(self) -> None:
        scan(self._document, self._parser, self._start, self._end)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._depth:
            if not self._outer and tag not in ("score-partwise", "score-timewise"):
                raise BuskError(
                    f"{self._document.name}: it holds <{printable(tag, most=30)}>, which is not a MusicXML "
                    "score. Export one piece as MusicXML."
                )
            if not self._outer or (len(self._outer) == 1 and tag in ("part", "measure")):
                self._outer.append(attributes)
                return
            self._builder, self._held = TreeBuilder(), 0
            self._parser.CharacterDataHandler = self._builder.data
        self._depth += 1
        self._held += 1
        if self._held > _MOST_HELD:
            raise BuskError(
                f"{self._document.name}, line {self._parser.CurrentLineNumber}: over {_MOST_HELD:,} elements "
                "with no barline among them. Divide the music into bars."
            )
        self._builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        if not self._depth:
            self._outer.pop()
            return
        element = self._builder.end(tag)
        self._depth -= 1
        if self._depth:
            return
        self._parser.CharacterDataHandler = None
        if len(self._outer) == 1:
            self._take_header(element)
        elif tag == "measure":
            self._take_bar(self._outer[1].get("id", ""), element)
        elif tag == "part":  # of a timewise file
            part, element.tag, element.attrib = element.get("id", ""), "measure", self._outer[1]
            self._take_bar(part, element)
