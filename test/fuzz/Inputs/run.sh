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
  for seed in 1 2 3 4; do
    /usr/bin/python3 "$(dirname "$0")/../../Inputs/profile_writer.py" $seed "$corpus/$seed"
  done
  "$build/bin/gpu-memprof" merge -o "$corpus/merged" "$corpus/1" "$corpus/2" ;;
suppressions) printf '\357\273\277# known\r\nleak:^ns::*se$\r\n\r\nleak: a.c # old\n' >"$corpus/1" ;;
budget) printf 'peak.device <= 1.5 GiB\nleaks: 1,000\nfindings.leak < 2e3 # soon\n' >"$corpus/1" ;;
options) printf 'print_text=1:log_path="a b",exitcode=0x10 help' >"$corpus/1" ;;
esac
G_SLICE=always-malloc exec "$build/sanitized/fuzz-$parser" -close_fd_mask=2 -timeout=10 \
  -max_len=4096 -artifact_prefix="$work/$parser-" "$@" "$corpus"
