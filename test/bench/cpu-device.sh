#!/bin/bash
# The CPU device's time for a launch of 1,048,576 work-items, plain and profiled.
# usage: test/bench/cpu-device.sh [BUILD_DIR]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
bin=$(realpath "${1:-$here/../../build}")/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for flag in -fno-gpu-memprof -fgpu-memprof; do
  "$bin/gpu-memprof-clang++" -O2 -fgpu-memprof-device=cpu "$flag" "$here/cpu-device.hip"
  echo -n "$flag: "
  ./a.out >"times$flag"
done
printf '%-14s %12s %12s %6s\n' kernel 'plain ms' 'profiled ms' ratio
paste times-fno-gpu-memprof times-fgpu-memprof |
  awk '{ printf "%-14s %12.4f %12.4f %5.2fx\n", $1, $2, $4, $4 / $2 }'
