#!/bin/bash
# What -fgpu-memprof-use gains on interleaved hot and cold blocks, with the fallback allocator.
# usage: test/bench/hints.sh [BUILD_DIR]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
PATH=$(realpath "${1:-$here/../../build}")/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

build() { gpu-memprof-clang++ -O2 -flto=thin -fuse-ld=lld "$here/hints.cpp" "$@"; }
best_of_five() { for _ in 1 2 3 4 5; do "$1"; done | sort -g -k2 | sed -n 1p; }

build -fgpu-memprof -o profiled
GPU_MEMPROF_OPTIONS=output=run.prof ./profiled >/dev/null
gpu-memprof export --format pgo --cold-lifetime 0.05 -o hints run.prof
build -o plain
build -fgpu-memprof-use=hints -o hinted
echo "$(best_of_five ./plain) $(best_of_five ./hinted)" | awk '{
  printf "pages with hot blocks: %d plain, %d hinted, %.1fx fewer\n", $1, $3, $1 / $3
  printf "CPU time of the walk:  %.3f s plain, %.3f s hinted, %.1fx less\n", $2, $4, $2 / $4 }'
