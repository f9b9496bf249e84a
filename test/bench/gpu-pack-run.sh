#!/bin/sh
# Runs the tests and the benchmark of the folder that gpu-pack.sh made. It needs glibc 2.35.
set -eu
pack=$(dirname "$(realpath "$0")")
export PATH="$pack/bin:$PATH" LD_LIBRARY_PATH="$pack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

failures=0
check() {
  name=$1
  shift
  if "$@"; then echo "pass: $name"; else echo "FAIL: $name" && failures=$((failures + 1)); fi
}
# Targets may split accesses differently, so only the bytes are compared across them.
moves_expected_bytes() {
  cp "$pack/$2.expected" . && GPU_MEMPROF_OPTIONS=output=$1.prof "$1" &&
    same-counts.sh --bytes "$2.expected" "$1.prof"
}

for program in shapes-O0 shapes shapes-naive shapes-detail; do
  check "$program moves the expected bytes" moves_expected_bytes "$program" shapes
done
check "merged counts equal the oracle's" same-counts.sh shapes-naive.prof shapes.prof
check "launches on several streams keep their own counts" moves_expected_bytes streams streams

read -r elements side <"$pack/sizes"
overhead-plain "$elements" "$side" >plain
GPU_MEMPROF_OPTIONS=output=overhead.prof overhead "$elements" "$side" >profiled
printf '\n%-26s %12s %12s %7s\n' '' plain profiled ratio
paste plain profiled | awk '{ printf "%-26s %12.4f %12.4f %6.2fx\n", $1, $2, $4, $4 / $2 }'
[ $failures = 0 ]
