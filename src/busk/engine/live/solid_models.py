"""From the text of a solid's model to its machine code."""

import math
import tempfile
from pathlib import Path

from busk.compose import library
from busk.compose.load import load_network
from busk.compose.reading import Reader
from busk.core.errors import BuskError
from busk.core.text import printable
from busk.core.units import SAMPLE_RATE_HZ
from busk.rigid.solids import ModelFile
from busk.rigid.sound.guest import Guest


def compile_model(model: ModelFile) -> Guest:
    """It may use the bundled models but no other file, since a take holds only its own text."""
    name = printable(model.name, most=80)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ("solid.mdl" if model.name.lower().endswith(".mdl") else "solid.model")
        path.write_text(model.text, encoding="utf-8", errors="replace", newline="")

        def check(used: Path) -> None:
            if used != path and used.parent != library.BUNDLED:
                raise BuskError(
                    f'{name}: a solid\'s model is one file, and it uses "{used.name}". Put that in it.'
                )

        try:
            Reader(check).file(path)
            network = load_network(path, dialect=model.dialect or None)
            if network.rate_hz % SAMPLE_RATE_HZ:
                network = load_network(
                    path,
                    dialect=model.dialect or None,
                    rate_hz=math.ceil(network.rate_hz / SAMPLE_RATE_HZ) * SAMPLE_RATE_HZ,
                )
            network.name = name
            return Guest(network)
        except BuskError as error:
            raise BuskError(str(error).replace(str(path), name).replace(folder, "of the model")) from None
