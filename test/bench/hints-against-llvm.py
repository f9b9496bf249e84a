#!/usr/bin/python3
"""Compares the contexts that are cold by our profile with those by LLVM's own MemProf.

usage: test/bench/hints-against-llvm.py [BUILD_DIR]     (needs a build with LLVM 22)
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
COLD_LIFETIME_MS = 1000
COLD_DENSITY = 5

# The frames' functions, lines and columns; and the mean lifetime and density.
Contexts = dict[tuple[tuple[str, ...], ...], tuple[float, float]]


def run(work: str, *command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=work, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_contexts(shown: str, functions: set[str] | None = None) -> Contexts:
    """Leaves out frames outside `functions`: LLVM has none from shared libraries."""
    contexts: Contexts = {}
    for site in shown.split("- Callstack:")[1:]:
        stack, figures = site.split("MemInfoBlock:")
        frames = re.findall(r"Function: (\w+), LineOffset: (\d+), Column: (\d+)", stack)
        values = dict(re.findall(r"(\w+): +(\d+)\n", figures))
        count = int(values["AllocCount"])
        key = tuple(frame for frame in frames if functions is None or frame[0] in functions)
        lifetime, density = values["TotalLifetime"], values["TotalLifetimeAccessDensity"]
        contexts[key] = int(lifetime) / count, int(density) / count
    return contexts


def cold(contexts: Contexts) -> set[tuple[tuple[str, ...], ...]]:
    return {
        stack
        for stack, (lifetime, density) in contexts.items()
        if lifetime >= COLD_LIFETIME_MS and density < COLD_DENSITY
    }


def main(work: str) -> None:
    tools = Path(sys.argv[1] if len(sys.argv) > 1 else HERE.parents[1] / "build").resolve() / "bin"
    clang, command = tools / "gpu-memprof-clang++", tools / "gpu-memprof"
    profdata = run(work, clang, "-print-prog-name=llvm-profdata").strip()
    build = [clang, "-O2", "-g", "-fno-optimize-sibling-calls", HERE / "hints-json.cpp"]

    run(work, *build, "-fmemory-profile", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
        "-no-pie", "-Wl,-z,noseparate-code,--build-id", "-o", "theirs")
    run(work, "./theirs")
    raw = next(Path(work).glob("memprof.profraw.*"))
    run(work, profdata, "merge", raw, "--profiled-binary", "theirs", "-o", "theirs.hints")
    theirs = read_contexts(run(work, profdata, "show", "--memory", "theirs.hints"))

    run(work, *build, "-fgpu-memprof", "-o", "ours")
    run(work, "env", "GPU_MEMPROF_OPTIONS=output=run.prof", "./ours")
    run(work, command, "export", "--format=pgo", f"--cold-lifetime={COLD_LIFETIME_MS / 1000}",
        "-o", "ours.hints", "run.prof")
    functions = {frame[0] for stack in theirs for frame in stack}
    ours = read_contexts(run(work, profdata, "show", "--memory", "ours.hints"), functions)

    print(f"contexts: {len(theirs)} LLVM, {len(ours)} ours, {len(theirs.keys() & ours)} in both")
    print(f"cold: {len(cold(theirs))} LLVM, {len(cold(ours))} ours, "
          f"{len(cold(theirs) & cold(ours))} in both")
    for stack in sorted(cold(theirs) ^ cold(ours)):
        print(f"(lifetime, density) {theirs.get(stack)} LLVM, {ours.get(stack)} ours:",
              " < ".join(f"+{line}:{column}" for _, line, column in stack))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
