# Written out here, since Meson's cmake module would need CMake at build time. The paths are
# relative, so an installed tree can move.
cmake_dir = get_option('libdir') / 'cmake' / 'topsel'
to_includedir = run_command(python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
                            get_option('prefix') / get_option('includedir'),
                            get_option('prefix') / cmake_dir, check: true).stdout().strip()
foreach name : ['topselConfig.cmake', 'topselConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, install_dir: cmake_dir, format: 'cmake@',
                 configuration: {'version': meson.project_version(), 'soversion': soversion,
                                 'to_includedir': to_includedir})
endforeach
