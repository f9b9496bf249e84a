"""Checks the JSON trace on standard input against the Trace Event Format, and sums it up."""

import json
import sys
from collections import defaultdict
from typing import Sequence

import jsonschema


def phase(letter: str, required: Sequence[str] = (), **properties: object) -> object:
    return {"properties": dict(properties, ph={"const": letter}), "required": list(required)}


EVENT = {
    "required": ["ph", "name", "ts", "pid", "tid", "args"],
    "properties": {"name": {"type": "string"}, "ts": {"type": "number", "minimum": 0},
                   "pid": {"type": "integer"}, "tid": {"type": "integer"}},
    "oneOf": [
        phase("M", name={"enum": ["process_name", "thread_name"]}, args={"required": ["name"]}),
        phase("C", args={"minProperties": 1, "additionalProperties": {"type": "number"}}),
        phase("i", ["s"], s={"enum": ["g", "p", "t"]}),
        phase("X", ["dur"], dur={"type": "number", "minimum": 0}),
    ],
}

events = json.load(sys.stdin)["traceEvents"]
jsonschema.validate(events, {"type": "array", "items": EVENT})
tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
counters, contents = defaultdict(list), defaultdict(list)
for event in sorted(events, key=lambda event: float(event["ts"])):
    if event["ph"] == "C":
        counters[event["name"]].append(event["args"]["bytes"])
    elif event["ph"] in "iX":
        verb = "has" if event["ph"] == "i" else "runs"
        contents[f"{tracks[event['tid']]} {verb}"].append(event["name"])
for name, values in sorted(counters.items()):
    print(f"counter {name} reaches {max(values)} and ends at {values[-1]}")
for name, titles in sorted(contents.items()):
    print(f"track {name}", *titles)
