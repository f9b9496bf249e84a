#!/bin/sh
# usage: kernels.sh VARIANT [COMMAND...]
# Builds library.hip in one way, once for all tests. Runs COMMAND with it, or prints its folder.
set -eu
variant=$1 folder=$KERNELS/$1 source=$(dirname "$0")/library.hip
shift
output=libkernels.so
case $variant in
merged) flags="-fgpu-memprof -shared" ;;
naive) flags="-fgpu-memprof-naive -shared" ;;
detail) flags="-fgpu-memprof-detail -shared" ;;
plain) flags=-shared ;;
object) flags="-fgpu-memprof -c" output=kernels.o ;;
naive-object) flags="-fgpu-memprof-naive -c" output=kernels.o ;;
module) flags="-fgpu-memprof -c --cuda-device-only" output=kernels.co ;;
esac
driver=$(command -v gpu-memprof-clang++)
mkdir -p "$folder"
(
  flock 9
  if [ ! -e "$folder/$output" ] || [ -n "$(find "$driver" "$(dirname "$source")" \
    "$(dirname "$driver")/../lib" -newer "$folder/$output")" ]; then
    # shellcheck disable=SC2086
    "$driver" $flags $CPU_DEVICE -nogpuinc -DLEAN -O2 -g -fPIC "$source" -o "$folder/$output"
  fi
) 9>"$folder/lock"
[ $# = 0 ] || LD_LIBRARY_PATH=$folder exec "$@"
echo "$folder"
