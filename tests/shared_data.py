"""Public data for the tests that need it. It is not in the repository."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("CRACKLINE_DATA", Path(__file__).parents[2] / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="set CRACKLINE_DATA to the public data")
