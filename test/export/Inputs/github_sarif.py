"""usage: github_sarif.py FILE RESULTS. Checks what GitHub's code scanning needs of a small log."""

import json
import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text()
run, = json.loads(text)["runs"]
assert len(text) < 50000, len(text)
assert run["columnKind"] == "unicodeCodePoints"
assert len(run["results"]) == int(sys.argv[2]), len(run["results"])
for result in run["results"]:
    place, = result["locations"]
    assert place["physicalLocation"]["artifactLocation"]["uri"]
    assert place["physicalLocation"]["region"]["startLine"] >= 1
    assert result["message"]["text"]
