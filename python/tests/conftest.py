import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
COUNCIL = ROOT / "examples" / "council.csv"


def command(*arguments):
    """The JSON that the command prints."""
    line = [sys.executable, "-m", "strictest", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)


@pytest.fixture
def votes():
    return pd.read_csv(COUNCIL)
