# The kernel table. Each file is compiled for each of its item widths, in 64-bit words, and for
# each subset of the capabilities that it reads. That gives the CUDA fatbins, the OpenCL options
# and the host's `topsel_kernel_*` records.
shuffle = 1
exact_divide = 2
kernel_table = {
  'topk': {'kernels': ['topk_best', 'topk_radix'], 'words': [1, 2, 3], 'reads': shuffle},
  'sort': {'kernels': ['sort_pieces', 'sort_merge', 'sort_copy', 'sort_offsets'],
           'words': [1, 2, 3], 'reads': shuffle},
  'gather': {'kernels': ['gather']},
  'collect': {'kernels': ['clear', 'collect'], 'words': [1, 2]},
  'filter': {'kernels': ['filter'], 'reads': exact_divide},
  'emit': {'kernels': ['emit']},
  'nms': {'kernels': ['nms_greedy'], 'reads': shuffle + exact_divide},
  'iou': {'kernels': ['iou'], 'reads': exact_divide},
  'probe': {'kernels': ['probe_scan', 'probe_best'], 'words': [1, 2, 3], 'reads': shuffle,
            'for_tests': true},
}

embed = files('../scripts/embed_kernels.py')
kernel_sources = []
test_kernel_sources = []
kernel_ids = []
kernel_variants = []
foreach name, entry : kernel_table
  for_tests = entry.get('for_tests', false)
  source = files(for_tests ? f'../tests/@name@.c' : f'@name@.c')
  reads = entry.get('reads', 0)
  embed_args = []
  fatbins = []
  foreach words : entry.get('words', [1])
    foreach has_shuffle : reads % 2 == 1 ? [0, 1] : [0]
      foreach has_divide : reads / 2 % 2 == 1 ? [0, 1] : [0]
        capabilities = has_shuffle * shuffle + has_divide * exact_divide
        variant = f'@name@_w@words@_c@capabilities@'
        defines = [f'-DTOPSEL_ITEM_WORDS=@words@', f'-DTOPSEL_HAS_SHUFFLE=@has_shuffle@',
                   f'-DTOPSEL_HAS_EXACT_DIVIDE=@has_divide@']
        kernel_variants += {'name': variant, 'source': source, 'defines': defines}
        embed_args += ['--variant=@0@:@1@:@2@'.format(words, capabilities, ' '.join(defines))]
        if nvcc.found()
          fatbins += custom_target(
            input: source, output: variant + '.fatbin', depfile: variant + '.d',
            command: [nvcc, nvcc_args, defines, '-I', meson.current_source_dir(),
                      '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
        endif
      endforeach
    endforeach
  endforeach
  embedded = custom_target(
    input: source, output: name + '_embedded.c', depfile: name + '_embedded.d',
    command: [python, embed, '@INPUT@', '@OUTPUT@', '@DEPFILE@', embed_args,
              '--include', meson.current_source_dir(), meson.project_source_root() / 'kernels_cl',
              '--kernels', entry['kernels'], '--fatbins', fatbins])
  test_kernel_sources += for_tests ? [embedded] : []
  kernel_sources += for_tests ? [] : [embedded]
  foreach kernel : entry['kernels']
    kernel_ids += 'topsel_kernel_' + kernel
  endforeach
endforeach

configure_file(input: 'kernels.h.in', output: 'kernels.h',
               configuration: {'kernels': ', '.join(kernel_ids)})
