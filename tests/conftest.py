import os
from pathlib import Path

import pytest
from hypothesis import settings

# Seeded and quick: a failure in CI is one that anyone can repeat.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")
os.environ["BUSK_AUDIO_SYSTEMS"] = "none"  # no test asks for, or plays on, this machine's own sound cards


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of real files beside the repository. Their licences keep them out of it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip(f"there is no {folder / 'data'}")
    return folder
