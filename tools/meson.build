tool = executable('topsel', 'devices.c', 'main.c', 'plan.c', 'presets.c', 'selftest.c',
                  dependencies: [topsel_dep, oracle_dep, jansson],
                  install: true,
                  install_rpath: '$ORIGIN/..' / get_option('libdir'))
