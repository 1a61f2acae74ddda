# Each checks its own result, and exits with 77 where it has no device.
example_needs = {'detect': [], 'lidar': [libm], 'polylines': [libm], 'opencl_queue': [opencl],
                 'cuda_graph': [cuda_runtime]}
examples = {}
foreach name, needs : example_needs
  if needs.length() == 0 or needs[0].found()
    examples += {name: executable(name, name + '.c', dependencies: [topsel_dep, needs])}
    test(name, examples[name], suite: 'examples', timeout: 300)
  endif
endforeach
foreach count : ['500', '100000']
  test('polylines ' + count, examples['polylines'], args: count, suite: 'examples', timeout: 300)
endforeach

# Two ranks on this machine: with ties, with a short shard, and with an empty one and too few in all.
mpi = dependency('ompi-c', required: false, include_type: 'system')
mpirun = find_program('mpirun', required: false)
if mpi.found() and mpirun.found()
  mpi_topk = executable('mpi_topk', 'mpi_topk.c', dependencies: [topsel_dep, mpi])
  foreach sizes : [['100000', '250'], ['4000', '1500'], ['3', '5']]
    test('mpi_topk ' + ' '.join(sizes), mpirun, suite: 'examples', timeout: 300,
         args: ['-n', '2', '--oversubscribe', '--allow-run-as-root', mpi_topk, sizes])
  endforeach
endif
