# Every build compiles the target. One that is instrumented for libFuzzer also links it.
fuzz_target = static_library('fuzz_target', 'draw.c', 'draw_head.c', 'target.c', '../spy.c',
                             include_directories: [private_include, '..'])
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('topsel-fuzz', link_whole: fuzz_target, link_with: core, dependencies: libm,
             link_args: '-fsanitize=fuzzer')
endif
