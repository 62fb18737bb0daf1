"""`busk doctor`: each check really uses the thing that it checks."""

import platform
import tempfile
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

import busk
from busk.core.cache import cache_folder

_REINSTALL = "Reinstall busk: python -m pip install --force-reinstall, with its folder or its git URL."


def _libraries() -> str:
    modules = {"numpy": "numpy", "numba": "numba", "mujoco-core": "mujoco", "msgspec": "msgspec"}
    for module in modules.values():
        import_module(module)
    return ", ".join(f"{name} {version(name)}" for name in modules)


def _sound_files() -> str:
    import numpy as np
    import soundfile

    from busk.export.audio import flac_bytes

    flac_bytes(np.zeros((48, 2)))
    return f"FLAC, by libsndfile {soundfile.__libsndfile_version__}"


def _figure_and_viewer() -> str:
    from busk.core.built import read_built

    size = sum(
        len(read_built(name))
        for name in ("figure.npz", "page.html", "page.css", "page.js", "live.js", "app.js")
    )
    return f"{size / 1e6:.1f} MB"


def _cache() -> str:
    folder = cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder):
        has_kernels = any(folder.glob("kernels/**/*.nbc"))
    return f"{folder} ({'has compiled kernels' if has_kernels else 'empty: the first play will compile'})"


def _planning() -> str:
    counts = busk.plan().report["notes"]
    return f"{counts['played']} of the example's {sum(counts.values())} notes"


def _instruments() -> str:
    from busk.instruments.plugin import added_kind, added_kinds

    for kind in added_kinds():
        added_kind(kind)
    return ", ".join(added_kinds()) or "none from other packages"


def _pictures() -> str:
    from busk.export.picture.gpu import Gpu, find_gpu

    gpu = find_gpu()
    return f"drawn by OpenGL, on {gpu.name}" if isinstance(gpu, Gpu) else f"drawn by the processor ({gpu})"


def _video() -> str:
    from busk.export.delivery import VIDEO_CURE

    if find_spec("av") is None:
        return f"not installed, so no .mp4. {VIDEO_CURE}"
    import av

    for codec in ("libx264", "aac"):
        av.Codec(codec, "w")
    return f"H.264 and AAC, by PyAV {av.__version__}"


def _cluster() -> str:
    if find_spec("distributed") is None:
        return 'not installed, so no batch --scheduler. Install it with pip install "busk[cluster]"'
    return f"Dask {version('distributed')}"


def _sound_cards() -> str:
    from busk.api.live.equipment import sound_cards

    return f"out: {sound_cards('playback')}; in: {sound_cards('capture')}"


def _midi() -> str:
    from busk.api.live.equipment import midi_ports

    return midi_ports()


def _devices() -> str:
    from busk.api.live.equipment import device_libraries

    return device_libraries()


def _priority() -> str:
    from busk.api.live.equipment import priority

    return priority()


_CHECKS: dict[str, tuple[Callable[[], str], str]] = {  # each with its cure
    "libraries": (_libraries, _REINSTALL),
    "sound files": (_sound_files, "Install libsndfile with your system's package manager."),
    "figure, viewer": (_figure_and_viewer, _REINSTALL),
    "cache": (_cache, "Set BUSK_CACHE_DIR to a folder that you may write to, or every run will compile."),
    "planning": (_planning, _REINSTALL),
    "instruments": (_instruments, "Mend the package that adds it, or uninstall that."),
    "pictures": (_pictures, "Unset BUSK_RENDERER, and the processor will draw them."),
    "video": (_video, "Its wheel has the encoders: pip install --force-reinstall --only-binary av av"),
    "cluster": (_cluster, "Reinstall busk[cluster]."),
    "sound cards": (_sound_cards, "Unset BUSK_AUDIO_SYSTEMS, or else reinstall miniaudio."),
    "MIDI": (_midi, "Reinstall busk[midi]."),
    "haptic devices": (_devices, _REINSTALL),
    "real time": (_priority, _REINSTALL),
}


def examine() -> bool:
    """Print a line for each check, and say whether all passed."""
    system = f"{platform.system()} {platform.machine()}"
    print(f"busk {busk.__version__}, Python {platform.python_version()}, {system}")
    is_healthy = True
    for name, (check, cure) in _CHECKS.items():
        try:
            print(f"ok      {name:<15} {check()}")
        except Exception as error:  # an installation can break in any way, and the other checks still matter
            print(f"FAILED  {name:<15} {error}\n{'':<23} {cure}")
            is_healthy = False
    return is_healthy
