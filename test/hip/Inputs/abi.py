"""Compares the CPU device's own declarations of HIP with a version's real headers.

usage: abi.py RUNTIME_SOURCE_DIR LIBRARY HIP_ROOT

It prints each constant, member or signature that differs and each call that the library does not
define, and then how many of each agree. What this version does not declare is left out.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "device" / "Inputs"))
from signatures import signatures  # noqa: E402

THEIR_HEADERS = """
#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR >= 6
#undef hipGetDeviceProperties
#undef hipChooseDevice
#include <hip/hip_deprecated.h>
#define HIP6_MEMORY_UNREGISTERED hipMemoryTypeUnregistered
#define HIP6_MEMORY_HOST hipMemoryTypeHost
#define HIP6_MEMORY_DEVICE hipMemoryTypeDevice
#define HIP6_MEMORY_MANAGED hipMemoryTypeManaged
#else
#define hipDeviceProp_tR0000 hipDeviceProp_t
#define HIP5_MEMORY_HOST hipMemoryTypeHost
#define HIP5_MEMORY_DEVICE hipMemoryTypeDevice
#endif
#if HIP_VERSION >= 50700000
#define hipMemAllocationPropR0507 hipMemAllocationProp
#elif HIP_VERSION < 50300000
#define hipMemAllocationPropR0502 hipMemAllocationProp
#define hipGraphNodeTypeKernel (hipGraphNodeTypeKernel - 1)
#define hipGraphNodeTypeMemcpy (hipGraphNodeTypeMemcpy - 1)
#define hipGraphNodeTypeMemset (hipGraphNodeTypeMemset - 1)
#define hipGraphNodeTypeHost (hipGraphNodeTypeHost - 1)
#define hipGraphNodeTypeGraph (hipGraphNodeTypeGraph - 1)
#define hipGraphNodeTypeEmpty (hipGraphNodeTypeEmpty - 1)
#define hipGraphNodeTypeWaitEvent (hipGraphNodeTypeWaitEvent - 1)
#define hipGraphNodeTypeEventRecord (hipGraphNodeTypeEventRecord - 1)
#endif
"""


def clang(source: str, *flags: str) -> str:
    return subprocess.check_output(["clang", "-w", "-xc", "-", *flags], input=source, text=True)


def expressions(header: str, known: set[str]) -> list[str]:
    """Our header's constants, and the size of each struct and the place of each member."""
    text = re.sub(r"//.*", "", header)
    constants = re.findall(r"#define (\w+)", text)
    for body in re.findall(r"enum {(.*?)}", text, re.S):
        constants += re.findall(r"[A-Za-z]\w+", body)
    found = [name for name in constants if name in known]
    for body, struct in re.findall(r"typedef struct {(.*?)} (\w+);", text, re.S):
        if struct not in known:
            continue
        found.append(f"sizeof({struct})")
        for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            if member.startswith("unused"):
                continue
            is_memory_type = (struct, member) == ("hipPointerAttribute_t", "type")
            if is_memory_type and "HIP5_MEMORY_HOST" in known:
                continue  # HIP 5 calls it memoryType; the next member's place checks it.
            found.append(f"__builtin_offsetof({struct}, {member})")
    return found


def evaluate(headers: str, wanted: list[str], flags: list[str]) -> list[str]:
    prints = "".join(f'printf("%ld\\n", (long)({expression}));' for expression in wanted)
    with tempfile.TemporaryDirectory() as folder:
        source = f"{headers}\nint printf(const char *, ...);\nint main(void) {{ {prints} }}"
        clang(source, *flags, "-o", f"{folder}/print")
        return subprocess.check_output(f"{folder}/print", text=True).split()


def compare(what: str, ours: dict[str, object], theirs: dict[str, object]) -> None:
    for name in theirs:
        if ours[name] != theirs[name]:
            print(f"differs: {name}: ours {ours[name]}, theirs {theirs[name]}")
    print(sum(ours[name] == theirs[name] for name in theirs), what, "agree")


def main() -> None:
    runtime, library, root = sys.argv[1:]
    device = Path(runtime) / "cpu-device"
    our_flags = ["-D_GNU_SOURCE", f"-I{device}", f"-I{runtime}"]
    their_flags = ["-D__HIP_PLATFORM_AMD__", f"-I{root}/include"]
    their_text = clang(THEIR_HEADERS, "-E", "-P", "-dD", *their_flags)

    graph_header = device / "graph" / "graph_abi.h"
    header = (device / "api" / "hip_abi.h").read_text() + graph_header.read_text()
    wanted = expressions(header, set(re.findall(r"\w+", their_text)))
    compare("values", dict(zip(wanted, evaluate(f'#include "{graph_header}"', wanted, our_flags))),
            dict(zip(wanted, evaluate(THEIR_HEADERS, wanted, their_flags))))

    declared = set(re.findall(r"\b(?:hipError_t|int|char ?\*)\s*(hip\w+)\s*\(", their_text))
    defined = subprocess.check_output(["llvm-nm", "-DjU", library], text=True).split()
    for name in sorted(declared - set(defined)):
        print("undefined:", name)

    ours: dict[str, object] = {}
    for source in sorted([*device.glob("api/*.c"), *device.glob("graph/*.c")]):
        if source.name != "unsupported.c":
            ours.update(signatures(f'#include "{source}"', our_flags))
    names = sorted(declared & set(ours))
    theirs = signatures(f"{THEIR_HEADERS}void *all[] = {{{', '.join(names)}}};", their_flags)
    compare("signatures", ours, {name: theirs[name] for name in names})


if __name__ == "__main__":
    main()
