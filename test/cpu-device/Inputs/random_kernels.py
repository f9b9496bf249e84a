"""Writes random wave-synchronous kernels, and what lockstep.py says that they must print.

usage: random_kernels.py WAVE_SIZE FIRST_SEED COUNT SOURCE EXPECTED

A card chooses which side of a branch runs first, so at most one side uses memory that lanes share.
"""

import operator
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import lockstep as ls
from lockstep import Expression

SAME = 11  # The kernels' argument `same`.
OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor, "|": operator.or_,
    "&": operator.and_, "%": operator.mod, "/": operator.floordiv, ">>": operator.rshift,
    "<": operator.lt, "==": operator.eq,
}
LANE = Expression("lane", lambda lane: lane.number)


def constant(value: int) -> Expression:
    return Expression(f"{value}u", lambda _: value)


def apply(left: Expression, name: str, right: Expression | int) -> Expression:
    second = constant(right) if isinstance(right, int) else right
    return Expression(f"unsigned({left.code} {name} {second.code})",
                      lambda lane: OPERATORS[name](left.value(lane), second.value(lane)) & ls.WORD)


@dataclass
class Scope:
    depth: int = 0
    may_share: bool = True
    jumps: tuple[str, ...] = ()


class Generator:
    def __init__(self, seed: int, wave_size: int) -> None:
        self.random = random.Random(seed)
        self.seed, self.wave_size = seed, wave_size
        self.functions: list[ls.Function] = []

    def register(self) -> int:
        return self.random.randrange(ls.REGISTERS)

    def expression(self, depth: int = 2) -> Expression:
        if depth and self.random.random() < 0.7:
            name = self.random.choice(["+", "+", "-", "*", "^", "|", "&", ">>", "/"])
            if name in (">>", "/"):
                return apply(self.expression(depth - 1), name, self.random.randrange(1, 9))
            return apply(self.expression(depth - 1), name, self.expression(depth - 1))
        register = self.register()
        in_register = Expression(f"r.v[{register}]", lambda lane: lane.registers[register])
        return self.random.choice([in_register, in_register, in_register, LANE,
                                   Expression("same", lambda _: SAME),
                                   constant(self.random.randrange(100))])

    def condition(self) -> Expression:
        if self.random.random() < 0.3:
            return apply(LANE, "<", self.random.randrange(1, self.wave_size))
        return apply(apply(self.expression(), "%", 7), "<", self.random.randrange(1, 7))

    def distinct_index(self) -> Expression:
        stride = self.random.choice([1, 1, 1, 3, ls.ELEMENTS - 1])
        start = self.random.randrange(ls.ELEMENTS)
        return apply(apply(apply(LANE, "*", stride), "+", start), "%", ls.ELEMENTS)

    def index(self) -> Expression:
        return self.random.choice([self.distinct_index(), apply(LANE, "/", 8),
                                   apply(self.expression(), "%", ls.ELEMENTS)])

    def function(self, scope: Scope) -> ls.Function:
        body = self.block(replace(scope, jumps=("return",)))
        self.functions.append(ls.Function(f"function_{self.seed}_{len(self.functions)}", body))
        return self.functions[-1]

    def compound(self, scope: Scope) -> ls.Statement:
        inner = replace(scope, depth=scope.depth + 1)
        sides = [inner, replace(inner, may_share=False)]
        self.random.shuffle(sides)
        kind = self.random.random()
        if kind < 0.45:
            return ls.If(self.condition(), self.block(sides[0]), self.block(sides[1]))
        if kind < 0.8:
            body = self.block(replace(inner, jumps=("break", "continue", *scope.jumps)))
            return ls.Loop(apply(self.expression(), "%", 5), body)
        targets = sides if kind < 0.9 else [inner]
        return ls.Call([self.function(side) for side in targets], self.expression())

    def statement(self, scope: Scope) -> ls.Statement:
        if scope.depth < 3 and self.random.random() < 0.3:
            return self.compound(scope)
        array = self.random.choice(["near", "near", *ls.ARRAY_BITS])
        choices: list[ls.Statement] = [
            ls.Assign(self.register(), apply(self.expression(), "+", self.expression())),
            ls.SwapWithOwnArray(self.register(), self.expression()),
            ls.Vote(self.register(), self.condition()),
            ls.Shuffle(self.register(), self.expression(),
                       apply(self.expression(), "%", self.wave_size))]
        if scope.may_share:
            update = ls.Update(array, self.distinct_index(), self.index(), self.expression())
            choices += 2 * [update, ls.Load(self.register(), array, self.index())]
            choices.append(ls.AtomicAdd(self.random.choice(["near", "words"]), self.index(),
                                        self.expression()))
        if scope.jumps:
            choices.append(ls.Jump(self.random.choice(scope.jumps), self.condition()))
        return self.random.choice(choices)

    def block(self, scope: Scope) -> ls.Block:
        count = self.random.randrange(1, 5) if scope.depth else 6
        return ls.Block([self.statement(scope) for _ in range(count)])


def interpret(phases: list[ls.Block], items: int, wave_size: int) -> list[int]:
    """The group's registers and then its arrays, as run_kernel in random-kernels.h prints them."""
    lanes = [ls.Lane(item % wave_size, [item * 2654435761 & ls.WORD, item, SAME, 1])
             for item in range(items)]
    waves = [ls.Wave(lanes[first:first + wave_size],
                     {array: [0] * ls.ELEMENTS for array in ls.ARRAY_BITS})
             for first in range(0, items, wave_size)]
    for phase in phases:
        for wave in waves:
            phase.run(wave, wave.lanes)
        ls.add_to_register(0, lanes, [lane.registers[1] for lane in reversed(lanes)])
    values = [value for lane in lanes for value in lane.registers]
    return values + [value for wave in waves for array in wave.arrays.values() for value in array]


def main() -> None:
    wave_size, first_seed, count = map(int, sys.argv[1:4])
    source, launches, expected = ['#include "random-kernels.h"'], [], []
    for seed in range(first_seed, first_seed + count):
        generator = Generator(seed, wave_size)
        phases = [generator.block(Scope()) for _ in range(2)]
        items = generator.random.choice([wave_size, 3 * wave_size, 2 * wave_size + 13])
        source += [function.code() for function in generator.functions]
        source += [f"__global__ void kernel_{seed}(group_memory *memory, unsigned same) {{",
                   "START();", *(phase.code() + "\nexchange(r);" for phase in phases),
                   "finish(r, m, memory);\n}"]
        launches.append(f"run_kernel({seed}, kernel_{seed}, {items}, {SAME});")
        expected += [f"{seed} {value}\n" for value in interpret(phases, items, wave_size)]
    Path(sys.argv[4]).write_text("\n".join([*source, "int main() {", *launches, "}\n"]))
    Path(sys.argv[5]).write_text("".join(expected))


main()
