"""A small language of wave-synchronous kernels: each statement as HIP, and as run in lockstep.

To run a statement is to give it the lanes that reach it; it returns those that go on to the next.
All of those lanes read what they need before any of them writes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

REGISTERS = 4
ELEMENTS = 128  # Of each array that a wave has to itself. random-kernels.h has the same figure.
# The bits of an element. `near` is in shared memory, and the others are in global memory.
ARRAY_BITS = {"near": 32, "bytes": 8, "shorts": 16, "words": 32, "longs": 64}
WORD = (1 << 32) - 1


@dataclass
class Lane:
    number: int
    registers: list[int]
    own: list[int] = field(default_factory=lambda: [0] * 8)


Lanes = list[Lane]


@dataclass
class Wave:
    lanes: Lanes
    arrays: dict[str, list[int]]
    # The lanes that left the innermost loop's turn by `break` or `continue`, or their function.
    jumped: dict[str, Lanes] = field(default_factory=dict)


@dataclass
class Expression:
    code: str
    value: Callable[[Lane], int]


class Statement:
    def code(self) -> str:
        raise NotImplementedError

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        raise NotImplementedError


def where(condition: Expression, lanes: Lanes, wanted: bool = True) -> Lanes:
    return [lane for lane in lanes if bool(condition.value(lane)) == wanted]


def add_to_register(register: int, lanes: Lanes, values: list[int]) -> Lanes:
    for lane, value in zip(lanes, values):
        lane.registers[register] = (lane.registers[register] + value) & WORD
    return lanes


def fold(value: int) -> int:
    return (value + 3 * (value >> 32)) & WORD


@dataclass
class Block(Statement):
    statements: list[Statement]

    def code(self) -> str:
        return "{\n" + "\n".join(statement.code() for statement in self.statements) + "\n}"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        for statement in self.statements:
            lanes = statement.run(wave, lanes)
        return lanes


@dataclass
class Assign(Statement):
    register: int
    source: Expression

    def code(self) -> str:
        return f"r.v[{self.register}] = {self.source.code};"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        for lane in lanes:
            lane.registers[self.register] = self.source.value(lane)
        return lanes


@dataclass
class SwapWithOwnArray(Statement):
    register: int
    index: Expression

    def code(self) -> str:
        return f"swap(r.v[{self.register}], m.own[{self.index.code} % 8]);"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        for lane in lanes:
            index, old = self.index.value(lane) % 8, lane.registers[self.register]
            lane.registers[self.register], lane.own[index] = lane.own[index], old
        return lanes


@dataclass
class Load(Statement):
    register: int
    array: str
    index: Expression

    def code(self) -> str:
        return f"IN_STEP(r.v[{self.register}] += fold(m.{self.array}[{self.index.code}]));"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        values = [fold(wave.arrays[self.array][self.index.value(lane)]) for lane in lanes]
        return add_to_register(self.register, lanes, values)


@dataclass
class Update(Statement):
    """array[to] = array[source] + 5 * addend. No two lanes have the same `to`."""

    array: str
    to: Expression
    source: Expression
    addend: Expression

    def code(self) -> str:
        return (f"IN_STEP(m.{self.array}[{self.to.code}] = "
                f"m.{self.array}[{self.source.code}] + 5ull * {self.addend.code});")

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        array = wave.arrays[self.array]
        values = [array[self.source.value(lane)] + 5 * self.addend.value(lane) for lane in lanes]
        for lane, value in zip(lanes, values):
            array[self.to.value(lane)] = value % (1 << ARRAY_BITS[self.array])
        return lanes


@dataclass
class AtomicAdd(Statement):
    array: str
    index: Expression
    addend: Expression

    def code(self) -> str:
        return f"IN_STEP(atomic_add(m.{self.array} + {self.index.code}, {self.addend.code}));"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        array = wave.arrays[self.array]
        for lane in lanes:
            index = self.index.value(lane)
            array[index] = (array[index] + self.addend.value(lane)) & WORD
        return lanes


@dataclass
class Vote(Statement):
    register: int
    condition: Expression

    def code(self) -> str:
        return f"r.v[{self.register}] += fold(__ballot({self.condition.code} != 0));"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        votes = sum(1 << lane.number for lane in where(self.condition, lanes))
        return add_to_register(self.register, lanes, [fold(votes)] * len(lanes))


@dataclass
class Shuffle(Statement):
    """Adds what another lane has for `offered`, if that lane is here too."""

    register: int
    offered: Expression
    source: Expression

    def code(self) -> str:
        return f"r.v[{self.register}] += from_lane({self.offered.code}, {self.source.code});"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        offers = {lane.number: self.offered.value(lane) for lane in lanes}
        values = [offers.get(self.source.value(lane), 0) for lane in lanes]
        return add_to_register(self.register, lanes, values)


@dataclass
class If(Statement):
    condition: Expression
    then: Block
    otherwise: Block

    def code(self) -> str:
        return f"if ({self.condition.code}) {self.then.code()} else {self.otherwise.code()}"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        taken, others = where(self.condition, lanes), where(self.condition, lanes, False)
        return self.then.run(wave, taken) + self.otherwise.run(wave, others)


@dataclass
class Jump(Statement):
    keyword: str  # break, continue or return
    condition: Expression

    def code(self) -> str:
        return f"if ({self.condition.code}) {self.keyword};"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        wave.jumped[self.keyword] += where(self.condition, lanes)
        return where(self.condition, lanes, False)


@dataclass
class Loop(Statement):
    turns: Expression
    body: Block

    def code(self) -> str:
        return (f"for (unsigned turn = 0, turns = opaque({self.turns.code}); turn < turns; ++turn) "
                + self.body.code())

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        outer = {keyword: wave.jumped.get(keyword, []) for keyword in ("break", "continue")}
        turns = {lane.number: self.turns.value(lane) for lane in lanes}
        done: Lanes = []
        turn = 0
        while lanes:
            done += [lane for lane in lanes if turn >= turns[lane.number]]
            wave.jumped.update({"break": [], "continue": []})
            lanes = self.body.run(wave, [lane for lane in lanes if turn < turns[lane.number]])
            lanes += wave.jumped["continue"]
            done += wave.jumped["break"]
            turn += 1
        wave.jumped.update(outer)
        return done


@dataclass
class Function:
    name: str
    body: Block

    def code(self) -> str:
        return f"FUNCTION({self.name}) {self.body.code()}"

    def run(self, wave: Wave, lanes: Lanes) -> None:
        outer = wave.jumped.get("return", [])
        wave.jumped["return"] = []
        self.body.run(wave, lanes)
        wave.jumped["return"] = outer


@dataclass
class Call(Statement):
    """Each lane calls one of the functions: through a pointer, unless there is just one."""

    functions: list[Function]
    choice: Expression

    def code(self) -> str:
        if len(self.functions) == 1:
            return f"{self.functions[0].name}(r, m, lane, same);"
        names = ", ".join(function.name for function in self.functions)
        return f"choose({self.choice.code}, {names})(r, m, lane, same);"

    def run(self, wave: Wave, lanes: Lanes) -> Lanes:
        choices = [self.choice.value(lane) % len(self.functions) for lane in lanes]
        for index, function in enumerate(self.functions):
            function.run(wave, [lane for lane, choice in zip(lanes, choices) if choice == index])
        return lanes
