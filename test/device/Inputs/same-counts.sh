#!/bin/sh
# usage: same-counts.sh PROFILE PROFILE...
# Fails unless each launch made the same accesses to each buffer in all of them.
set -eu
# Accesses, reads, writes and bytes, by launch and by the buffer's place in order of allocation.
counts() {
  gpu-memprof export --format csv --per-buffer --no-symbolize "$1" | awk -F, '
    NR > 1 && $(NF - 6) != "" { print $1, $(NF - 6), $(NF - 5), $(NF - 4), $(NF - 3), $(NF - 2) }'
}
counts "$1" >"$1.counts"
[ -s "$1.counts" ] || { echo "$1 has no counts" >&2 && exit 1; }
first=$1
shift
for other; do
  counts "$other" | diff "$first.counts" -
done
