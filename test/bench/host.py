"""Measures what profiling costs on the host, for gpu-memprof and its peers, as ratios to native.

The runs of a workload are interleaved, and each tool keeps its least CPU time (user plus system, of
all its processes). Every run must print what the native one does.
"""

import argparse
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).parent / "host"


@dataclass
class Workload:
    source: str
    rounds: int
    flags: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()


WORKLOADS = {
    "duktape": Workload("interpreter.c", 16,
                        ("-I/usr/share/duktape", "/usr/share/duktape/duktape.c")),
    "json": Workload("json.cpp", 20),
    "stb_image": Workload("stb_image.c", 6),
    "eigen": Workload("eigen.cpp", 60, ("-I/usr/include/eigen3", "-DNDEBUG")),
    "churn": Workload("churn.cpp", 20),
    "stencil": Workload("stencil.c", 40),
    "sparse": Workload("sparse.c", 70),
    "shared": Workload("threads.c", 40, ("-DSHARED",)),
    "private": Workload("threads.c", 40),
    "bignum": Workload("bignum.c", 30),
    # heaptrack 1.4 took 18 GiB on a tenth of it.
    "minimiser": Workload("minimiser.c", 30, left_out=("heaptrack",)),
}

# The kinds of host/loads.c, each with its smaller count.
LOADS = {"blocks": 10**6, "stacks": 10**5, "kept-stacks": 10**5, "threads": 64, "quarantine": 12,
         "pools": 10**4, "forks": 10**5}

# How each build is made, and which build each tool runs under which command.
BUILDS = {
    "native": (),
    "ours": ("-fgpu-memprof",),
    # Without frame pointers its stacks are cut short.
    "memprof": ("-fmemory-profile", "-fno-omit-frame-pointer"),
    "detail": ("-fgpu-memprof-detail",),
}
TOOLS = {
    "native": ("native", ()),
    "ours": ("ours", ()),
    "memprof": ("memprof", ()),
    "run": ("native", ("env", "LD_PRELOAD={runtime}")),
    "heaptrack": ("native", ("heaptrack", "-o", "heaptrack")),
    "detail": ("detail", ()),
    "dhat": ("native", ("valgrind", "-q", "--tool=dhat")),
}
RUN_ONCE = {"detail", "dhat"}
# glibc would give Eigen's temporaries back and fault them in again, which would flatter every tool.
GLIBC_TUNABLES = "glibc.malloc.trim_threshold=1073741824:glibc.malloc.mmap_threshold=33554432"
RIVALS = {"ours": "memprof", "run": "heaptrack", "detail": "dhat"}


@dataclass
class Cost:
    seconds: float
    peak_kib: int
    output: str


def measure(command: list[str], folder: Path) -> Cost:
    """GNU time starts the command, because a child of Python would inherit Python's peak RSS."""
    report = folder / "time.txt"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", str(report), *command], cwd=folder,
                          capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    seconds = after.ru_utime - before.ru_utime + after.ru_stime - before.ru_stime
    return Cost(seconds, int(report.read_text()), done.stdout)


def code_bytes(llvm: Path, program: Path) -> int:
    """Of the workload alone: MemProf links its runtime into the executable."""
    sizes = subprocess.check_output([llvm / "bin/llvm-size", "-A", *program.parent.glob("*.o")],
                                    text=True)
    return sum(int(line.split()[1]) for line in sizes.splitlines() if line.startswith(".text"))


def build(options: argparse.Namespace, workload: Workload, kind: str, folder: Path) -> float:
    """Builds folder/program, and returns the CPU time of compiling it."""
    folder.mkdir(parents=True, exist_ok=True)
    driver = "gpu-memprof-clang++" if workload.source.endswith(".cpp") else "gpu-memprof-clang"
    compiler = [str(options.build / "bin" / driver), *BUILDS[kind], "-pthread"]
    cost = measure([*compiler, "-O2", "-gdwarf-4", "-c", str(SOURCES / workload.source),
                    *workload.flags], folder)
    measure([*compiler, *map(str, folder.glob("*.o")), "-lm", "-o", "program"], folder)
    return cost.seconds


def run(options: argparse.Namespace, name: str, folder: Path) -> dict[str, Cost]:
    runtime = options.build / "lib/gpu-memprof/libgpu-memprof.so"
    best: dict[str, Cost] = {}
    for repeat in range(options.repeats):
        for tool in options.tools:
            if repeat and tool in RUN_ONCE or tool in WORKLOADS[name].left_out:
                continue
            kind, prefix = TOOLS[tool]
            command = [word.format(runtime=runtime) for word in prefix]
            command += [str(folder / kind / "program"), str(WORKLOADS[name].rounds)]
            with tempfile.TemporaryDirectory() as scratch:
                cost = measure(command, Path(scratch))
            if tool not in best or cost.seconds < best[tool].seconds:
                best[tool] = cost
            if best["native"].output not in cost.output:
                sys.exit(f"{name} printed {cost.output!r} under {tool}")
    return best


def geometric_mean(values: tuple[float | None, ...]) -> float | None:
    known = [value for value in values if value]
    return statistics.geometric_mean(known) if known else None


