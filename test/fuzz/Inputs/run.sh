#!/bin/sh
# usage: run.sh BUILD_DIR WORK_DIR PARSER [LIBFUZZER OPTIONS]
# Seeds a corpus in WORK_DIR and fuzzes one parser: profile, suppressions, budget or options.
set -eu
build=$1 work=$2 parser=$3
shift 3
corpus=$work/$parser
mkdir -p "$corpus"
case $parser in
profile)
  tests=$(dirname "$0")/../..
  /usr/bin/python3 "$tests/Inputs/profile_writer.py" 2 "$work/random.prof"
  "$build/bin/gpu-memprof" merge --no-symbolize -o "$work/merged.prof" "$work/random.prof"
  # The last byte of an input chooses one of 20 things to do with the profile.
  for seed in "$work/random.prof" "$work/merged.prof" "$tests"/formats/Inputs/version-1.prof \
    "$tests"/formats/Inputs/version-2-brief.prof; do
    for use in $(seq 0 19); do
      { cat "$seed" && printf %b "\\0$(printf %o "$use")"; } >"$corpus/$(basename "$seed")-$use"
    done
  done ;;
suppressions) printf '\357\273\277# known\r\nleak:^ns::*se$\r\n\r\nleak: a.c # old\n' >"$corpus/1" ;;
budget) printf 'peak.device <= 1.5 GiB\nleaks: 1,000\nfindings.leak < 2e3 # soon\n' >"$corpus/1" ;;
options) printf 'print_text=1:log_path="a b",exitcode=0x10 help' >"$corpus/1" ;;
esac
# Recording each allocation's stack is slow. To see them for a crash, run the fuzzer on its file.
export G_SLICE=always-malloc
export ASAN_OPTIONS="malloc_context_size=0:quarantine_size_mb=4:${ASAN_OPTIONS:-}"
exec "$build/sanitized/fuzz-$parser" -close_fd_mask=2 -timeout=10 \
  -max_len=4096 -entropic_scale_per_exec_time=1 -artifact_prefix="$work/$parser-" "$@" "$corpus"
