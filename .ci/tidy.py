"""Runs clang-tidy on every C, C++, HIP and CUDA file that git tracks.

usage: tidy.py BUILD LLVM_PREFIX [FILE...]

What the build compiles gets the build's flags. A test's input gets those that its kind needs.
The CUDA toolkit is the one that .ci/lint has unpacked into BUILD.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SUFFIXES = (".c", ".cpp", ".hip", ".cu")
INCLUDES = ["runtime", "runtime/include", "test/Inputs", "test/device/Inputs",
            "/usr/share/duktape", "/usr/include/eigen3", "/usr/include/trilinos",
            "/usr/lib/x86_64-linux-gnu/openmpi/include"]
# How far the static analyser goes. Following each call into LLVM's and the C++ library's templates
# takes ten times as long, and its default number of steps in C three times.
C_DEPTH, CXX_DEPTH = "max-nodes=50000", "mode=shallow"


def input_flags(path: Path, cuda: Path) -> list[str]:
    flags = ["-D__GPU_MEMPROF__", "-w", *(f"-I{folder}" for folder in INCLUDES)]
    flags.append(f"-I{path.parent / 'Inputs'}")
    if "<hip/hip_runtime_api.h>" in path.read_text() and path.suffix == ".c":
        flags.append("-D__HIP_PLATFORM_AMD__")
    if path.parts[1] == "hip":
        flags.append("-Itest/cpu-device/Inputs")
    # As for hipcc, a .cpp file may be HIP.
    if path.suffix == ".hip" or "<hip/hip_runtime.h>" in path.read_text():
        flags += ["-xhip", "--cuda-host-only", "--rocm-path=/usr", "-nogpulib",
                  "-include", "tools/driver/include/hip_compat.h"]
    if path.suffix == ".cu":
        flags += ["-xcuda", "--cuda-host-only", f"--cuda-path={cuda}", "-nogpulib",
                  f"-isystem{cuda}/include/cccl"]
    elif "<cuda_runtime_api.h>" in path.read_text():
        flags.append(f"-isystem{cuda}/include")
    return flags


def main() -> int:
    build, llvm = Path(sys.argv[1]), Path(sys.argv[2])
    commands = json.loads((build / "compile_commands.json").read_text())
    built = {Path(command["file"]).resolve() for command in commands}
    names = sys.argv[3:] or subprocess.check_output(["git", "ls-files"], text=True).splitlines()
    # The slow languages first, so that no core is left with one at the end.
    paths = sorted((Path(name) for name in names if name.endswith(SUFFIXES)),
                   key=lambda path: path.suffix == ".c")

    def check(path: Path) -> bool:
        flags = (["-p", str(build)] if path.resolve() in built
                 else ["--", *input_flags(path, build / "cuda/13.0")])
        config = C_DEPTH if path.suffix == ".c" else CXX_DEPTH
        depth = [f"--extra-arg={word}"
                 for word in ("-Xclang", "-analyzer-config", "-Xclang", config)]
        done = subprocess.run([llvm / "bin/clang-tidy", "--quiet", *depth, path, *flags],
                              capture_output=True, text=True)
        if done.returncode:
            print(f"{path}:\n{done.stdout or done.stderr}", flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, paths))
    print(f"clang-tidy: {results.count(True)} files clean, {results.count(False)} not")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
