py = import('python').find_installation('python3', pure: false, modules: ['cffi'])
modules = files('__init__.py', '_calls.py', '_cupy.py', '_detector.py', '_dispatch.py', '_dlpack.py',
                '_framework.py', '_head.py', '_host.py', '_layout.py', '_library.py',
                '_operations.py', '_options.py', '_owned.py', '_place.py', '_plans.py', '_script.py',
                '_torch.py', '_torch_ops.py', 'py.typed')
package_dir = py.get_install_dir() / 'topsel'

# The package has its own copy of the library, which no other version on the system can replace.
python_library = shared_library('topsel_python', '_binding.c',
                                link_whole: core,
                                include_directories: public_include,
                                dependencies: libm,
                                link_args: '-Wl,-Bsymbolic',
                                install: for_wheel, install_dir: package_dir)
custom_target(input: ['../../include/topsel/topsel.h', '../../include/topsel/topsel_head.h',
                      '_binding.h', '../../include/topsel/topsel_init.h'],
              output: '_abi.py',
              command: [py, files('../../scripts/generate_abi.py'), '@INPUT@', '@OUTPUT@'],
              build_by_default: true,
              install: for_wheel, install_dir: package_dir)
if for_wheel
  py.install_sources(modules, subdir: 'topsel')
else
  foreach module : modules
    import('fs').copyfile(module)
  endforeach
endif
