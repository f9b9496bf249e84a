"""Measures the commands on 100,000 contexts, and merge's memory on 1,000 ranks.

usage: reports.py BUILD_DIR
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "Inputs"))


def measure(*words: str) -> str:
    child = subprocess.Popen(["gpu-memprof", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"gpu-memprof {words[0]} failed")
    return f"{usage.ru_utime + usage.ru_stime:5.2f} s CPU, {usage.ru_maxrss / 1024:4.0f} MiB"


def profile(name: str, depth: int, **variables: str) -> None:
    options = {"GPU_MEMPROF_OPTIONS": f"output={name}"}
    subprocess.run(["./app", str(depth)], env=os.environ | options | variables, check=True)


def measure_page(path: Path) -> None:
    from browsers import chromium
    with chromium() as browser:
        def busy_seconds() -> float:
            metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return next(float(m["value"]) for m in metrics if m["name"] == "ThreadTime")

        def script(code: str) -> Callable[[], object]:
            return lambda: browser.execute_script(code)

        browser.get(path.as_uri())
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        for name, step in [
                (f"open a page of {path.stat().st_size >> 20} MiB", browser.refresh),
                ("search", script("go({q: 'lower'})")),
                ("clear the search", script("go({q: null})")),
                ("click a frame", script("document.querySelectorAll('.flame button')[3].click()")),
                ("each stack apart", script("go({'sites.stacks': 1})"))]:
            start, wall_start = busy_seconds(), time.monotonic()
            step()
            browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
            print(f"{name}: {time.monotonic() - wall_start:.2f} s until drawn, "
                  f"{busy_seconds() - start:.2f} s CPU")


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.argv[1]).resolve()}/bin:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run(["gpu-memprof-clang", "-fgpu-memprof", "-g", "-o", "app",
                        HERE / "reports.c"], check=True)
        profile("big.prof", 5)
        for words in ["report", "leaks", "export -f json", "export -f html -o big.html"]:
            print(f"{words:28} 100,000 contexts: {measure(*words.split(), 'big.prof')}")
        ranks = [f"{rank}.prof" for rank in range(1000)]
        for rank, name in enumerate(ranks):
            profile(name, 3, PMI_RANK=str(rank))
        # The symboliser needs more memory than the merge, and would hide it.
        for count in [2, 1000]:
            figures = measure("merge", "--no-symbolize", "-o", "job", *ranks[:count])
            print(f"merge {count:4} ranks of 1,000 contexts: {figures}, "
                  f"{os.path.getsize('job') >> 10} KiB written")
        measure_page(Path("big.html").resolve())


if __name__ == "__main__":
    main()
