project('topsel', 'c',
        version: '0.1.0',
        license: 'Apache-2.0',
        meson_version: '>= 1.0',
        default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'])

cc = meson.get_compiler('c')
python = find_program('python3')
libm = cc.find_library('m')

# The host shares the kernels' arithmetic, which must not be contracted.
add_project_arguments('-D_POSIX_C_SOURCE=200809L', '-DCL_TARGET_OPENCL_VERSION=120',
                      '-ffp-contract=off', '-Wshadow', '-Wmissing-prototypes', '-Wvla',
                      language: 'c')

cc.has_header('CL/cl.h', args: '-DCL_TARGET_OPENCL_VERSION=120', required: true)

public_include = include_directories('include')
private_include = include_directories('include', 'runtime', 'kernels_common')

subdir('kernels_cuda')
subdir('kernels_common')
subdir('runtime')
subdir('backends')

# The tests link this directly, to reach inside.
core = static_library('topsel_core', runtime_sources, backend_sources, kernel_sources,
                      include_directories: private_include,
                      c_args: backend_args + ['-DTOPSEL_VERSION="@0@"'.format(meson.project_version())],
                      gnu_symbol_visibility: 'hidden',
                      dependencies: libm,
                      pic: true)

topsel = shared_library('topsel',
                        link_whole: core,
                        dependencies: libm,
                        version: meson.project_version(),
                        soversion: 0)
topsel_dep = declare_dependency(link_with: topsel, include_directories: public_include)

# Only the tests and examples link these, as a caller would.
opencl = dependency('OpenCL', required: get_option('tests'))
cuda_runtime = dependency('', required: false)
if nvcc.found()
  cuda_runtime = declare_dependency(compile_args: cuda_include_args,
                                    link_args: cuda_link_args + ['-lcudart_static', '-lstdc++'])
endif

subdir('oracle')
subdir('examples')
cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found() and opencl.found()
  subdir('tests')
endif

summary('CUDA', nvcc.found() ? 'architectures ' + ', '.join(cuda_architectures)
                             : 'no nvcc, so this build is OpenCL-only')
