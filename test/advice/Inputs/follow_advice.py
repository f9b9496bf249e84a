"""Edits random scripts as the advice on them says, and checks that their output stays the same.

usage: follow_advice.py PROGRAM PROFILE FIRST_SEED COUNT
"""

import itertools
import json
import re
import subprocess
import sys
from collections import Counter
from typing import Any

from random_scripts import (LAUNCHES, NO_BLOCK, READS_BLOCK, READS_OTHER, WRITES_BLOCK, Step,
                            has_race, random_script)

Json = dict[str, Any]


def number_in(text: str, pattern: str) -> int:
    match = re.search(pattern, text)
    assert match, text
    return int(match[1])


def is_overwritten_unread(steps: list[Step], index: int) -> bool:
    first = steps[index]
    unread = set(range(first.offset, first.offset + first.length))
    for step in steps[index + 1:]:
        if step.name in READS_OTHER and step.other == first.block and min(unread) < step.length:
            return False
        if step.block == first.block:
            stretch = range(step.offset, step.offset + step.length)
            if step.name in READS_BLOCK and not unread.isdisjoint(stretch):
                return False
            if step.name in WRITES_BLOCK:
                unread.difference_update(stretch)
            if not unread:
                return True
    return False


class Edit:
    """Each step has a place that holds what stands there now, so all advice can be followed."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.places = [[step] for step in steps]
        self.launches = [i for i, step in enumerate(steps) if step.name in LAUNCHES]
        self.renamed: dict[int, int] = {}

    def indexes(self, block: int, *names: str) -> list[int]:
        return [i for i, step in enumerate(self.steps)
                if step.block == block and step.name.endswith(names)]

    def take(self, index: int) -> Step:
        step, place = self.steps[index], self.places[index]
        if step in place:
            # The step goes, but the host still waits, or frees, where it did.
            rest = {"upload": [Step("wait", step.stream)],
                    "host_realloc": [Step("host_free", block=step.other)]}.get(step.name, [])
            place[place.index(step):place.index(step) + 1] = rest
        return step

    def unused(self, block: int, finding: Json) -> None:
        for index in self.indexes(block, "alloc", "free"):
            self.take(index)
        self.renamed[block] = NO_BLOCK

    def never_read(self, block: int, finding: Json) -> None:
        self.unused(block, finding)
        for index in self.indexes(block, *WRITES_BLOCK):
            self.take(index)

    def dead_copy(self, block: int, finding: Json) -> None:
        """The advice gives their bytes, and for copies their number. Some dead ones have those."""
        times = re.search(r"(\d+) times", finding["evidence"])
        by_kernel = "stack" in finding
        dead = [index for index in self.indexes(block, *WRITES_BLOCK)
                if (index in self.launches) == by_kernel
                and is_overwritten_unread(self.steps, index)]
        counts = range(1, len(dead) + 1) if by_kernel else [int(times[1]) if times else 1]
        matches = [chosen for count in counts for chosen in itertools.combinations(dead, count)
                   if 4 * sum(self.steps[index].length for index in chosen) == finding["bytes"]]
        assert matches, finding
        for index in matches[0]:
            self.take(index)

    def early_alloc(self, block: int, finding: Json) -> None:
        launch = self.launches[number_in(finding["advice"], r"after dispatch (\d+)")]
        self.places[launch].append(self.take(self.indexes(block, "alloc")[0]))

    def late_free(self, block: int, finding: Json) -> None:
        launch = self.launches[number_in(finding["advice"], r"before dispatch (\d+)")]
        self.places[launch].insert(0, self.take(self.indexes(block, "free")[0]))

    def reusable(self, block: int, finding: Json) -> None:
        donor = number_in(finding["evidence"], r'"(\d+)"')
        self.take(self.indexes(block, "alloc")[0])
        self.take(min(self.indexes(block, "free") + self.indexes(donor, "free")))
        self.renamed[block] = donor

    def result(self) -> list[Step]:
        return [step._replace(block=self.renamed.get(step.block, step.block),
                              other=self.renamed.get(step.other, step.other))
                for place in self.places for step in place]


KINDS = {"unused": Edit.unused, "never-read": Edit.never_read, "dead-copy": Edit.dead_copy,
         "early-alloc": Edit.early_alloc, "late-free": Edit.late_free, "reusable": Edit.reusable}


def output_of(program: str, steps: list[Step]) -> str:
    text = "".join(" ".join(map(str, step)) + "\n" for step in steps)
    return subprocess.check_output([program], input=text, text=True)


def uses_freed_block(steps: list[Step]) -> bool:
    live = {NO_BLOCK}
    for step in steps:
        if step.name.endswith("alloc"):
            live.add(step.block)
        if not live.issuperset(step.touched()):
            return True
        if step.name.endswith("free"):
            live -= {step.block} - {NO_BLOCK}
    return False


def follow_advice(program: str, profile_path: str, seed: int) -> list[str]:
    steps = random_script(seed)
    before = output_of(program, steps)
    export = ["gpu-memprof", "export", "--format", "json", "--no-symbolize", profile_path]
    profile = json.loads(subprocess.check_output(export))
    labels = {context["id"]: context.get("label") for context in profile["contexts"]}
    findings = [finding for finding in profile["findings"] if finding["kind"] in KINDS]
    edit = Edit(steps)
    for finding in findings:
        KINDS[finding["kind"]](edit, int(labels[finding["context"]]), finding)
    edited = edit.result()
    assert not has_race(edited) and not uses_freed_block(edited), (seed, findings)
    assert output_of(program, edited) == before, (seed, findings)
    return [finding["kind"] for finding in findings]


def main() -> None:
    program, profile_path, first, count = sys.argv[1:]
    followed: Counter[str] = Counter()
    for seed in range(int(first), int(first) + int(count)):
        followed.update(follow_advice(program, profile_path, seed))
    print(dict(followed))
    assert followed.keys() == KINDS.keys(), "some kind of advice never came up"


if __name__ == "__main__":
    main()
