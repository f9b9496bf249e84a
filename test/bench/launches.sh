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

# On one core, since the time of the device's locks varies with where its threads run.
taskset -cp "$(awk -F'[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)" $$ >/dev/null

# usage: row LABEL PROGRAM TIER BLOCKS CHURN
row() {
  export GPU_MEMPROF_OPTIONS=output=bench.prof:first_tier=$3
  for _ in {1..7}; do
    echo "$("./$2" "$4" 100 "$5") $("./$2" "$4" 10000 "$5")"
  done | awk -v label="$1" -v blocks="$4" -v churn="$5" '
    NR == 1 || $1 < few { few = $1 }
    NR == 1 || $2 < many { many = $2 }
    END { printf "%-8s %-8s %-6s %10.2f %10.2f %7.2fx\n", label, blocks, churn, few, many, many / few }'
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
