"""Prints a line for each context of the JSON export on standard input, sorted by label."""

import json
import sys

print(*sorted(f"{row.get('label', '-')} {row['space']} allocs={row['allocs']} "
              f"bytes={row['bytes_allocated']} at_peak={row['bytes_at_peak']} "
              f"accesses={row.get('host', {}).get('accesses')}"
              for row in json.load(sys.stdin)["contexts"]), sep="\n")
