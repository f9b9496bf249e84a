"""Compares the CPU device's own declarations of CUDA with a toolkit's real headers.

usage: cuda_abi.py RUNTIME_SOURCE_DIR LIBRARY CUDA_ROOT

The device gives many of HIP's constants, structs and calls to CUDA as they are, so those are
compared under CUDA's names. It prints what differs or is not defined, and then how many agree.
"""

import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "hip" / "Inputs"))
from abi import clang, compare, evaluate, expressions, signatures  # noqa: E402

THEIR_HEADERS = """
#include <cuda_runtime_api.h>
#if CUDART_VERSION >= 13000
#define cudaDeviceProp13 cudaDeviceProp
#else
#define cudaDeviceProp12 cudaDeviceProp
#endif
"""
# Those of HIP's that CUDA's calls are passed on with.
SHARED = ("hip(Error|Memcpy|StreamCapture|GraphNodeType|GraphExecUpdate|GraphInstantiateFlag"
          "|MemAttach|MemAdvise|StreamNon|EventDis|CpuDev|Pos|Extent|PitchedPtr|MemLocation"
          "|LaunchConfig|HostNodeParams|MemAllocNodeParams|MemPoolAttr)")


def with_tags(wanted: list[str], their_text: str) -> list[str]:
    """Most of CUDA's structs have no typedef."""
    tags = set(re.findall(r"struct (\w+)", their_text)) | {"cudaDeviceProp12", "cudaDeviceProp13"}
    return [re.sub(rf"\((?=({'|'.join(tags)})\b)", "(struct ", each) for each in wanted]


def main() -> None:
    runtime, library, root = sys.argv[1:]
    device = Path(runtime) / "cpu-device"
    our_flags, their_flags = ["-D_GNU_SOURCE", f"-I{device}", f"-I{runtime}"], [f"-I{root}/include"]
    their_text = clang(THEIR_HEADERS, "-E", "-P", "-dD", *their_flags)
    known = set(re.findall(r"\w+", their_text))
    known |= {"hip" + name[4:] for name in known if re.match(SHARED, "hip" + name[4:])}

    headers = [device / "api/hip_abi.h", device / "graph/graph_abi.h", device / "cuda/cuda_abi.h"]
    wanted = expressions("".join(header.read_text() for header in headers), known - {"dim3"})
    wanted.remove("sizeof(cudaPointerAttributes)")  # Ours is only its start.
    in_cuda = with_tags([re.sub(r"\bhip", "cuda", each) for each in wanted], their_text)
    compare("values", dict(zip(wanted, evaluate(f'#include "{headers[-1]}"', wanted, our_flags))),
            dict(zip(wanted, evaluate(THEIR_HEADERS, in_cuda, their_flags))))

    declared = set(re.findall(r"extern [^;(]*?\b(cuda\w+)\s*\(", their_text))
    defined = subprocess.check_output(["llvm-nm", "-DjU", library], text=True).split()
    for name in sorted(declared - set(defined)):
        print("undefined:", name)

    lists = re.findall(r"^ +same (.*)", (device / "cuda/same_calls.S").read_text(), re.M)
    names = sorted(declared & {"cuda" + name for name in ", ".join(lists).split(", ")})
    ours: dict[str, object] = {}
    for source in sorted([*device.glob("api/*.c"), *device.glob("graph/*.c")]):
        ours.update(signatures(f'#include "{source}"', our_flags))
    theirs = signatures(f"{THEIR_HEADERS}void *all[] = {{{', '.join(names)}}};", their_flags)
    compare("signatures", {name: ours["hip" + name[4:]] for name in names},
            {name: theirs[name] for name in names})


if __name__ == "__main__":
    main()
