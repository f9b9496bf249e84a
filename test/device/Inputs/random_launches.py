"""Writes a program of random kernels, each with several random launches.

usage: random_launches.py FIRST_SEED COUNT SOURCE

Every index is below ELEMENTS by its form, whatever the launch. Branches read only memory that no
kernel writes, so the counts do not depend on the order of work-items.
"""

import random
import sys
from pathlib import Path

ELEMENTS = 4096  # random-launches.h has the same figure.
LAUNCHES = 3
TYPES = ["char", "short", "int", "int", "float", "long", "pair"]


class Kernel:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.loops = 0
        self.may_use_data = self.random.random() < 0.25

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def small(self) -> int:
        return self.random.randrange(1, 40)

    def number(self, names: list[str]) -> str:
        """Small enough never to overflow."""
        a, b = self.random.choice(names), self.random.choice(names)
        k = self.small()
        return self.pick(a, a, a, f"({a} + {k})", f"({a} - {k})", f"({a} * {k % 5 + 1} + {b})",
                         f"(n - {a})", f"({a} + y * w)", f"({a} / {k})", f"({a} % {k})",
                         f"({a} >> 1)", f"({a} & {k})", f"smaller({a}, w)", f"({a} - {b})")

    def condition(self, names: list[str]) -> str:
        a, k = self.number(names), self.small()
        choices = [f"{a} < n", f"{a} < n", f"{a} >= {k}", f"{a} == {k}", f"{a} != w", "y < w",
                   f"{a} <= {self.number(names)}", f"(unsigned){a} - {k} < (unsigned)w",
                   f"{a} + wrap < (unsigned)n", f"(short)({a} + 32700) > 0", f"w > {k}",
                   "x > 0 && x < n - 1 && y > 0 && y < w - 1", f"{a} < {k} || {a} > n"]
        if self.may_use_data:
            choices += 3 * [f"data[x % {ELEMENTS}] < {k}"]
        return self.random.choice(choices)

    def access(self, index: str) -> str:
        pointers = ["p", "q", "(s.shifted + s.shift)"] + ["table[y % 2]"] * self.may_use_data
        pointer, kind = self.random.choice(pointers), self.random.choice(TYPES)
        place = f"(({kind} *){pointer})[{index}]"
        if kind == "pair":
            return f"{place} = {{sum, x}};"
        if kind == "int" and self.random.random() < 0.3:
            return f"atomicAdd(&{place}, 1);"
        return self.pick(f"{place} = sum;", f"sum ^= (int){place};", f"{place} += 1;")

    def safe_access(self, names: list[str]) -> str:
        a = self.number(names)
        return self.pick(f"if ({a} >= 0 && {a} < n) {self.access(a)}",
                         f"if ((unsigned){a} < (unsigned)n) {self.access(a)}",
                         f"if ({a} + wrap < (unsigned)n) {self.access(f'{a} + wrap')}",
                         self.access(f"{a} & {ELEMENTS - 1}"),
                         self.access(f"(unsigned char){a}"),
                         self.access(f"smaller({a} < 0 ? 0 : {a}, n)"),
                         self.access("tx"))

    def loop(self, names: list[str], depth: int) -> str:
        self.loops += 1
        i, k = f"i{self.loops}", self.small()
        body = self.block([*names, i, i], depth + 1)
        return self.pick(
            f"for (int {i} = x; {i} < n; {i} += stride) {{ {self.access(i)} {body} }}",
            f"for (unsigned long {i}l = x; {i}l < n; {i}l += stride) {self.access(i + 'l')}",
            f"for (int {i} = tx; {i} < w; {i} += {k}) {{ {self.access(i)} {body} }}",
            f"for (int {i} = 0; {i} < w; ++{i}) {body}",
            f"for (int {i} = w; {i} > tx; {i} -= {k}) {body}",
            f"for (int {i} = 0; {i} < tx % 8; ++{i}) {body}",
            f"for (int {i} = 0; {i} < w; {i} += 4) "
            f"{{ if ({self.condition([*names, i])}) break; {body} }}",
            f"for (long *{i} = p; {i} != p + w; ++{i}) sum ^= *{i};")

    def statement(self, names: list[str], depth: int) -> str:
        kind = self.random.random()
        if depth < 2 and kind < 0.25:
            return self.loop(names, depth)
        if depth < 3 and kind < 0.5:
            otherwise = self.pick("", f" else {self.block(names, depth + 1)}")
            return f"if ({self.condition(names)}) {self.block(names, depth + 1)}{otherwise}"
        if kind < 0.55:
            return f"if ({self.condition(names)}) return;"
        return self.safe_access(names)

    def block(self, names: list[str], depth: int) -> str:
        count = self.random.randrange(1, 3)
        return "{ " + "\n".join(self.statement(names, depth) for _ in range(count)) + " }"

    def launch(self, name: str) -> str:
        choice = self.random.choice
        group = choice([(1, 1), (7, 1), (64, 1), (100, 1), (256, 1), (8, 8), (16, 5)])
        grid = choice([1, 2, 5]), choice([1, 1, 3])
        n = choice([0, 1, grid[0] * group[0], self.random.randrange(600)])
        wrap = choice([0, 0, 2**32 - self.small(), 2**31 - self.small()])
        places = ", ".join(choice(["FIRST", "SECOND", "THIRD", "INSIDE_FIRST"]) for _ in range(3))
        shift = choice([0, 0, 1, -1, 3 * ELEMENTS, -3 * ELEMENTS])
        has_pool = choice(["false", "false", "false", "true"])
        return (f"launch({name}, {{{grid[0]}, {grid[1]}}}, {{{group[0]}, {group[1]}}}, "
                f"{{{places}}}, {shift}, {n}, {self.random.randrange(24)}, {wrap}u, {has_pool});")


def main() -> None:
    first_seed, count = int(sys.argv[1]), int(sys.argv[2])
    kernels, launches = [], []
    for seed in range(first_seed, first_seed + count):
        kernel = Kernel(seed)
        body = kernel.block(["x", "x", "x", "tx", "y"], 0)
        kernels.append(f"KERNEL(kernel_{seed}) {{\nSTART();\n{body}\nFINISH();\n}}")
        launches += [kernel.launch(f"kernel_{seed}") for _ in range(LAUNCHES)]
    lines = ['#include "random-launches.h"', *kernels]
    lines += ["int main() {", "set_up();", *launches, "}\n"]
    Path(sys.argv[3]).write_text("\n".join(lines))


main()
