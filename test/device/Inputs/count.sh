#!/bin/sh
# usage: count.sh PROFILE COMMAND...
# Runs COMMAND with the merged kernels and with the oracle's, and compares the two.
set -eu
here=$(dirname "$0") profile=$1
shift
GPU_MEMPROF_OPTIONS=output=$profile "$here/kernels.sh" merged "$@"
GPU_MEMPROF_OPTIONS=output=$profile.naive "$here/kernels.sh" naive "$@"
"$here/same-counts.sh" "$profile" "$profile.naive"
