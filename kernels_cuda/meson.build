# Finds nvcc, and decides how it compiles a kernel file.
cuda_home = run_command('printenv', 'CUDA_HOME', check: false).stdout().strip()
nvcc = find_program('nvcc', cuda_home / 'bin' / 'nvcc', '/usr/local/cuda/bin/nvcc',
                    required: get_option('cuda'))

cuda_architectures = []
if nvcc.found()
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  nvcc_args = ['-x', 'cu', '-fatbin', '-Xfatbin=-compress-all', '-fmad=false',
               '-I', meson.current_source_dir()]
  foreach architecture : get_option('gpu_architectures')
    if 'sm_' + architecture in known
      cuda_architectures += architecture
      nvcc_args += f'-gencode=arch=compute_@architecture@,code=sm_@architecture@'
    endif
  endforeach
  assert(cuda_architectures.length() > 0, 'this nvcc has none of the gpu_architectures')
  # The oldest architecture's PTX serves every GPU that has no machine code here.
  nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(cuda_architectures[0])
  nvcc_args += get_option('werror') ? ['-Werror=all-warnings'] : []

  # nvcc knows where its headers and libraries are, whichever way it was installed.
  cuda_include_args = []
  cuda_link_args = []
  dry_run = run_command(nvcc, '--dryrun', '-x', 'cu', '-c', '/dev/null', check: true).stderr()
  foreach line : dry_run.replace('"', '').split('\n')
    foreach word : line.startswith('#$ INCLUDES=') ? line.substring(12).split() : []
      cuda_include_args += word.startswith('-I') ? ['-isystem', word.substring(2)] : []
    endforeach
    cuda_link_args += line.startswith('#$ LIBRARIES=') ? line.substring(13).split() : []
  endforeach
endif
