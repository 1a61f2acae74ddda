# Each checks its own result, and exits with 77 where it has no device.
example_needs = {'detect': [], 'lidar': [libm], 'opencl_queue': [opencl], 'cuda_graph': [cuda_runtime]}
examples = {}
foreach name, needs : example_needs
  if needs.length() == 0 or needs[0].found()
    examples += {name: executable(name, name + '.c', dependencies: [topsel_dep, needs])}
    test(name, examples[name], suite: 'examples', timeout: 300)
  endif
endforeach
