"""Checks properties of reading, summing and writing on seeded random profiles.

usage: properties.py PROPERTY FOLDER
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

from profile_writer import CONTEXT, STATUS, TOTALS, RandomProfile, record


def tool(*words: str) -> str:
    return subprocess.run(["gpu-memprof", words[0], "--no-symbolize", *words[1:]],
                          check=True, capture_output=True, text=True).stdout


def read(*paths: str) -> Any:
    return json.loads(tool("export", "--format", "json", *paths))


def merge(name: str, *paths: str) -> str:
    tool("merge", "-o", name, *paths)
    return name


def write(name: str, seed: int) -> RandomProfile:
    profile = RandomProfile(seed)
    Path(name).write_bytes(b"".join(profile.records))
    return profile


def allocated(export: Any) -> dict[str, int]:
    sums = dict.fromkeys(RandomProfile(0).allocated, 0)
    for context in export["contexts"]:
        sums[context["space"]] += context["bytes_allocated"]
    return sums


def write_then_read() -> None:
    for seed in range(15):
        truth = write("a", seed)
        export = read("a")
        assert export["complete"] and allocated(export) == truth.allocated, seed
        assert read(merge("copy", "a")) == export, seed


def associative() -> None:
    for seed in range(0, 30, 3):
        truths = [write(name, seed + i).allocated for i, name in enumerate("abc")]
        direct = read("a", "b", "c")
        assert allocated(direct) == {key: sum(t[key] for t in truths) for key in truths[0]}, seed
        assert read(merge("ab", "a", "b"), "c") == direct, seed
        assert read("a", merge("bc", "b", "c")) == direct, seed


def any_prefix() -> None:
    truth = RandomProfile(5)
    whole, start = b"".join(truth.records), len(b"".join(truth.records[:2]))
    for end in [*range(start, len(whole), len(whole) // 40), len(whole) - 1]:
        Path("cut").write_bytes(whole[:end])
        export = read("cut")
        assert not export["complete"] and "leaks" not in export, end
        assert allocated(export) == truth.allocated_before(end), end


def any_flipped_bit() -> None:
    truth, chooser = RandomProfile(5), random.Random(1)
    for _ in range(30):
        damaged = bytearray(b"".join(truth.records))
        at = chooser.randrange(len(b"".join(truth.records[:2])), len(damaged))
        damaged[at] ^= 1 << chooser.randrange(8)
        Path("damaged").write_bytes(damaged)
        export = read("damaged")
        assert not export["complete"], at
        assert allocated(export) == truth.allocated_before(at), at


def unknown_records() -> None:
    truth = write("a", 5)
    records = truth.records
    longer_status = record(64, [0, 10**9, 15, 1, 0, 7, 7], [[7]], ["more"])
    Path("b").write_bytes(b"".join([*records[:-1], record(15, [1, 2]), longer_status]))
    assert read("b") == read("a") and allocated(read("b")) == truth.allocated


def largest_count() -> None:
    most = 2**64 - 1
    one_byte_block = [1, 0, 1, 1, 1, *[0] * 7, most, *[0] * 7, 1, 1, 1, 1, most, most, most]
    records = [*RandomProfile(1).records[:3], record(CONTEXT, [1, 0, 0, 1], [[1, 1]], ["malloc"]),
               record(TOTALS, one_byte_block), record(STATUS, [0, 10**9, 15, 1, 0])]
    Path("a").write_bytes(b"".join(records))
    assert f"{most:,} 1 B {most:,} host" in " ".join(tool("report", "a").split())


os.makedirs(sys.argv[2], exist_ok=True)
os.chdir(sys.argv[2])
globals()[sys.argv[1]]()
