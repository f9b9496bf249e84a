"""Compares the functions that the runtime defines with a library's own declarations.

usage: signatures.py RUNTIME_SOURCE_DIR ADAPTER HEADER [CLANG FLAG...]

Both sides are lowered to LLVM IR, where only what matters to the ABI is left. It prints each
difference, the functions that the header lacks, and how many agree.
"""

import re
import subprocess
import sys
from pathlib import Path


def signatures(source: str, flags: list[str]) -> dict[str, list[str]]:
    command = ["clang", "-w", "-S", "-emit-llvm", "-o", "-", "-xc", "-", *flags]
    ir = subprocess.run(command, input=source, text=True, stdout=subprocess.PIPE, check=True).stdout
    found = {}
    for line in re.finditer(r"^(?:declare|define)(?! internal).* (\S+) @(\w+)\((.*)\)", ir, re.M):
        kinds = [line[1]]
        for parameter in filter(None, line[3].split(", ")):
            kinds.append("struct" if "byval" in parameter else parameter.split()[0])
        found[line[2]] = [kind.replace("ptr", "i64") for kind in kinds]
    return found


def main() -> None:
    runtime, adapter, header, *flags = sys.argv[1:]
    ours = {}
    for path in Path(runtime, "gpu/adapters").glob(f"{adapter}*.c"):
        ours.update(signatures(f'#include "{path}"', ["-D_GNU_SOURCE", f"-I{runtime}"]))
    ours = {name: kinds for name, kinds in ours.items() if re.match("_*(hip|cu|cl[A-Z])", name)}
    include = f"#include <{header}>\n"
    text = subprocess.check_output(["clang", "-E", "-xc", "-", *flags], input=include, text=True)
    declared = sorted(set(ours) & set(re.findall(r"(\w+)\s*\(", text)))
    theirs = signatures(f"{include}void *all[] = {{{', '.join(declared)}}};", flags)
    for name in declared:
        if ours[name] != theirs[name]:
            print(f"differs: {name}: ours {ours[name]}, theirs {theirs[name]}")
    print("not declared:", *sorted(set(ours) - set(declared)))
    print(sum(ours[name] == theirs[name] for name in declared), "agree")


if __name__ == "__main__":
    main()
