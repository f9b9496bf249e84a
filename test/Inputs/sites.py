"""Prints a profile's counts by allocation and access site, in a form that suits diff.

usage: sites.py PROFILE

It fails if a site has no place, as happens when the sites do not add up to their context's totals.
"""

import json
import subprocess
import sys
from collections import Counter
from typing import Any

KEYS = ("accesses", "reads", "writes", "bytes_read", "bytes_written")


def place(stack: list[dict[str, Any]]) -> str:
    return "<".join(f"{frame.get('line', 0)}:{frame.get('column', 0)}" for frame in stack)


def sites(path: str) -> list[str]:
    export = ["gpu-memprof", "export", "--format", "json", "--no-sources", path]
    counts: Counter[str] = Counter()
    for context in json.loads(subprocess.check_output(export))["contexts"]:
        origin = f"{context['space']} {context['max_size']} {place(context['stack'][:2])}"
        for site in context.get("access_sites", []):
            if not site["stack"]:
                sys.exit(f"{path}: {origin} has accesses with no place")
            counts.update({f"{origin} {place(site['stack'])} {key}": site[key] for key in KEYS})
        heat = context.get("host", {}).get("heat", [])
        counts.update({f"{origin} heat {index}": count for index, count in enumerate(heat)})
    return sorted(f"{name} {count}" for name, count in counts.items() if count)


if __name__ == "__main__":
    print(*sites(sys.argv[1]), sep="\n")
