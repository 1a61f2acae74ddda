#!/usr/bin/env bash
# Runs the suite's small cases under Oclgrind, as a GPU with 16 KiB of local memory. Oclgrind
# reports races and bad accesses without failing, so any report fails here.
# usage: oclgrind.sh SUITE [ARGUMENT...]
set -euo pipefail
suite=$1
shift
[[ $# -gt 0 ]] || set -- --cases 12 collectives strategies topk sort nms detect
report=$(mktemp)
trap 'rm "$report"' EXIT
TOPSEL_DEVICE=opencl:0 oclgrind --data-races --uniform-writes --check-api --local-mem-size 16384 \
    --max-wgsize 128 --compute-units 4 --log "$report" "$suite" --small "$@"
head -n 100 "$report"
[[ ! -s $report ]]
