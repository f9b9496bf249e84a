"""Compares the machine code of kernels.h's kernels and their clones with a plain build's.

usage: machine_code.py TARGET...        such as gfx90a gfx1030 sm_90

It prints a table row for each. It fails unless the kernel is as in the plain build and has a
formula, and its clone that counts blocks stays lean. NVIDIA's instructions are those of the PTX,
with machine code, registers and spills from ptxas.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

KERNELS = ("copy", "short_triad", "stencil", "triad", "reduce", "product")
CLONE = "__gpu_memprof_blocks"
MOST_ADDED = {"gfx90a": 25, "sm_90": 25, "gfx1030": 30}  # Instructions outside loops.
STEP_COUNT_FIELD = 6  # Of a gpu_plan.
COSTLY = re.compile(r"(global|flat|buffer|scratch|s_load|s_swappc|v_readlane|ds_)|"
                    r"(ld|st|atom|red|call|vote|shfl)\.")


class Code(NamedTuple):
    outside_loops: list[str]
    in_loops: list[str]
    registers: int
    spilled_bytes: int
    machine_code: str | bytes


def compile_kernels(target: str, counting: bool) -> str:
    command = ["gpu-memprof-clang++", "-xhip", "-O2", "-S", "--offload-device-only", "-w", "-o-",
               f"--offload-arch={target}", str(Path(__file__).with_name("kernels.h"))]
    command += ["-fgpu-memprof-device=" + ("nvidia" if target.startswith("sm_") else "amd")]
    return subprocess.check_output(command + ["-fgpu-memprof", "-g0"] * counting, text=True)


def split_body(body: str) -> tuple[list[str], list[str]]:
    """Returns the instructions outside loops, and those in them."""
    parts: tuple[list[str], list[str]] = [], []
    is_in_loop = False
    for line in body.splitlines():
        instruction = re.match(r"\s+(?:@\S+ )?([a-z]\S*)", line)
        if re.match(r"\S*BB\w+:|(;|//) %bb", line):
            is_in_loop = "Loop" in line
        elif instruction:
            parts[is_in_loop].append(instruction[1])
    return parts


def read_amd(text: str, name: str) -> Code:
    body, registers, spilled = re.findall(
        rf"^{name}:(.*?)^\.Lfunc_end.*?NumVgprs: (\d+).*?ScratchSize: (\d+)", text, re.S | re.M)[0]
    # The body has the kernel's descriptor too. Labels have the function's number.
    return Code(*split_body(body), int(registers), int(spilled), re.sub(r"BB\d+_", "", body))


def read_nvidia(text: str, name: str, cubin: Path, report: str) -> Code:
    body = re.findall(rf"entry {name}\((.*?)^}}", text, re.S | re.M)[0]
    spilled, registers = re.findall(
        rf"properties for {name}\n\s*(\d+) bytes stack.*?Used (\d+)", report, re.S)[0]
    dump = subprocess.check_output(["llvm-readelf", "-x", f".text.{name}", str(cubin)])
    return Code(*split_body(body), int(registers), int(spilled), dump)


def read_code(target: str, text: str, names: list[str]) -> dict[str, Code]:
    if not target.startswith("sm_"):
        return {name: read_amd(text, name) for name in names}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(text)
        command = ["ptxas", "-v", f"-arch={target}", "k.ptx", "-o", "k.cubin"]
        report = subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.STDOUT)
        return {name: read_nvidia(text, name, Path(folder, "k.cubin"), report) for name in names}


def has_formula(text: str, name: str) -> bool:
    plan = f"{name}__gpu_memprof_plan"
    in_ptx = re.search(rf" {plan}\[\d+\] = \{{(.*?)\}}", text)
    fields = in_ptx[1].split(", ") if in_ptx else re.findall(r"\.quad\s+(\S+)",
                                                             text.split(f"\n{plan}:")[1])
    return bool(fields[STEP_COUNT_FIELD] != "0")


def costly(instructions: list[str]) -> list[str]:
    # Versions differ in the type that they give a load.
    return sorted(re.sub(r"\.\w32", "", i) for i in instructions if COSTLY.match(i))


def check(target: str) -> list[str]:
    problems = []
    plain = read_code(target, compile_kernels(target, False), list(KERNELS))
    text = compile_kernels(target, True)
    counted = read_code(target, text, [name + end for name in KERNELS for end in ("", CLONE)])
    for name in KERNELS:
        old, clone = plain[name], counted[name + CLONE]
        added = len(clone.outside_loops) - len(old.outside_loops)
        print(f"| {target} | {name} | {len(old.outside_loops)} → {len(clone.outside_loops)} | "
              f"{len(old.in_loops)} → {len(clone.in_loops)} | "
              f"{old.registers} → {clone.registers} |")
        checks = {
            "is not as in the plain build":
                len(old.machine_code) > 500 and old.machine_code == counted[name].machine_code,
            "has no formula": has_formula(text, name),
            "has no counter": any(re.search("(atom|red).*(x2|64)", i) for i in clone.outside_loops),
            "has no loop to compare": name in KERNELS[:3] or bool(old.in_loops and clone.in_loops),
            "does more in its loop": costly(old.in_loops) == costly(clone.in_loops),
            f"adds {added} instructions": added <= MOST_ADDED.get(target, 25),
            "spills": not clone.spilled_bytes,
        }
        problems += [f"{target}: {name} {what}" for what, holds in checks.items() if not holds]
    return problems


def main() -> int:
    print("| Target | Kernel | Outside loops | In loops | Registers |\n|---|---|---|---|---|")
    problems = [problem for target in sys.argv[1:] for problem in check(target)]
    print(*problems, sep="\n", file=sys.stderr)
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