def print_table(title: str, rows: dict[str, dict[str, float]]) -> None:
    tools = [tool for tool in next(iter(rows.values())) if tool != "native"]
    pairs = [(tool, "native") for tool in tools]
    if title == "CPU time":
        pairs += [pair for pair in RIVALS.items() if set(pair) <= set(tools)]
    columns = [tool if base == "native" else f"{tool} / {base}" for tool, base in pairs]
    ratios = {name: [row[tool] / row[base] if tool in row and base in row else None
                     for tool, base in pairs] for name, row in rows.items()}
    ratios["geometric mean"] = [geometric_mean(column) for column in zip(*ratios.values())]
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, values in ratios.items():
        print(f"| {name} | {' | '.join(f'{value:.2f}' if value else '' for value in values)} |")


def least(options: argparse.Namespace, command: list[str], folder: Path) -> Cost:
    return min((measure(command, folder) for _ in range(options.repeats)),
               key=lambda cost: cost.seconds)


def print_pair(options: argparse.Namespace, folder: Path) -> None:
    count = 40_000_000
    ns = {"native": math.inf, "ours": math.inf}
    for kind in ns:
        build(options, Workload("pair.c", 0), kind, folder / kind)
    for _ in range(options.repeats):
        for kind in ns:
            cost = measure([str(folder / kind / "program"), str(count)], folder / kind)
            ns[kind] = min(ns[kind], cost.seconds / count * 1e9)
    print(f"\nA malloc and free: {ns['ours'] / ns['native']:.2f} times "
          f"glibc's {ns['native']:.1f} ns, which adds {ns['ours'] - ns['native']:.1f} ns")


def measure_load(options: argparse.Namespace, program: Path, kind: str,
                 count: int) -> tuple[Cost, Cost, int]:
    """Gives the cost of the run and of its report, and the size of its profile."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        running = least(options, ["env", "GPU_MEMPROF_OPTIONS=output=load.prof", str(program), kind,
                                  str(count)], folder)
        tool = str(options.build / "bin/gpu-memprof")
        report = least(options, [tool, "report", "load.prof"], folder)
        return running, report, (folder / "load.prof").stat().st_size


def print_scaling(options: argparse.Namespace, folder: Path) -> None:
    for kind in ("ours", "detail"):
        build(options, Workload("loads.c", 0), kind, folder / kind)
    print("\n| Ten times the | From | Run | `report` | Bytes each: RSS | File | `report`'s RSS |")
    print("|---|" + "--:|" * 6)
    for name, count in LOADS.items():
        program = folder / ("detail" if name == "quarantine" else "ours") / "program"
        run_1, report_1, file_1 = measure_load(options, program, name, count)
        run_10, report_10, file_10 = measure_load(options, program, name, 10 * count)
        more_bytes = [1024 * (run_10.peak_kib - run_1.peak_kib), file_10 - file_1,
                      1024 * (report_10.peak_kib - report_1.peak_kib)]
        print(f"| {name} | {count:,} | {run_10.seconds / run_1.seconds:.1f} | "
              f"{report_10.seconds / report_1.seconds:.1f} | "
              + " | ".join(f"{max(more, 0) // (9 * count):,}" for more in more_bytes) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--llvm", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tools", type=lambda text: ["native", *text.split(",")],
                        default=list(TOOLS), help=f"some of {','.join(list(TOOLS)[1:])}")
    parser.add_argument("workloads", nargs="*", help=f"some of {' '.join(WORKLOADS)} pair scaling")
    options = parser.parse_args()
    os.environ["GLIBC_TUNABLES"] = GLIBC_TUNABLES
    names = options.workloads or [*WORKLOADS, "pair", "scaling"]
    for unknown in set(names) - {*WORKLOADS, "pair", "scaling"} | set(options.tools) - set(TOOLS):
        parser.error(f"there is no workload or tool named {unknown}")
    kinds = list(dict.fromkeys(TOOLS[tool][0] for tool in options.tools))

    tables: dict[str, dict[str, dict[str, float]]] = {}
    for name in filter(WORKLOADS.__contains__, names):
        print(f"measuring {name}", file=sys.stderr)
        folder = options.build / "bench" / name
        compiling = {kind: build(options, WORKLOADS[name], kind, folder / kind) for kind in kinds}
        costs = run(options, name, folder)
        figures: dict[str, dict[str, float]] = {
            "CPU time": {tool: cost.seconds for tool, cost in costs.items()},
            "Peak RSS": {tool: cost.peak_kib for tool, cost in costs.items()},
            "Compile time": compiling,
            "Code size": {kind: code_bytes(options.llvm, folder / kind / "program")
                          for kind in kinds},
        }
        for title, row in figures.items():
            tables.setdefault(title, {})[name] = row
    for title, rows in tables.items():
        print_table(title, rows)
    if "pair" in names:
        print_pair(options, options.build / "bench" / "pair")
    if "scaling" in names:
        print_scaling(options, options.build / "bench" / "scaling")


if __name__ == "__main__":
    main()
