#!/bin/bash
# What -fgpu-memprof-use gains with the fallback allocator, on the two catalogues of test/pgo.
# usage: test/bench/hints.sh [BUILD_DIR]
set -euo pipefail
tests=$(dirname "$(dirname "$(realpath "$0")")")
PATH=$(realpath "${1:-$tests/../build}")/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# build OUTPUT FLAG...
build() {
  "${compiler[@]}" -O2 "${@:2}" -w -DHELPERS -c "$source" -o helpers.o
  "${compiler[@]}" -O2 "${@:2}" -w "$source" helpers.o -o "$1"
}

# The share of cold bytes that are apart, the pages with hot blocks, and the seconds of the walks.
best_of_three() {
  for _ in 1 2 3; do LD_PRELOAD=$2 "$1" 100000 100; done | tr -d , | sort -g -k11 |
    awk 'NR == 1 { print $6, $9, $11 }'
}

gpu-memprof-clang -fgpu-memprof -shared -fPIC "$tests/Inputs/fake_clock.c" -o clock.so
echo "| Program | Allocator | Cold bytes apart | Hot pages | Ratio | CPU time of the walks | Ratio |"
echo "|---|---|--:|--:|--:|--:|--:|"
for language in C++17 C; do
  compiler=(gpu-memprof-clang) source=$tests/pgo/Inputs/catalogue.c
  [[ $language == C ]] || compiler=(gpu-memprof-clang++ -std=c++17) source+=pp
  build profiled -fgpu-memprof -Wl,--no-as-needed,"$work/clock.so"
  GPU_MEMPROF_OPTIONS=output=run.prof:checkpoint_ms=5 ./profiled 200 4000 >/dev/null
  gpu-memprof export --format pgo -o hints run.prof 2>/dev/null
  build plain
  build hinted -fgpu-memprof-use=hints
  for allocator in glibc jemalloc; do
    preload=
    [[ $allocator == glibc ]] || preload=lib$allocator.so
    echo "$language $allocator $(best_of_three ./plain "$preload") $(best_of_three ./hinted "$preload")" |
      awk '{ printf "| %s | %s | %s → %s | %d → %d | %.1f | %.2f → %.2f s | %.1f |\n",
                    $1, $2, $3, $6, $4, $7, $4 / $7, $5, $8, $5 / $8 }'
  done
done

# What a program pays that does nothing but allocate, and has no cold block.
churn=(gpu-memprof-clang++ -O2 -w "$tests/bench/host/churn.cpp")
"${churn[@]}" -fgpu-memprof -o profiled
GPU_MEMPROF_OPTIONS=output=run.prof ./profiled >/dev/null
gpu-memprof export --format pgo -o hints run.prof 2>/dev/null
"${churn[@]}" -o plain
"${churn[@]}" -fgpu-memprof-use=hints -o hinted
least_time() { for _ in 1 2 3; do command time -f %U "$1" 20 2>&1 >/dev/null; done | sort -g | sed -n 1p; }
echo "$(least_time ./plain) $(least_time ./hinted)" |
  awk '{ printf "\nchurn: %.2f s plain, %.2f s hinted, ratio %.2f\n", $1, $2, $2 / $1 }'
