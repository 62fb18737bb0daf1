"""`busk.Model`: the builder, with what saves and runs it."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from numpy.typing import ArrayLike

from busk.compose import model as builder
from busk.compose.draft import Draft
from busk.compose.load import locate
from busk.compose.mdl import read_mdl
from busk.compose.model import network_of
from busk.compose.reading import Reader
from busk.compose.table import MdlFile
from busk.compose.writing import as_file
from busk.core.disk import at_home
from busk.core.errors import BuskError
from busk.core.units import Array
from busk.export.files import check_writable, write_whole
from busk.network.parsing import RESERVED

if TYPE_CHECKING:
    from busk.network.modes import Modes
    from busk.network.simulation import Simulation

Precision = Literal["double", "single"]


class Model(builder.Model):
    """Masses and links, in SI units.

    model = busk.Model()
    string = model.string("e", length_m=0.65, pitch_hz=330, density_kg_per_m=4e-4)
    model.tap("finger", string.at(0.2), impulse_n_s=1e-3)
    model.pickup("bridge", string.end, reads="force")
    sound = model.run(seconds=2)
    """

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a `.model` file."""
        path = Path(at_home(path))
        if path.suffix.lower() != ".model":
            raise BuskError(
                f"{path}: a model is saved as a .model file. Name it {path.stem or self.name}.model."
            )
        check_writable(path, ())
        write_whole({path: as_file(self._draft.script(), path).encode})

    def start(
        self, *, precision: Precision = "double", parameters: Mapping[str, float] | None = None
    ) -> "Simulation":
        """The model running, with `advance(inputs or a count of samples)` and `set(name, value)`."""
        from busk.network.simulation import Simulation

        simulation = Simulation(network_of(self, parameters), precision=precision)
        for remark in (*simulation.network.remarks, *simulation.remarks):
            warnings.warn(remark, stacklevel=2)
        return simulation

    def run(
        self,
        seconds: float | None = None,
        inputs: ArrayLike | Mapping[str, ArrayLike] | None = None,
        *,
        precision: Precision = "double",
        parameters: Mapping[str, float] | None = None,
    ) -> Array:
        """(n_samples, n_pickups). Inputs are columns, in order or by name, and rest once they have ended."""
        from busk.api.models.input_rows import input_rows

        simulation = self.start(precision=precision, parameters=parameters)
        return simulation.advance(input_rows(simulation.network, seconds, {} if inputs is None else inputs))

    def modes(self, *, parameters: Mapping[str, float] | None = None) -> "Modes":
        """Those of its linear part, with their `frequency_hz` and `t60_s`."""
        from busk.network.modes import find_modes

        return find_modes(network_of(self, parameters))


def load_model(path: str | os.PathLike[str], *, dialect: str | None = None) -> Model:
    """A `.model` file, an `.mdl` file, or a model of the library by its name."""
    if not isinstance(path, str | os.PathLike):
        raise BuskError(
            f"load_model cannot take {type(path).__name__} objects. Give a file's path or a model's name."
        )
    source = Reader().file(locate(Path(at_home(path))))
    if isinstance(source, MdlFile):
        return _around(source, dialect)
    model = Model(source.name)
    model._draft = Draft.of(source)
    return model


def _around(file: MdlFile, dialect: str | None) -> Model:
    """A model with the file for its one part, and with the file's parameters and channels for its own."""
    inner = read_mdl(file.text, str(file.path), dialect=dialect)
    model, given = Model(inner.name, rate_hz=inner.rate_hz), {"dialect": dialect}
    for word, controls in (("parameter", inner.parameters), ("input", inner.inputs)):
        names = [name for name in controls if name.isidentifier() and name not in (*RESERVED, "time", "dt")]
        given |= {name: model.add(word, name, controls[name]) for name in names}
    model._draft.add_part("mdl", file, given, model.name)
    for name in inner.outputs:
        model.pickup(name, f"mdl.{name}")
    return model
