"""Compares the machine code of kernels.h's kernels with and without counting.

usage: machine_code.py TARGET...        such as gfx90a gfx1030 sm_90

For each it prints a table row, and it fails if counting puts a memory operation, a call or a
cross-lane operation into a kernel's own loop, or if anything spills. NVIDIA's figures are those of
the PTX, with registers and spills from ptxas.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

KERNELS = ("copy", "triad", "reduce", "product")
COSTLY = re.compile(r"(global|flat|buffer|scratch|s_load|s_swappc|v_readlane|ds_)|"
                    r"(ld|st|atom|red|call|vote|shfl)\.")
# A loop is the kernel's own if it has 32-bit loads from global memory; a lookup's has none.
OWN_LOAD = re.compile(r"global_load_(dword|b32)\b|ld\.global(\.nc)?\.[bfu]32")


class Code(NamedTuple):
    instructions: list[str]
    loop: list[str]
    registers: int
    spilled_bytes: int


def compile_kernels(target: str, counting: bool) -> str:
    command = ["gpu-memprof-clang++", "-xhip", "-O2", "-S", "--offload-device-only", "-w", "-o-",
               f"--offload-arch={target}", str(Path(__file__).with_name("kernels.h"))]
    command += ["-fgpu-memprof-device=" + ("nvidia" if target.startswith("sm_") else "amd")]
    return subprocess.check_output(command + ["-fgpu-memprof", "-g0"] * counting, text=True)


def split_body(body: str) -> tuple[list[str], list[str]]:
    """Returns all instructions, and those in loops that load the kernel's data."""
    everything: list[str] = []
    loops: dict[str, list[str]] = {}
    current: list[str] = []
    for line in body.splitlines():
        if re.match(r"\S+:|(;|//) %bb", line):
            member = re.search(r"Header=(BB\w+)", line)
            member = member or re.search(r"(BB\w+):.*Loop Header", line)
            if "BB" in line or "%bb" in line:
                current = loops.setdefault(member[1], []) if member else []
        elif instruction := re.match(r"\s+(?:@\S+ )?([a-z]\S*)", line):
            everything.append(instruction[1])
            current.append(instruction[1])
    own_loops = [loop for loop in loops.values() if any(map(OWN_LOAD.match, loop))]
    return everything, sum(own_loops, [])


def ptxas_report(target: str, text: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(text)
        command = ["/usr/local/cuda/bin/ptxas", "-v", f"-arch={target}", "k.ptx"]
        return subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.STDOUT)


def read_code(target: str, counting: bool) -> dict[str, Code]:
    text = compile_kernels(target, counting)
    is_ptx = target.startswith("sm_")
    report = ptxas_report(target, text) if is_ptx else text
    codes = {}
    for name in KERNELS:
        if is_ptx:
            body = re.findall(rf"entry {name}\((.*?)^}}", text, re.S | re.M)[0]
            spilled, registers = re.findall(
                rf"properties for {name}\n\s*(\d+) bytes stack.*?Used (\d+)", report, re.S)[0]
        else:
            body, registers, spilled = re.findall(
                rf"^{name}:(.*?)^\.Lfunc_end.*?NumVgprs: (\d+).*?ScratchSize: (\d+)", text,
                re.S | re.M)[0]
        codes[name] = Code(*split_body(body), int(registers), int(spilled))
    return codes


def costly(instructions: list[str]) -> list[str]:
    # Versions differ in the type that they give a load.
    return sorted(re.sub(r"\.\w32", "", i) for i in instructions if COSTLY.match(i))


def main() -> int:
    problems = []
    print("| Target | Kernel | Instructions | In its loop | Registers |\n|---|---|---|---|---|")
    for target in sys.argv[1:]:
        plain, counted = read_code(target, False), read_code(target, True)
        for name in KERNELS:
            old, new = plain[name], counted[name]
            print(f"| {target} | {name} | {len(old.instructions)} → {len(new.instructions)} | "
                  f"{len(old.loop)} → {len(new.loop)} | {old.registers} → {new.registers} |")
            checks = {
                "has no counter": any("atom" in i and re.search("x2|64", i)
                                      for i in new.instructions),
                "has no loop to compare": name == "copy" or bool(old.loop and new.loop),
                "does more in its loop": costly(old.loop) == costly(new.loop),
                "spills": not new.spilled_bytes,
            }
            problems += [f"{target}: {name} {what}" for what, holds in checks.items() if not holds]
    print(*problems, sep="\n", file=sys.stderr)
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
