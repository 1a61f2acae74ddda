#!/usr/bin/env bash
# Runs the suite's small cases under Oclgrind, as a GPU with 16 KiB and groups of 64. Oclgrind
# reports races and bad accesses without failing, so any report fails here.
# usage: oclgrind.sh SUITE [ARGUMENT...]
set -euo pipefail
suite=$1
shift
[[ $# -gt 0 ]] || set -- --cases 4 collectives strategies topk sort cache
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# topsel opens the ICD loader itself, which passes over the library that `oclgrind` preloads.
find /usr/lib -name liboclgrind-rt-icd.so -print -quit >"$folder/oclgrind.icd"
OCL_ICD_VENDORS=$folder TOPSEL_DEVICE=opencl:0 TOPSEL_CACHE_DIR='' \
    OCLGRIND_DATA_RACES=1 OCLGRIND_UNIFORM_WRITES=1 OCLGRIND_LOCAL_MEM_SIZE=16384 \
    OCLGRIND_MAX_WGSIZE=64 OCLGRIND_COMPUTE_UNITS=4 \
    "$suite" --small "$@" 2>"$folder/report" | tee "$folder/output" || failed=1
head -n 100 "$folder/report"
grep -q 'Oclgrind Simulator' "$folder/output"
[[ -z ${failed:-} ]] && ! grep -qvE '^\[ +(PASSED|SKIPPED) +\]|SKIPPED TEST|^$' "$folder/report"
