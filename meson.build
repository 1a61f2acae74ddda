project('topsel', 'c',
        version: '0.1.0',
        license: 'Apache-2.0',
        meson_version: '>= 1.0',
        default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=3'])

cc = meson.get_compiler('c')
python = find_program('python3')
libm = cc.find_library('m')

# The host shares the kernels' arithmetic, which must not be contracted.
add_project_arguments('-D_POSIX_C_SOURCE=200809L', '-DCL_TARGET_OPENCL_VERSION=120',
                      '-ffp-contract=off', '-Wshadow', '-Wmissing-prototypes', '-Wvla',
                      language: 'c')

assert(cc.has_header('CL/cl.h'), 'the OpenCL headers are missing: install opencl-c-headers')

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

for_wheel = get_option('python') == 'wheel'
soversion = meson.project_version().split('.')[0]
topsel = shared_library('topsel',
                        link_whole: core,
                        dependencies: libm,
                        version: meson.project_version(),
                        soversion: soversion,
                        build_by_default: not for_wheel,
                        install: not for_wheel)
topsel_dep = declare_dependency(link_with: topsel, include_directories: public_include)
meson.override_dependency('topsel', topsel_dep)

if not for_wheel
  install_subdir('include/topsel', install_dir: get_option('includedir'))
  import('pkgconfig').generate(topsel, description: 'Top-k, sort and NMS on CUDA and OpenCL')
  subdir('cmake')
endif

subdir('oracle')
tool_option = get_option('tool').disable_auto_if(for_wheel or meson.is_subproject())
jansson = dependency('jansson', required: tool_option)
if jansson.found()
  subdir('tools')
endif
if get_option('python') != 'no'
  subdir('python/topsel')
endif

if get_option('bench')
  subdir('bench')
endif

# Only the tests and examples link these, as a caller would.
if get_option('examples') or get_option('tests')
  opencl = dependency('OpenCL', required: get_option('tests'))
  cuda_runtime = dependency('', required: false)
  if nvcc.found()
    cuda_runtime = declare_dependency(compile_args: cuda_include_args,
                                      link_args: cuda_link_args + ['-lcudart_static', '-lstdc++'])
  endif
  subdir('examples')
endif
if get_option('tests')
  subdir('tests')
endif

summary('CUDA', nvcc.found() ? 'architectures ' + ', '.join(cuda_architectures)
                             : 'no nvcc, so this build is OpenCL-only')
summary('The topsel tool', jansson.found() ? 'yes' : 'no; it needs Jansson (libjansson-dev)')
