#!/bin/sh
# usage: compare-tiers.sh FIRST_SEED COUNT PREFIX [FLAG...]
# Runs random launches in each tier, and with a GPU's counting code, and compares their counts, by
# launch and by line, with the naive build's.
# Prints how many launches each tier serves by default.
set -eu
here=$(dirname "$0") prefix=$3
/usr/bin/python3 "$here/random_launches.py" "$1" "$2" "$prefix.hip"
shift 3
for build in memprof memprof-exact-waves memprof-naive; do
  # shellcheck disable=SC2086
  gpu-memprof-clang++ -fgpu-memprof "-fgpu-$build" ${CPU_DEVICE:--fgpu-memprof-device=cpu} \
    -nogpuinc -DLEAN -O2 -w "-I$here" "$@" "$prefix.hip" -o "$prefix.$build"
done
GPU_MEMPROF_OPTIONS=output=$prefix.naive.prof "$prefix.memprof-naive"
sites() {
  /usr/bin/python3 "$here/../../Inputs/sites.py" "$1"
}
sites "$prefix.naive.prof" >"$prefix.sites"
for build in memprof-exact-waves memprof; do
  for tier in 3 2 1; do
    GPU_MEMPROF_OPTIONS=output=$prefix.prof:first_tier=$tier "$prefix.$build"
    if ! "$here/same-counts.sh" "$prefix.naive.prof" "$prefix.prof" ||
      ! sites "$prefix.prof" | diff "$prefix.sites" -; then
      echo "-fgpu-$build differs with first_tier=$tier" >&2
      exit 1
    fi
  done
done
gpu-memprof export --format json --no-symbolize "$prefix.prof" | grep -o '"tier": *"[a-z]*"' | sort | uniq -c
