"""MusicXML engraved by Verovio, with its pages one under another in one SVG."""

import re
import subprocess
import sys
from importlib.util import find_spec
from xml.etree.ElementTree import Element, SubElement, tostring

from busk.core.errors import BuskError
from busk.score.musicxml.document import Document, Walker

_OPTIONS = {"adjustPageHeight": True, "footer": "none", "breaks": "auto", "xmlIdSeed": 1, "scale": 50}
_SIZE = re.compile(r'<svg width="(\d+)px" height="(\d+)px"')
_PROLOG = re.compile(r"<\?xml[^>]*>")


def check_engraver(place: object) -> None:
    if find_spec("verovio") is None:
        raise BuskError(
            f'{place}: engraving needs Verovio. Install it with pip install "busk[engrave]", or write a '
            ".musicxml file and open that in a notation program."
        )


def engrave(document: Document) -> bytes:
    """In a process of its own, since Verovio may crash on an odd score."""
    check_engraver(document.name)
    command = [sys.executable, "-P", "-m", __name__]
    done = subprocess.run(command, input=_partwise(document), capture_output=True, check=False)
    if done.returncode or not done.stdout:
        raise BuskError(
            f"{document.name}: Verovio could not engrave it. Write a .musicxml file instead, and open that "
            "in a notation program."
        )
    return done.stdout


def _partwise(document: Document) -> bytes:
    """Verovio reads nothing else."""
    root, parts = Element("score-partwise"), dict[str, Element]()

    def take_bar(key: str, measure: Element) -> None:
        if key not in parts:
            parts[key] = SubElement(root, "part", id=key)
        parts[key].append(measure)

    Walker(document, root.append, take_bar).walk()
    return tostring(root, encoding="unicode").encode()


def _render(musicxml: str) -> str:
    import verovio

    toolkit = verovio.toolkit()
    toolkit.setOptions(_OPTIONS)
    toolkit.setInputFrom("musicxml")
    if not toolkit.loadData(musicxml):
        return ""
    pages, width, top = [], 0, 0
    for number in range(1, toolkit.getPageCount() + 1):
        page = _PROLOG.sub("", toolkit.renderToSVG(number))
        size = _SIZE.search(page)
        assert size
        pages.append(f'<g transform="translate(0 {top})">{page}</g>')
        width, top = max(width, int(size[1])), top + int(size[2])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" viewBox="0 0 {width} {top}">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(pages)}</svg>\n'
    )


if __name__ == "__main__":
    sys.stdout.buffer.write(_render(sys.stdin.buffer.read().decode()).encode())
