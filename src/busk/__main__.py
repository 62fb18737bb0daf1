"""`python -m busk`."""

from busk.cli import main

main()
