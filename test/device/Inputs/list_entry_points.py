"""Lists every version of every function of libcuda, from the toolkit's cudaTypedefs.h.

usage: list_entry_points.py HEADER

Each line is ENTRY(name, first version, is for per-thread streams, exported symbol), oldest first.
"""

import re
import sys
from pathlib import Path


def main() -> None:
    found = re.findall(r"\*PFN_(cu\w+?)_v(\d{4,})(_pt..)?\)", Path(sys.argv[1]).read_text())
    entries = sorted({(name, int(version), stream) for name, version, stream in found})
    for name, version, stream in entries:
        number = sum(other == name and since <= version and not kind
                     for other, since, kind in entries)
        symbol = name + (f"_v{number}" if number > 1 else "") + stream
        print(f"ENTRY({name}, {version}, {int(bool(stream))}, {symbol})")


if __name__ == "__main__":
    main()
