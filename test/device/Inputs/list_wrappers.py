"""Lists the runtime's wrappers of GPU functions for every_wrapper.c.

usage: list_wrappers.py RUNTIME_SOURCE_DIR

Each line is WRAPPER(name, "result", "registers", "stack"), with a letter for each machine word:
p for a pointer, l for 64 bits, i for 32 or fewer, and v for no result.
"""

import re
import subprocess
import sys
from pathlib import Path

ARGUMENT_REGISTERS = 6
LETTERS = {"ptr": "p", "i64": "l", "void": "v"}


def struct_bytes(name: str, ir: str) -> int:
    definition = re.search(rf"^{re.escape(name)} = type {{ (.*) }}", ir, re.M)
    assert definition, name
    return sum(struct_bytes(member, ir) if member.startswith("%") else 4 if member == "i32" else 8
               for member in definition[1].split(", "))


def describe(parameters: str, ir: str) -> tuple[str, str]:
    registers = stack = ""
    for parameter in filter(None, parameters.split(", ")):
        letter = LETTERS.get(parameter.split()[0], "i")
        if by_value := re.search(r"byval\((.*?)\)", parameter):
            words, rest = divmod(struct_bytes(by_value[1], ir), 8)
            stack += "l" * words + ("i" if rest else "")
        elif len(registers) < ARGUMENT_REGISTERS:
            registers += letter
        else:
            stack += letter
    return registers, stack


def main() -> None:
    runtime = sys.argv[1]
    for path in sorted(Path(runtime, "gpu/adapters").glob("*.c")):
        ir = subprocess.check_output(
            ["clang", "-w", "-S", "-emit-llvm", "-o-", "-D_GNU_SOURCE", "-fvisibility=hidden",
             f"-I{runtime}", str(path)], text=True)
        for result, name, parameters in re.findall(
                r"^define(?! internal| hidden).* (\S+) @(\w+)\((.*)\)", ir, re.M):
            registers, stack = describe(parameters, ir)
            print(f'WRAPPER({name}, "{LETTERS.get(result, "i")}", "{registers}", "{stack}")')


if __name__ == "__main__":
    main()
