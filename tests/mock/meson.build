# The real back ends on mock drivers, which run no kernel. The linker also hands the mock every
# host allocation.
wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'free', 'open_memstream', 'must_allocate',
                'topsel_load_library']
  wrapped += '-Wl,--wrap=' + name
endforeach
mocked = executable('topsel-mocked', 'mock.c', 'mock_heap.c', 'mock_opencl.c', 'test_mocked.c',
                    nvcc.found() ? ['mock_cuda.c'] : [],
                    c_args: backend_args + ['-Wno-unused-parameter'],
                    link_args: wrapped,
                    include_directories: [private_include, '..', '../../backends'],
                    link_with: core,
                    dependencies: [cmocka, oracle_dep])
test('mocked', mocked, suite: 'host', timeout: 300)
