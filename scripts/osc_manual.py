"""Write the list of addresses, which ends the reference, from the tables that route them.

python scripts/osc_manual.py
"""

from pathlib import Path

from busk.live.dimple.addresses import markdown

PAGE = Path(__file__).resolve().parents[1] / "docs/reference.md"

if __name__ == "__main__":
    tables = markdown()
    opening = PAGE.read_text(encoding="utf-8").partition(tables.partition("\n")[0])[0]
    PAGE.write_text(opening + tables, encoding="utf-8")
