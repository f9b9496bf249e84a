#!/bin/sh
# usage: same-counts.sh [--bytes] PROFILE PROFILE...
# Fails unless each launch made the same accesses to each buffer in all of them, or just moved the
# same bytes.
set -eu
columns='Dispatch_ID|Accesses|Reads|Writes|Bytes_Read|Bytes_Written'
if [ "$1" = --bytes ]; then
  columns='Dispatch_ID|Bytes_Read|Bytes_Written'
  shift
fi
# A launch's rows come in order of allocation. Quoted text may hold commas, so it goes first.
counts() {
  gpu-memprof export --format csv --per-buffer --no-symbolize "$1" | tr -d '\r' |
    sed 's/"[^"]*"//g' | awk -F, -v columns="^($columns)\$" '
      NR == 1 { for (i = 1; i <= NF; i++) wanted[i] = $i ~ columns }
      NR > 1 { for (i = 1; i <= NF; i++) if (wanted[i]) printf "%s ", $i; print "" }'
}
counts "$1" >"$1.counts"
grep -q ' [1-9]' "$1.counts" || { echo "$1 has no counts" >&2 && exit 1; }
first=$1
shift
for other; do
  counts "$other" | diff "$first.counts" -
done
