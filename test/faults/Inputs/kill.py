"""Kills a program at random moments, and holds its profile against what it says it had done.

usage: kill.py PROGRAM KILLS

The program keeps, in the file that it is given, how many blocks each of its threads has begun; each
block is 64 bytes and gets 10 accesses.
"""

import json
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def kill_once(program: str, folder: Path, delay: float) -> int:
    truth, profile = folder / "truth", folder / "profile"
    truth.write_bytes(bytes(4096))
    profile.unlink(missing_ok=True)
    options = f"output={profile}:checkpoint_ms={random.choice([1, 5, 500])}"
    with subprocess.Popen([program, truth], stdout=subprocess.PIPE,
                          env={**os.environ, "GPU_MEMPROF_OPTIONS": options}) as process:
        assert process.stdout
        process.stdout.read(1)
        time.sleep(delay)
        process.kill()
    begun = sum(struct.unpack("512q", truth.read_bytes()))
    text = subprocess.check_output(["gpu-memprof", "export", "--format=json", profile])
    export = json.loads(text)
    assert not export["complete"]
    seen = [each for each in export["contexts"] if each["stack"][0]["function"] == "malloc"]
    allocs: int = sum(context["allocs"] for context in seen)
    assert allocs <= begun, (allocs, begun)
    for context in seen:
        assert context["frees"] <= context["allocs"], context
        assert context["bytes_allocated"] == 64 * context["allocs"], context
        assert context["live_bytes"] <= context["peak_bytes"] <= 3 * 100 * 64, context
        assert context["host"]["accesses"] <= 10 * context["allocs"], context
    return allocs


def main() -> None:
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        seen = [kill_once(sys.argv[1], Path(folder), random.uniform(0, 0.3))
                for _ in range(int(sys.argv[2]))]
    print(f"{len(seen)} profiles opened, {sum(map(bool, seen))} with allocations, none too high")


if __name__ == "__main__":
    main()
