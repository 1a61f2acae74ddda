# shellcheck shell=bash
# Sourced by the other scripts, from the repository's root. Installs what is missing, on Debian 12
# or Ubuntu 22.04 and later.

tools=$PWD/.tools
PATH=$tools/bin:$PATH

as_root() {
    if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

need_packages() {
    local missing=() package
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    [[ ${#missing[@]} == 0 ]] && return
    echo "Installing with apt: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Python packages go into a virtual environment inside the checkout.
need_python_packages() {
    if [[ ! -x $tools/bin/pip ]]; then
        need_packages python3-venv
        /usr/bin/python3 -m venv "$tools"
    fi
    local package
    for package; do
        "$tools/bin/pip" install -q --no-index "$package" 2>/dev/null && continue
        echo "Installing into .tools: $package"
        "$tools/bin/pip" install -q "$package"
    done
}

# usage: need_conda_package FOLDER PACKAGE
need_conda_package() {
    [[ ! -s $tools/$1/conda-meta/history ]] || return 0
    local conda
    if ! conda=$(command -v micromamba mamba conda | head -n 1) || [[ -z $conda ]]; then
        echo "$2 comes from conda-forge: put micromamba, mamba or conda on PATH." >&2
        return 1
    fi
    echo "Installing into .tools: $2"
    "$conda" create -q -y -p "$tools/$1" --override-channels -c conda-forge "$2"
}

need_build_tools() {
    need_packages gcc libc6-dev python3 ninja-build pkg-config opencl-c-headers ocl-icd-libopencl1
    compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || need_packages pocl-opencl-icd
    [[ $(meson --version 2>/dev/null) == [1-9]* ]] || need_python_packages 'meson>=1.0'
    nvcc=$(PATH=$PATH:${CUDA_HOME:-}/bin:/usr/local/cuda/bin command -v nvcc || true)
    [[ -z $nvcc ]] || need_packages g++
}

# The compute capability of the first NVIDIA GPU, such as 90; nothing if there is none.
nvidia_gpu() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        grep -m 1 -xE '[0-9]+\.[0-9]' | tr -d . || true
}

# The library will not fall back from an NVIDIA GPU to the CPU unless it is told to.
choose_device() {
    [[ -z $nvcc && -z ${TOPSEL_DEVICE:-} && -n $(nvidia_gpu) ]] || return 0
    if /sbin/ldconfig -p | grep libnvidia-opencl >/dev/null; then
        echo "No nvcc: using the GPU through OpenCL."
        export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-libnvidia-opencl.so.1}
    else
        echo "No nvcc and no NVIDIA OpenCL driver: using opencl:0."
        export TOPSEL_DEVICE=opencl:0
    fi
}

# usage: configure FOLDER [MESON OPTION...]
# Builds CUDA kernels for one architecture: this machine's, or the oldest with its PTX.
configure() {
    local folder=$1 architecture
    shift
    architecture=$(nvidia_gpu)
    [[ -n $nvcc ]] && "$nvcc" --list-gpu-code | grep -x "sm_$architecture" >/dev/null ||
        architecture=75
    [[ ! -f $folder/build.ninja ]] || set -- --reconfigure "$@"
    meson setup "$folder" -Dgpu_architectures="$architecture" "$@" | grep -E 'CUDA +:|ERROR'
    choose_device
}
