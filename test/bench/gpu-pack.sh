#!/bin/bash
# Packs the GPU tests and the overhead benchmark into a folder that runs on a machine with a GPU
# and no compiler: copy it there, and start its `run`.
# usage: test/bench/gpu-pack.sh FOLDER [sm_90 | gfx90a | ... | cpu] [BUILD_DIR]
set -euo pipefail
tests=$(dirname "$(dirname "$(realpath "$0")")")
if [[ $# = 0 || -e $1 ]]; then
  echo "usage: $0 NEW_FOLDER [sm_90 | gfx90a | ... | cpu] [BUILD_DIR]" >&2
  exit 2
fi
pack=$(realpath -m "$1") arch=${2:-sm_90}
bin=$(realpath "${3:-$tests/../build}")/bin
export PATH=$bin:$PATH
target=(--offload-arch="$arch") sizes="268435456 4096"
case $arch in
sm_*) target+=(-fgpu-memprof-device=nvidia) ;;
gfx*) target+=(-fgpu-memprof-device=amd) ;;
*) target=(-fgpu-memprof-device=cpu) sizes="4194304 256" ;;
esac
mkdir -p "$pack"/{bin,lib}
cd "$pack"

build() {
  echo "building $1"
  gpu-memprof-clang++ "${target[@]}" -o "bin/$1" "${@:2}"
}
shapes=$tests/device/pointers-of-every-shape.hip
streams=$tests/device/Inputs/streams.hip
build shapes-O0 -O0 -fgpu-memprof "$shapes"
build shapes -O2 -fgpu-memprof "$shapes"
build shapes-naive -O2 -fgpu-memprof-naive "$shapes"
build shapes-detail -O2 -fgpu-memprof-detail "$shapes"
build streams -O2 -fgpu-memprof "$streams"
build overhead-plain -O2 "$tests/bench/gpu-overhead.hip"
build overhead -O2 -fgpu-memprof "$tests/bench/gpu-overhead.hip"
echo "$sizes" >sizes

# The GPU has no symboliser to match lines with, so it must agree with the CPU device, whose
# profile is checked here against the counts in the source.
for source in "$shapes" "$streams"; do
  name=$([[ $source = "$shapes" ]] && echo shapes || echo streams)
  gpu-memprof-clang++ -fgpu-memprof -fgpu-memprof-device=cpu -O2 "$source" -o reference
  GPU_MEMPROF_OPTIONS=output=$name.expected ./reference
  /usr/bin/python3 "$tests/Inputs/expect.py" "$source" "$name.expected"
done
rm reference

cp "$bin/gpu-memprof" "$tests/device/Inputs/same-counts.sh" bin/
cp "$tests/bench/gpu-pack-run.sh" run
# glibc and AMD's runtime have to be the machine's own.
ldd bin/gpu-memprof bin/overhead | awk '$3 ~ /^\// { print $3 }' | sort -u |
  grep -E 'lib(gpu-memprof|cudart|glib|pcre|jansson|dw|elf|z|lzma|bz2|zstd)[-.0-9]' | xargs cp -L -t lib
strip --strip-debug bin/gpu-memprof lib/libgpu-memprof*
echo "$pack holds $(du -sm . | cut -f1) MiB; on the machine with the GPU, start $(basename "$pack")/run"
