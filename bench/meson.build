# The native parts of the benchmark, which loads each one that it finds.
shared_library('bench_oracle', link_whole: oracle, link_with: topsel, dependencies: libm)

add_languages('cpp', native: false)
shared_library('bench_opencl', 'native/opencl.cpp',
               cpp_args: ['-DCL_TARGET_OPENCL_VERSION=120', '-DBOOST_ALLOW_DEPRECATED_HEADERS'],
               dependencies: dependency('OpenCL'))

if nvcc.found()
  custom_target(input: 'native/cuda.cu', output: 'libbench_cuda.so', build_by_default: true,
                command: [nvcc, '-O3', '-shared', '-Xcompiler=-fPIC',
                          '-arch=sm_' + cuda_architectures[-1],
                          get_option('cccl') != '' ? ['-I', get_option('cccl')] : [],
                          '-o', '@OUTPUT@', '@INPUT@'])
endif
