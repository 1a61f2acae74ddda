backend_sources = files('cuda/probe.c', 'imagined.c', 'loader.c', 'opencl/backend.c',
                        'opencl/build.c', 'opencl/cache.c', 'opencl/driver.c')
backend_args = []
if nvcc.found()
  backend_sources += files('cuda/backend.c', 'cuda/driver.c')
  backend_args += cuda_include_args
  backend_args += '-DTOPSEL_CUDA_ARCHITECTURES=' + ','.join(cuda_architectures)
else
  backend_sources += files('cuda/absent.c')
endif
