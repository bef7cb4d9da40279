"""The command that the benchmarks run: the release build, unless STRICTEST names another."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
COMMAND = Path(os.environ.get("STRICTEST", ROOT / "target" / "release" / "strictest"))


def answer(*arguments: object, stdin: str | None = None) -> Any:
    """What the command prints with `--json`."""
    line = [*map(str, [COMMAND, *arguments]), "--json"]
    done = subprocess.run(line, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(line)}\n{done.stderr}")
    return json.loads(done.stdout)
