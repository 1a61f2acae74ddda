#!/usr/bin/env bash
# What libtopsel.so needs and exports, and what it says on a machine that cannot run it.
# usage: library.sh LIBRARY PROGRAM OLD_LIBCUDA
set -euo pipefail
library=$1 program=$2 old_driver=$3

fail() {
    echo "$1" >&2
    exit 1
}

needed=$(ldd "$library" | grep -vE 'linux-vdso|ld-linux|lib[cm]\.so' || true)
[[ -z $needed ]] || fail "links more than libc and libm: $needed"
readelf -d "$library" | grep 'SONAME.*libtopsel\.so\.[0-9]' >/dev/null || fail "has no soname"

declared=$(cat "$(dirname "$0")"/../include/topsel/*.h | tr '\n' ' ' |
    grep -oP 'TOPSEL_API [\w *]+?\Ktopsel_\w+(?=\()' | sort)
exported=$(nm -D --defined-only "$library" | awk '{ print $3 }' | sort)
diff <(echo "$declared") <(echo "$exported") || fail "the exports are not the headers' functions"

# Runs the program with no GPU in sight, and expects it to fail with this advice.
expect_advice() {
    local advice=$1 output
    shift
    output=$(env -u TOPSEL_DEVICE CUDA_VISIBLE_DEVICES= "$@" "$program" 2>&1) && fail "ran with $*"
    [[ $output == *"$advice"* ]] || fail "with $*, expected \"$advice\" in: $output"
}

empty=$(mktemp -d)
trap 'rmdir "$empty"' EXIT
expect_advice 'install ocl-icd-libopencl1' TOPSEL_OPENCL_LIBRARY="$empty/libOpenCL.so"
expect_advice 'pocl-opencl-icd' OCL_ICD_VENDORS="$empty" OCL_ICD_FILENAMES=
if [[ -f /etc/OpenCL/vendors/pocl.icd ]]; then
    expect_advice 'NVIDIA GPU cannot be used' OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd \
        LD_PRELOAD="$old_driver"
fi
