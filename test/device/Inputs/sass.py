"""Checks that counting leaves a kernel's exits alone, in nvdisasm's listing on standard input.

It prints a line for each kernel and each clone that counts:

    NAME exits_at_once=yes|no may_deadlock=yes|no

The first says whether a lane can reach an exit with no access, call or wait on its way. The second
says whether lanes may wait at a shuffle or a barrier for others, which wait for them at a BSYNC.
"""

import re
import sys
from typing import Callable, NamedTuple


class Instruction(NamedTuple):
    is_guarded: bool
    opcode: str
    operands: str


class Kernel:
    def __init__(self, listing: str) -> None:
        self.code: list[Instruction] = []
        self.labels: dict[str, int] = {}
        for line in listing.splitlines():
            if line.endswith(":"):
                self.labels[line[:-1]] = len(self.code)
            elif found := re.match(r"\s*/\*\w+\*/\s+(@\S+ )?(\w+)(.*);", line):
                self.code.append(Instruction(bool(found[1]), found[2], found[3]))

    def successors(self, index: int) -> list[int]:
        is_guarded, opcode, operands = self.code[index]
        target = re.search(r"`\((.*)\)", operands) if opcode == "BRA" else None
        goes_on = is_guarded or "," in operands or opcode not in ("BRA", "EXIT", "RET")
        return ([self.labels[target[1]]] if target else []) + [index + 1] * goes_on

    def reach(self, start: int, stops: Callable[[Instruction], bool]) -> set[str]:
        """The opcodes on all ways from `start`, up to the instructions that stop them."""
        seen, pending = set(), [start]
        while pending:
            index = pending.pop()
            if index < len(self.code) and index not in seen and not stops(self.code[index]):
                seen.add(index)
                pending += self.successors(index)
        return {self.code[index].opcode for index in seen}

    def exits_at_once(self) -> bool:
        work = re.compile("LD$|LDG|ST$|STG|RED|ATOM|CALL|BSYNC|WARPSYNC|SHFL|BAR|VOTE")
        return "EXIT" in self.reach(0, lambda each: bool(work.match(each.opcode)))

    def waits_inside(self, index: int) -> bool:
        """Whether the lanes that a BSSY enlists may shuffle before they meet or leave."""
        barrier = re.findall(r"B\d+", self.code[index].operands)
        return bool({"SHFL", "BAR"} & self.reach(index, lambda each: (
            each.opcode in ("BSYNC", "BREAK") and re.findall(r"B\d+", each.operands) == barrier)))

    def may_deadlock(self) -> bool:
        return any(each.opcode == "BSSY" and self.waits_inside(index)
                   for index, each in enumerate(self.code))


def main() -> None:
    words = {True: "yes", False: "no"}
    parts = re.split(r"^\.text\.(\w+):$", sys.stdin.read(), flags=re.M)
    for name, listing in sorted(zip(parts[1::2], parts[2::2])):
        # The functions that it calls come after it.
        kernel = Kernel(re.split(r"^\$", listing, flags=re.M)[0])
        if any(each.opcode == "SHFL" for each in kernel.code):
            print(name, f"exits_at_once={words[kernel.exits_at_once()]}",
                  f"may_deadlock={words[kernel.may_deadlock()]}")


if __name__ == "__main__":
    main()
