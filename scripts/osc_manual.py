"""Write the list of addresses, which ends docs/osc.md, from the tables that route them.

python scripts/osc_manual.py
"""

from pathlib import Path

from busk.live.dimple.addresses import markdown

PAGE = Path(__file__).resolve().parents[1] / "docs/osc.md"

if __name__ == "__main__":
    tables = markdown()
    opening = PAGE.read_text(encoding="utf-8").partition(tables.partition("\n")[0])[0]
    PAGE.write_text(opening + tables, encoding="utf-8")
