"""The example's tip calculator with its bug fixed, unless KEEP_BUG is set."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples"))
import tip_calculator  # noqa: E402

if not os.environ.get("KEEP_BUG"):
    tip_calculator.share = lambda bill, tip, people: bill * (1 + tip / 100) / people
tip_calculator.main()
