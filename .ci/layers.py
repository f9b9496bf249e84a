"""Checks that the runtime's folders depend on one another in one direction only.

usage: layers.py SOURCE BUILD NM

It reads the include lines, and the symbols of the object files in BUILD's compile_commands.json.
It also checks the size of each folder, that x86 code stays in arch/, and that the pass includes
nothing of the runtime but abi/.
"""

import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Iterator

# A folder may use itself and those before it.
LAYERS = ["include", "abi", "arch", "format", "base", "options", "profile", "stacks", "stats",
          "heap", "blocks", "leaks", "checkpoint", "host", "gpu/common", "gpu/formula",
          "gpu/buffers", "gpu/counters", "gpu/launch", "gpu/graph", "gpu/adapters", "interpose",
          "startup"]
# Libraries of their own. The profiler does not use them, and they use only these of its folders.
SEPARATE = ["cpu-device", "hot-cold", "kokkos", "place"]
SHARED_WITH_SEPARATE = ["include", "abi", "arch", "base"]
MAX_SOURCES = 15
X86 = re.compile(r"__builtin_ia32|\b_mm_\w+|intrin\.h|\bREG_R[A-Z]{2}\b|%[re][a-ds][xip]\b|@dtpoff")


def layer_of(path: Path, runtime: Path) -> str | None:
    for layer in LAYERS + SEPARATE:
        if path.is_relative_to(runtime / layer):
            return layer
    return None


def may_use(user: str, used: str) -> bool:
    if user in SEPARATE or used in SEPARATE:
        return user == used or (user in SEPARATE and used in SHARED_WITH_SEPARATE)
    return LAYERS.index(used) <= LAYERS.index(user)


def code_files(folder: Path) -> list[Path]:
    suffixes = (".c", ".cpp", ".h", ".S", ".inc", ".def")
    return sorted(path for path in folder.rglob("*") if path.suffix in suffixes)


def included_layers(path: Path, runtime: Path) -> Iterator[tuple[str, str]]:
    """Yields the name and the layer of each file of the runtime that `path` includes."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
        found = [folder / name for folder in (path.parent, runtime) if (folder / name).is_file()]
        layer = layer_of(found[0].resolve(), runtime) if found else None
        if layer:
            yield name, layer


def check_sources(runtime: Path) -> Iterator[str]:
    paths = code_files(runtime)
    for path in paths:
        user = layer_of(path, runtime)
        if not user:
            yield f"{path}: is in no layer; move it, or add its folder to .ci/layers.py"
            continue
        for name, used in included_layers(path, runtime):
            if not may_use(user, used):
                yield f"{path}: includes {name}, but {user}/ may not use {used}/"
        x86 = X86.search(path.read_text())
        if x86 and user not in ("arch", "cpu-device"):
            yield f"{path}: has x86 code ({x86[0]}); move it to arch/"
    sizes = Counter(path.parent for path in paths if path.suffix in (".c", ".cpp", ".S"))
    for folder, count in sizes.items():
        if count > MAX_SOURCES:
            yield f"{folder}: has {count} sources, and the limit is {MAX_SOURCES}; split it"


def check_pass(source: Path) -> Iterator[str]:
    for path in code_files(source / "pass"):
        for name, used in included_layers(path, source / "runtime"):
            if used != "abi":
                yield f"{path}: includes {name}, but the pass may use only abi/"


def object_files(runtime: Path, build: Path) -> Iterator[tuple[Path, str, Path]]:
    """Yields the source, the layer and the object file of each of the profiler's sources."""
    for command in json.loads((build / "compile_commands.json").read_text()):
        path = Path(command["file"]).resolve()
        layer = layer_of(path, runtime)
        if layer in LAYERS:
            words = shlex.split(command["command"])
            output = Path(command["directory"]) / words[words.index("-o") + 1]
            if output.is_relative_to(build / "runtime") and "cpu-device" not in output.parts:
                yield path, layer, output


def check_symbols(runtime: Path, build: Path, nm: str) -> Iterator[str]:
    homes: dict[str, str] = {}
    uses: list[tuple[Path, str, str]] = []
    for path, layer, output in object_files(runtime, build):
        for line in subprocess.check_output([nm, "-gP", output], text=True).splitlines():
            symbol, kind = line.split()[:2]
            if kind in "Uwv":
                uses.append((path, layer, symbol))
            else:
                homes[symbol] = layer
    if not homes:
        yield f"{build}: has no object files of the runtime; build first"
    libc = libc_symbols(nm)
    for path, user, symbol in uses:
        used = homes.get(symbol)
        # A call to memcpy is a call to libc's function, though the runtime stands in front of it.
        if used and not may_use(user, used) and not (used == "interpose" and symbol in libc):
            yield f"{path}: uses {symbol}, but {user}/ may not use {used}/"


def libc_symbols(nm: str) -> set[str]:
    maps = Path("/proc/self/maps").read_text()
    libc = re.findall(r"/\S+/libc\.so\.6", maps)[0]
    return set(re.findall(r"^\w+", subprocess.check_output([nm, "-DP", libc], text=True), re.M))


def main() -> int:
    source, build = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    runtime = source / "runtime"
    problems = [*check_sources(runtime), *check_pass(source),
                *check_symbols(runtime, build, sys.argv[3])]
    for problem in problems:
        print(problem.removeprefix(f"{source}/"))
    print(f"layers: {len(problems)} problems")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
