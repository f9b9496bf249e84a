#!/bin/bash
# The host's time for a launch on the CPU device, with 100 and with 10,000 live blocks.
# The targets: a ratio of at most 1.5, and under 2 µs more than the plain build in the first tier.
# usage: test/bench/launches.sh [BUILD_DIR]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
bin=$(realpath "${1:-$here/../../build}")/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for flag in -fno-gpu-memprof -fgpu-memprof; do
  "$bin/gpu-memprof-clang++" -O2 -fgpu-memprof-device=cpu "$flag" -nogpuinc -DLEAN \
    "$here/launches.hip" -o "bench$flag"
done

# usage: row LABEL PROGRAM TIER BLOCKS CHURN
row() {
  export GPU_MEMPROF_OPTIONS=output=bench.prof:first_tier=$3
  echo "$1 $4 $5 $("./$2" "$4" 100 "$5") $("./$2" "$4" 10000 "$5")" |
    awk '{ printf "%-8s %-8s %-6s %10.2f %10.2f %7.2fx\n", $1, $2, $3, $4, $5, $5 / $4 }'
}

printf '%-24s %11s %11s %8s\n' '' '100: µs' '10,000: µs' ratio
for churn in still churn; do
  row plain bench-fno-gpu-memprof 1 buffers "$churn"
  row formula bench-fgpu-memprof 1 buffers "$churn"
  row formula bench-fgpu-memprof 1 pool "$churn"
  row blocks bench-fgpu-memprof 2 buffers "$churn"
  row lookup bench-fgpu-memprof 3 buffers "$churn"
  row lookup bench-fgpu-memprof 3 pool "$churn"
done
