"""Rebuilds the figure and the viewer in a checkout, if their sources have changed."""

from build_support.build import build
from build_support.errors import BuildError

try:
    build()
except BuildError as error:
    raise SystemExit(str(error)) from None
