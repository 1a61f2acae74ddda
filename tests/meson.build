cmocka = dependency('cmocka')
suite = executable('topsel-tests', 'chain.c', 'suite.c', 'test_collectives.c', 'test_detect.c',
                   'test_errors.c', 'test_footprint.c', 'test_maths.c', 'test_nms.c',
                   'test_overlap.c', 'test_planner.c', 'test_recorded.c', 'test_runtime.c',
                   'test_sort.c', 'test_gather.c', 'test_strategies.c', 'test_topk.c',
                   'test_cuda.c', 'test_opencl.c', 'test_cache.c', 'test_profile.c', 'spy.c',
                   'test_overflow.c', 'test_bounds.c', 'test_digest.c', 'test_garbage.c',
                   'test_threads.c', 'test_soak.c', test_kernel_sources,
                   c_args: cuda_runtime.found() ? ['-DTOPSEL_HAS_CUDA_RUNTIME'] : [],
                   include_directories: [private_include, '../backends'],
                   link_with: core,
                   dependencies: [cmocka, oracle_dep, cuda_runtime, opencl])

foreach group : ['planner', 'footprint', 'maths', 'overlap', 'cache', 'bounds']
  test(group, suite, args: group, suite: 'host', timeout: 300)
endforeach
foreach group : ['strategies', 'collectives', 'topk', 'sort', 'gather', 'nms', 'detect', 'recorded',
                 'errors', 'overflow', 'runtime', 'profile', 'cuda', 'opencl', 'garbage']
  test(group, suite, args: group, suite: 'device', timeout: 900)
  test(group + ' (baseline)', suite, args: ['--baseline', group], suite: 'device', timeout: 900)
endforeach

foreach group : ['digest', 'threads', 'soak']
  test(group, suite, args: group, suite: 'device', timeout: 900)
endforeach

subdir('fuzz')
subdir('mock')

old_driver = shared_library('cuda', 'old_driver.c', soversion: 1, c_args: backend_args,
                            include_directories: [private_include, '../backends/cuda'])
test('library', find_program('library.sh'), args: [topsel, examples['detect'], old_driver], suite: 'host')

clang = find_program('clang', required: false)
foreach variant : clang.found() ? kernel_variants : []
  # The width of a wave matters only to the shuffles, which the probes have.
  foreach processor : variant['name'].startswith('probe') ? ['gfx1030', 'gfx906'] : ['gfx1030']
    test('@0@ for @1@'.format(variant['name'], processor), clang, suite: 'amd', timeout: 300,
         args: ['-x', 'cl', '-cl-std=CL1.2', '-target', 'amdgcn-amd-amdhsa', '-mcpu=' + processor,
                '-nogpulib', '-Xclang', '-finclude-default-header', '-Wall', '-Wextra', '-Werror',
                '-Wpedantic', # NVIDIA's compiler has no variadic macros
                '-Wno-pass-failed', # unrolling is a hint, which a compiler may decline
                '-I', meson.project_source_root() / 'kernels_cl',
                '-I', meson.project_source_root() / 'kernels_common',
                '-c', '-o', '/dev/null', variant['defines'], variant['source']])
  endforeach
endforeach

if find_program('oclgrind', required: false).found()
  test('oclgrind', find_program('oclgrind.sh'), args: suite, suite: 'oclgrind', timeout: 900,
       priority: 1)
endif

shared_library('wrong_compiler', 'wrong_compiler.c', dependencies: opencl,
               link_args: ['-Wl,--no-as-needed', '-lOpenCL'])

if get_option('python') == 'build'
  python_environment = {'PYTHONPATH': meson.project_build_root() / 'python',
                        'TOPSEL_BUILD': meson.project_build_root()}
  python_tests = {'detect.py': ['examples/detect.py'], 'package': ['-m', 'pytest', 'python/tests'],
                  'install': ['-m', 'pytest', 'tests/test_install.py']}
  python_tests += jansson.found() ? {'tool': ['-m', 'pytest', 'tests/test_tool.py'],
                                     'docs': ['-m', 'pytest', 'tests/test_docs.py']} : {}
  python_tests += get_option('bench') ? {'bench': ['-m', 'pytest', 'tests/test_bench.py']} : {}
  foreach name, arguments : python_tests
    test(name, py, args: arguments, suite: 'python', env: python_environment, timeout: 900,
         workdir: meson.project_source_root())
  endforeach
endif
