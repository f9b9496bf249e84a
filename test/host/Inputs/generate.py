"""Checks merged counts against the naive oracle's on random programs.

Each seed gives one program of nested loops, early exits, pointer selects, list chasing, frees in
loops, copies, calls and, in C++, exceptions. Several share a file, to share the compiler's
start-up. Both builds must print the same checksums, and give each allocation site the same blocks
and the same least, most and total accesses. Detail builds must also have the same counts by line,
and the same heat maps, as a build that is both naive and detail.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

PRELUDE = Path(__file__).with_name("generated.h")
SITES = Path(__file__).parents[2] / "Inputs" / "sites.py"
POINTERS = ["a", "b", "c", "d"]
MIB = re.compile(r"^MIB:\d+/(\d+)/[\d.]+/(\d+)/\d+/([\d.]+/\d+/\d+)/", re.MULTILINE)


class Program:
    """Every pointer stays at the start of a block of N words, except where a statement says."""

    def __init__(self, seed: int, is_cxx: bool) -> None:
        self.random = random.Random(seed)
        self.seed = seed
        self.is_cxx = is_cxx
        self.names = 0
        self.sites = 0
        self.counters: list[str] = []

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def allocation(self) -> str:
        """Each site has its own size, by which its MIB is known."""
        self.sites += 1
        return f"make({self.seed % 1000 * 64 + self.sites % 64})"

    def pointer(self) -> str:
        one, other = self.pick(*POINTERS), self.pick(*POINTERS)
        return self.pick(one, one, one, f"({self.condition()} ? {one} : {other})")

    def index(self) -> str:
        counter = self.pick("s", *self.counters, *self.counters)
        return self.pick(f"{counter} % N", f"({counter} + {self.random.randrange(9)}) % N",
                         str(self.random.randrange(64)), *self.counters[-1:] * 3,
                         f"{self.pick(*POINTERS)}[{counter} % N] % N")

    def element(self) -> str:
        return f"{self.pointer()}[{self.index()}]"

    def condition(self) -> str:
        value = self.pick("s", *self.counters, f"{self.pick(*POINTERS)}[s % N]")
        return f"{value} % {self.random.randrange(2, 8)} {self.pick('==', '!=', '>')} 1"

    def block(self, depth: int) -> str:
        return " ".join(self.statement(depth) for _ in range(self.random.randint(1, 3)))

    def loop(self, depth: int) -> str:
        i, limit = self.name(), self.pick("n", "n", "n / 2", "N", "3", "1", "0", "n % 5")
        self.counters.append(i)
        body = self.block(depth + 1)
        self.counters.pop()
        return self.pick(
            f"for (unsigned {i} = 0; {i} < {limit}; {i}++) {{ {body} }}",
            f"for (unsigned {i} = 0; {i} < {limit}; {i} += 3) {{ {body} }}",
            f"for (unsigned {i} = {limit}; {i}-- > 0;) {{ {body} }}",
            f"{{ unsigned {i} = 0; do {{ {body} }} while (++{i} < {limit}); }}")

    def walk(self) -> str:
        p, q, source, target = self.name(), self.name(), self.pointer(), self.pick(*POINTERS)
        return self.pick(
            f"for (word *{p} = {source}, *{q} = {p} + n; {p} != {q}; {p}++) s += *{p};",
            f"for (word *{q} = {source}, *{p} = {q} + N; {p} != {q};) *--{p} += s;",
            f"{{ word *{p} = {source} + N; for (int k = -1; k >= -(int)n; k--) s ^= {p}[k]; }}",
            f"{{ word *{p} = {source}, *{q} = {target}; for (unsigned k = 0; k < n; k++) "
            f"{{ {p}[k] += {q}[n - k]; word *t = {p}; {p} = {q}; {q} = t; }} }}",
            f"{{ word *{p} = {source}; for (unsigned k = 0; k < n; k++) "
            f"{{ s += {p}[k]; if (s % 5 == 0) {p} = {target}; }} }}",
            f"for (unsigned k = 0; k < n; k++) if ({target}[k] & 1) {self.pick(*POINTERS)}[k] = k;",
            f"for (struct node *{p} = list; {p}; {p} = {p}->next) s += {p}->data[s % N]++;",
            f"for (unsigned k = 0; k < N && {target}[k] % 16; k++) s += k;")

    def long_loop(self) -> str:
        if self.counters:
            return self.walk()
        return (f"for (unsigned k = 0; k < n * 4096 + 1; k++) {{ "
                f"s += {self.pick(*POINTERS)}[k % N]; "
                f"if (s % 3 == 0) {self.pick(*POINTERS)}[s % N] = k; }}")

    def leave(self) -> str:
        ways = ["goto out;", *(["break;", "continue;"] * 2 if self.counters else [])]
        return f"if ({self.condition()}) {self.pick(*ways)}"

    def reallocate(self) -> str:
        name = self.pick(*POINTERS)
        return self.pick(f"{{ free({name}); {name} = {self.allocation()}; }}",
                         f"{{ word *t = {name}; {name} = {self.allocation()}; s += t[1]; "
                         f"release(t); }}")

    def exception(self, depth: int) -> str:
        if not self.is_cxx:
            return f"s += visit({self.pointer()}, s);"
        return (f"try {{ {self.block(depth + 1)} maybe_throw({self.element()}); "
                f"{self.block(depth + 1)} }} catch (unsigned e) {{ s += e + {self.element()}; }}")

    def statement(self, depth: int) -> str:
        simple: list[Callable[[], str]] = [
            lambda: f"s += {self.element()};",
            lambda: f"{self.pick(*POINTERS)}[{self.index()}] = s;",
            lambda: f"{self.pick(*POINTERS)}[{self.index()}] += {self.element()};",
            lambda: f"s += __atomic_fetch_add(&{self.element()}, 1, __ATOMIC_RELAXED);",
            lambda: f"memmove({self.pointer()} + 1, {self.pointer()}, "
                    f"{self.pick('4', '12', '40', '200', 'n')});",
            lambda: f"memset({self.pointer()}, (int)(s % 256), "
                    f"{self.pick('3', '24', '160', 'n')});",
            lambda: f"s += visit({self.pointer()}, s);",
            self.walk, self.long_loop, self.leave, self.leave, self.reallocate,
        ]
        nested: list[Callable[[], str]] = [
            lambda: self.loop(depth), lambda: self.loop(depth), lambda: self.loop(depth),
            lambda: f"if ({self.condition()}) {{ {self.block(depth + 1)} }} "
                    f"else {{ {self.block(depth + 1)} }}",
            lambda: f"switch (s % 3) {{ case 0: s += {self.element()}; case 1: "
                    f"{self.block(depth + 1)} }}",
            lambda: self.exception(depth),
        ]
        if depth < 3 and self.random.random() < (0.8, 0.35, 0.2)[depth]:
            return self.random.choice(nested)()
        return self.random.choice(simple[:3] * 2 + simple)()

    def text(self) -> str:
        blocks = ", ".join(f"*{name} = {self.allocation()}" for name in POINTERS)
        body = "\n  ".join(self.statement(0) for _ in range(4))
        return (f"NOINLINE static unsigned program{self.seed}(unsigned n, unsigned s) {{\n"
                f"  word {blocks};\n  {body}\nout:\n  free(a), free(b), free(c), free(d);\n"
                f"  return s;\n}}\n")


def source(seeds: range, is_cxx: bool) -> str:
    calls = "".join(f"  run(program{seed});\n" for seed in seeds)
    return (f'#include "{PRELUDE}"\n' + "".join(Program(seed, is_cxx).text() for seed in seeds)
            + f"int main(void) {{\n{calls}}}\n")


def observe(path: Path, flags: list[str]) -> tuple[str, list[tuple[str, ...]]]:
    driver = "gpu-memprof-clang++" if path.suffix == ".cpp" else "gpu-memprof-clang"
    program = path.with_suffix("")
    subprocess.run([driver, "-fgpu-memprof", "-w", *flags, path, "-o", program], check=True)
    options = f"print_text=1:print_terse=1:symbolize=0:output={program}.prof"
    done = subprocess.run([program], env={**os.environ, "GPU_MEMPROF_OPTIONS": options},
                          capture_output=True, text=True, check=True)
    return done.stdout, sorted(MIB.findall(done.stderr))


def last_sites(path: Path) -> set[str]:
    command = [sys.executable, str(SITES), f"{path.with_suffix('')}.prof"]
    return set(subprocess.check_output(command, text=True).splitlines())


def compare_sites(path: Path, flags: list[str]) -> None:
    """The last build of the program must be its detail build."""
    grouped = last_sites(path)
    observe(path, [*flags, "-fgpu-memprof-detail", "-fgpu-memprof-naive"])
    naive = last_sites(path)
    if grouped != naive or len(naive) < 100:
        sys.exit(f"{path.name} at {flags}: by line, detail has {sorted(grouped - naive)[:9]} and "
                 f"naive has {sorted(naive - grouped)[:9]}")


def vector_flags() -> list[str]:
    features = Path("/proc/cpuinfo").read_text().split()
    return ["-march=native", "-mtune=skylake"] if "avx2" in features else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--per-file", type=int, default=25)
    parser.add_argument("--levels", default="0,1,2,3")
    parser.add_argument("--detail", action="store_true", help="check detail builds instead")
    parser.add_argument("--keep", type=Path, help="a folder to leave the programs in")
    options = parser.parse_args()
    end, compared = options.first + options.count, 0
    with tempfile.TemporaryDirectory() as scratch:
        for first in range(options.first, end, options.per_file):
            seeds = range(first, min(first + options.per_file, end))
            is_cxx = first // options.per_file % 2 == 1
            path = Path(options.keep or scratch, f"seed{first}.{'cpp' if is_cxx else 'c'}")
            path.write_text(source(seeds, is_cxx))
            for level in options.levels.split(","):
                flags = [f"-O{level}", *(vector_flags() if level == "3" else [])]
                merged = observe(path, [*flags, *(["-fgpu-memprof-detail"] * options.detail)])
                if options.detail:
                    compare_sites(path, flags)
                naive = observe(path, [*flags, "-fgpu-memprof-naive"])
                if merged != naive or len(naive[1]) < len(POINTERS) * len(seeds):
                    sys.exit(f"seeds {seeds} at {flags}: as (blocks, size, accesses), merged has "
                             f"{set(merged[1]) - set(naive[1])} and naive has "
                             f"{set(naive[1]) - set(merged[1])}")
                compared += len(naive[1])
    print(f"{options.count} programs, {compared} MIBs, no difference")


if __name__ == "__main__":
    main()
