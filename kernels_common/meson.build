# The kernel table. Each file is compiled for each of its shapes, and for each subset of the
# capabilities that it reads. A shape is [64-bit words in an item, items for each work-item]. That
# gives the CUDA fatbins, the OpenCL options and the host's `topsel_kernel_*` records. A file
# that is `only_solo` has just the serial variant.
shuffle = 1
exact_divide = 2
serial = 8 # one more variant, for OpenCL alone, whose groups are one work-item
any_width = [[1, 0], [2, 0], [3, 0]]
key_width = [[1, 0], [2, 0]]
from_keys = [[1, 32], [2, 8], [3, 8]]
from_keys_or_lists = from_keys + [[1, 8]]
kernel_table = {
  'topk_best': {'kernels': ['topk_best'], 'shapes': from_keys_or_lists,
                'reads': shuffle + serial},
  'topk_cells': {'kernels': ['topk_cells'], 'shapes': from_keys},
  'topk_funnel': {'kernels': ['topk_funnel', 'topk_buckets'], 'shapes': from_keys_or_lists,
                  'reads': shuffle + serial},
  'topk_lanes': {'kernels': ['topk_lanes'],
                 'shapes': [[1, 1], [1, 3], [1, 5], [1, 8], [2, 1], [2, 8], [3, 1], [3, 8]]},
  'topk_radix': {'kernels': ['topk_radix', 'topk_digits'], 'shapes': from_keys_or_lists,
                 'reads': shuffle + serial},
  'topk_sample': {'kernels': ['topk_sample_cut', 'topk_sample_cells'],
                  'shapes': [[1, 4], [2, 4], [3, 4]], 'reads': shuffle + serial},
  'topk_sieve': {'kernels': ['topk_sieve'], 'shapes': from_keys_or_lists, 'reads': serial},
  'sort': {'kernels': ['sort_tiles', 'sort_short'], 'shapes': any_width, 'reads': shuffle + serial},
  'sort_offsets': {'kernels': ['sort_offsets'], 'reads': shuffle},
  'sort_merge': {'kernels': ['sort_merge', 'sort_cuts'], 'shapes': any_width,
                 'reads': shuffle + serial},
  'sort_count': {'kernels': ['sort_count', 'sort_draw'], 'shapes': any_width},
  'sort_split': {'kernels': ['sort_split', 'sort_tally', 'sort_sum'], 'shapes': key_width,
                 'reads': shuffle},
  'sort_buckets': {'kernels': ['sort_buckets'], 'shapes': key_width, 'reads': shuffle},
  'topk_abreast': {'kernels': ['topk_abreast'], 'shapes': any_width, 'only_solo': true},
  'sort_abreast': {'kernels': ['sort_abreast'], 'shapes': key_width, 'only_solo': true},
  'sort_stretch': {'kernels': ['sort_tally_stretch', 'sort_scatter_stretch'], 'shapes': key_width,
                   'only_solo': true},
  'gather': {'kernels': ['gather']},
  'clear': {'kernels': ['clear']},
  'collect': {'kernels': ['collect'], 'shapes': [[1, 0], [2, 0]], 'reads': serial},
  'softmax': {'kernels': ['softmax'], 'reads': shuffle},
  'filter': {'kernels': ['filter'], 'reads': exact_divide},
  'classify': {'kernels': ['classify'], 'reads': shuffle + exact_divide},
  'join': {'kernels': ['join']},
  'pick': {'kernels': ['pick']},
  'emit': {'kernels': ['emit']},
  'nms_line_up': {'kernels': ['nms_line_up', 'nms_line_up_capped', 'nms_line_up_later'],
                  'reads': shuffle + exact_divide},
  'nms_pairs': {'kernels': ['nms_pairs'], 'reads': exact_divide},
  'nms_greedy': {'kernels': ['nms_greedy'], 'reads': shuffle + exact_divide},
  'nms_upright': {'kernels': ['nms_upright'], 'reads': shuffle + exact_divide},
  'nms_rotated': {'kernels': ['nms_rotated'], 'reads': shuffle + exact_divide},
  'nms_fast': {'kernels': ['nms_fast'], 'reads': shuffle + exact_divide},
  'nms_soft': {'kernels': ['nms_soft'], 'reads': shuffle + exact_divide},
  'cap': {'kernels': ['cap'], 'reads': shuffle},
  'triples': {'kernels': ['triples'], 'reads': shuffle},
  'extras': {'kernels': ['extras']},
  'iou': {'kernels': ['iou'], 'reads': exact_divide},
  'probe': {'kernels': ['probe_scan', 'probe_best'], 'shapes': any_width, 'reads': shuffle,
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
  subsets = []
  foreach has_shuffle : reads % 2 == 1 ? [0, shuffle] : [0]
    foreach has_divide : reads / 2 % 2 == 1 ? [0, exact_divide] : [0]
      subsets += has_shuffle + has_divide
    endforeach
  endforeach
  subsets += reads >= serial ? [serial] : []
  foreach capabilities : entry.get('only_solo', false) ? [serial] : subsets
    foreach shape : entry.get('shapes', [[1, 0]])
      words = shape[0]
      items = shape[1]
      variant = f'@name@_w@words@_i@items@_c@capabilities@'
      defines = []
      foreach macro, value : {'ITEM_WORDS': words, 'ITEMS': items, 'HAS_SHUFFLE': capabilities % 2,
                              'HAS_EXACT_DIVIDE': capabilities / 2 % 2,
                              'SOLO': capabilities / serial}
        defines += ['-D', f'TOPSEL_@macro@=@value@']
      endforeach
      kernel_variants += {'name': variant, 'source': source, 'defines': defines}
      embed_args += [f'--variant=@words@:@items@:@capabilities@:' + ' '.join(defines)]
      if nvcc.found() and capabilities != serial
        fatbins += custom_target(
          input: source, output: variant + '.fatbin', depfile: variant + '.d',
          command: [nvcc, nvcc_args, defines, '-I', meson.current_source_dir(),
                    '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
      endif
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
