"""Reads SARIF about one source file, and prints that file with all the fixes applied."""

import json
import sys
from pathlib import Path
from urllib.parse import unquote, urljoin, urlparse

log = json.load(sys.stdin)
run, = log["runs"]
assert log["version"] == "2.1.0"
edits = []
for result in run["results"]:
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] > 0
    for fix in result.get("fixes", []):
        change, = fix["artifactChanges"]
        root = run["originalUriBaseIds"]["SRCROOT"]["uri"]
        uri = urljoin(root, change["artifactLocation"]["uri"])
        edits += change["replacements"]

assert run["columnKind"] == "unicodeCodePoints"
text = Path(unquote(urlparse(uri).path)).read_bytes().decode()
starts = [0, *(at + 1 for at, character in enumerate(text) if character == "\n")]


def offset(region: dict[str, int], end: str) -> int:
    return starts[region[end + "Line"] - 1] + region[end + "Column"] - 1


spans = [(offset(edit["deletedRegion"], "start"), offset(edit["deletedRegion"], "end"),
          edit["insertedContent"]["text"]) for edit in edits]
for start, end, new in sorted(spans, reverse=True):
    text = text[:start] + new + text[end:]
sys.stdout.buffer.write(text.encode())
