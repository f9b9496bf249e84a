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
        edits += [(part["deletedRegion"]["byteOffset"], part["deletedRegion"]["byteLength"],
                   part["insertedContent"]["text"]) for part in change["replacements"]]

text = Path(unquote(urlparse(uri).path)).read_bytes()
for offset, length, new in sorted(edits, reverse=True):
    text = text[:offset] + new.encode() + text[offset + length:]
sys.stdout.buffer.write(text)
