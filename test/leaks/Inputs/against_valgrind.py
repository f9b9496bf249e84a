"""Compares a profile with what Valgrind's tools say of the same run.

usage: against_valgrind.py memcheck|massif|dhat PROFILE PROGRAM [ARGS]
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Sequence

tool, profile, *command = sys.argv[1:]
theirs_path = Path(f"{profile}.{tool}")


def export(format: str) -> str:
    return subprocess.check_output(["gpu-memprof", "export", "-f", format, profile], text=True)


def valgrind(*options: str) -> str:
    # Without these, Valgrind has the C and C++ libraries free their own blocks at exit.
    subprocess.run(["valgrind", f"--tool={tool}", "--run-libc-freeres=no", "--run-cxx-freeres=no",
                    *options, *command], check=True, capture_output=True)
    return theirs_path.read_text()


def memcheck() -> Sequence[object]:
    log = valgrind("--leak-check=full", "--undef-value-errors=no", f"--log-file={theirs_path}")
    rows = re.findall(r"(\w+)(?: lost)?: (\d+) bytes in (\d+) blocks", log.replace(",", ""))
    theirs = {kind: {"bytes": int(size), "blocks": int(blocks)} for kind, size, blocks in rows}
    del theirs["exit"]
    return json.loads(export("json"))["leaks"], theirs


def massif() -> Sequence[object]:
    theirs = valgrind("--peak-inaccuracy=0", "--heap-admin=0", f"--massif-out-file={theirs_path}")
    return [max(map(int, re.findall(r"mem_heap_B=(\d+)", text)))
            for text in (export("massif"), theirs)]


def dhat() -> Sequence[object]:
    texts = export("dhat"), valgrind(f"--dhat-out-file={theirs_path}")
    return [{key: sum(point[key] for point in json.loads(text)["pps"])
             for key in ("tb", "tbk", "gb", "gbk", "eb", "ebk")} for text in texts]


ours, theirs = globals()[tool]()
print(f"ours:   {ours}\ntheirs: {theirs}")
assert ours == theirs
