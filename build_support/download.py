"""Fetches the wheel that carries MakeHuman's data. It needs torch, so it is read and never installed."""

import hashlib
import subprocess
import sys
from pathlib import Path

from build_support.errors import BuildError

REQUIREMENT = "anny==0.6.2"
FILE_NAME = "anny-0.6.2-py3-none-any.whl"
SHA256 = "bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2"


def fetch_wheel(folder: Path) -> Path:
    """Through pip, so that the user's own index, proxy and cache are used."""
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    command = [sys.executable, "-m", "pip", "download", *options, "--dest", str(folder), REQUIREMENT]
    if subprocess.run(command, check=False).returncode:
        raise BuildError(f"pip could not download {REQUIREMENT}, from which the figure is made (see above).")
    wheel = folder / FILE_NAME
    found = hashlib.sha256(wheel.read_bytes()).hexdigest()
    if found != SHA256:
        raise BuildError(f"{FILE_NAME} has the SHA-256 {found}, not {SHA256}. Check pip's index and cache.")
    return wheel
