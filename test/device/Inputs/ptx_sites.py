"""Lists what each kernel's clone counts, from the IR of a naive build on standard input.

A line is the kernel's name, then for each site its kind and bytes, with "?" if it has a guard.
A site of "opaque" spoils one buffer, and "anything" all.
"""

import re
import sys

KINDS = ("read", "write", "atomic", "opaque")
KIND_SHIFT, BYTES_MASK = 18, 0xFFF  # See gpu_key_field.


def describe(function: str, site: int, amount: str) -> str:
    kind = KINDS[site >> KIND_SHIFT & 3]
    if kind == "opaque":
        return kind
    if function == "range_add":
        return f"{kind}:{amount if amount.isdigit() else 'n'}"
    return f"{kind}:{site & BYTES_MASK}{'' if amount == '1' else '?'}"


def main() -> None:
    for name, body in re.findall(r"^define[^\n]* @(\w+)__gpu_memprof_lookup\((.*?)^}",
                                 sys.stdin.read(), re.S | re.M):
        calls = re.findall(r"@__gpu_memprof_(naive_add|range_add)\(.*, i64 (\d+), i64 (\S+)\)",
                           body)
        sites = [describe(function, int(site), amount) for function, site, amount in calls]
        print(name, *sites, *["anything"] * ("store i32 1, ptr addrspace(1)" in body))


if __name__ == "__main__":
    main()
