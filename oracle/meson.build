# The naive oracle, and the cases that compare a device with it. They call only the public API, and
# include only the kernels' scalar maths and overlap functions.
oracle = static_library('oracle', 'array.c', 'case_table.c', 'checks.c', 'fixed_cases.c',
                        'oracle_boxes.c', 'oracle_head.c', 'oracle_rank.c', 'random_boxes.c',
                        'random_head.c', 'random_rank.c', 'rig.c',
                        include_directories: private_include,
                        build_by_default: false)
oracle_dep = declare_dependency(link_with: oracle, include_directories: '.', dependencies: libm)
