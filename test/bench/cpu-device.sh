#!/bin/bash
# The CPU device's time for a launch, plain and profiled, beside PoCL's for the same kernel.
# The target is at most twice PoCL's time, profiled.
# usage: test/bench/cpu-device.sh [BUILD_DIR]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
bin=$(realpath "${1:-$here/../../build}")/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for flag in -fno-gpu-memprof -fgpu-memprof; do
  "$bin/gpu-memprof-clang++" -O2 -fgpu-memprof-device=cpu "$flag" "$here/cpu-device.hip" \
    -lOpenCL -o "bench$flag"
done
./bench-fno-gpu-memprof "$here/cpu-device-kernels.h" >pocl
for flag in -fno-gpu-memprof -fgpu-memprof; do
  echo -n "$flag: "
  "./bench$flag" >"times$flag"
done
printf '%-14s %10s %10s %12s %16s\n' kernel 'PoCL ms' 'plain ms' 'profiled ms' 'profiled / PoCL'
paste pocl times-fno-gpu-memprof times-fgpu-memprof |
  awk '{ printf "%-14s %10.4f %10.4f %12.4f %15.2fx\n", $1, $2, $4, $6, $6 / $2 }'
