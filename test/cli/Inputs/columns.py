"""Prints the named columns of the CSV on standard input."""

import csv
import sys

for row in csv.DictReader(sys.stdin, strict=True):
    assert None not in row and None not in row.values(), row
    print("|".join(row[name] for name in sys.argv[1:]))
