<abi-corpus version='2.1' soname='libtopsel.so.0'>
  <elf-function-symbols>
    <elf-symbol name='topsel_alloc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_context_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_context_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_context_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_context_imagine' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_cuda_adopt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_decode_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_decode_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_detect_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_detect_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_device_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_gather_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_gather_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_head_box_width' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_head_max_out' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_head_preset' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_head_set_classes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_head_set_grids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_iou_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_iou_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_last_error' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_nms_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_nms_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_opencl_adopt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_plan_alloc_workspace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_plan_describe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_plan_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_plan_workspace_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_preset_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_preset_tensor_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_profile_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_sort_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_sort_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_strategy_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_topk_plan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_topk_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_type_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_wait' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_wrap' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='topsel_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='absent.c' language='LANG_C11'>
    <pointer-type-def type-id='c2c91f44' size-in-bits='64' id='22360842'/>
    <pointer-type-def type-id='20f43441' size-in-bits='64' id='075513f9'/>
    <class-decl name='CUctx_st' is-struct='yes' visibility='default' is-declaration-only='yes' id='c2c91f44'/>
    <class-decl name='CUstream_st' is-struct='yes' visibility='default' is-declaration-only='yes' id='20f43441'/>
    <class-decl name='topsel_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='6d8d3c18'/>
    <function-decl name='topsel_cuda_adopt' mangled-name='topsel_cuda_adopt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_cuda_adopt'>
      <parameter type-id='22360842' name='cuda_context'/>
      <parameter type-id='075513f9' name='stream'/>
      <parameter type-id='d0913a5a' name='options'/>
      <parameter type-id='92b0574c' name='context'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='imagined.c' language='LANG_C11'>
    <class-decl name='topsel_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='6d8d3c19'/>
    <function-decl name='topsel_context_imagine' mangled-name='topsel_context_imagine' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_context_imagine'>
      <parameter type-id='256343e6' name='device'/>
      <parameter type-id='d0913a5a' name='options'/>
      <parameter type-id='92b0574c' name='context'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='backend.c' language='LANG_C11'>
    <typedef-decl name='cl_command_queue' type-id='ffab62bb' id='a3400861'/>
    <pointer-type-def type-id='d42c2e2b' size-in-bits='64' id='ffab62bb'/>
    <class-decl name='_cl_command_queue' is-struct='yes' visibility='default' is-declaration-only='yes' id='d42c2e2b'/>
    <class-decl name='topsel_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='6d8d3c1a'/>
    <function-decl name='topsel_opencl_adopt' mangled-name='topsel_opencl_adopt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_opencl_adopt'>
      <parameter type-id='a3400861' name='queue'/>
      <parameter type-id='d0913a5a' name='options'/>
      <parameter type-id='92b0574c' name='context'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='buffers.c' language='LANG_C11'>
    <enum-decl name='topsel_status' id='1006bd54'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_OK' value='0'/>
      <enumerator name='TOPSEL_ERROR_ARGUMENT' value='1'/>
      <enumerator name='TOPSEL_ERROR_UNSUPPORTED' value='2'/>
      <enumerator name='TOPSEL_ERROR_LIMIT' value='3'/>
      <enumerator name='TOPSEL_ERROR_NO_DEVICE' value='4'/>
      <enumerator name='TOPSEL_ERROR_MEMORY' value='5'/>
      <enumerator name='TOPSEL_ERROR_DEVICE' value='6'/>
      <enumerator name='TOPSEL_ERROR_LOST' value='7'/>
    </enum-decl>
    <class-decl name='topsel_buffer' size-in-bits='192' is-struct='yes' visibility='default' id='30b070a7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='handle' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offset' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_stream' size-in-bits='256' is-struct='yes' visibility='default' id='a9a67289'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='handle' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='wait_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='wait' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='signal' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <typedef-decl name='topsel_buffer' type-id='30b070a7' id='5b10d010'/>
    <typedef-decl name='topsel_context' type-id='6d8d3c1b' id='63ba9f51'/>
    <typedef-decl name='topsel_status' type-id='1006bd54' id='8fe63ae8'/>
    <typedef-decl name='topsel_stream' type-id='a9a67289' id='6e59d576'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='6e59d576' const='yes' id='6e1a7f46'/>
    <pointer-type-def type-id='6e1a7f46' size-in-bits='64' id='bfb69704'/>
    <pointer-type-def type-id='5b10d010' size-in-bits='64' id='bdc1ef4f'/>
    <pointer-type-def type-id='63ba9f51' size-in-bits='64' id='96450b2e'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='topsel_alloc' mangled-name='topsel_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_alloc'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='bdc1ef4f' name='buffer'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_wrap' mangled-name='topsel_wrap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_wrap'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='eaa32e2f' name='host'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='bdc1ef4f' name='buffer'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_free' mangled-name='topsel_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_free'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='5b10d010' name='buffer'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='topsel_write' mangled-name='topsel_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_write'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='5b10d010' name='to'/>
      <parameter type-id='eaa32e2f' name='from'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_read' mangled-name='topsel_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_read'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='eaa32e2f' name='to'/>
      <parameter type-id='5b10d010' name='from'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_wait' mangled-name='topsel_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_wait'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <class-decl name='topsel_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='6d8d3c1b'/>
  </abi-instr>
  <abi-instr address-size='64' path='context.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1024' id='e3204322'>
      <subrange length='128' type-id='f0981eec' id='1eb1687a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='128' id='ac1fa8c0'>
      <subrange length='16' type-id='f0981eec' id='848d0938'/>
    </array-type-def>
    <enum-decl name='topsel_log_level' id='a1b933f5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_LOG_DEFAULT' value='0'/>
      <enumerator name='TOPSEL_LOG_OFF' value='1'/>
      <enumerator name='TOPSEL_LOG_PLANS' value='2'/>
      <enumerator name='TOPSEL_LOG_LAUNCHES' value='3'/>
      <enumerator name='TOPSEL_LOG_TIMES' value='4'/>
    </enum-decl>
    <class-decl name='topsel_context_options' size-in-bits='512' is-struct='yes' visibility='default' id='d3780ea5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='local_memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='log_level' type-id='a873d321' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='log' type-id='ac11d1ba' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='log_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='profile' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='cache_dir' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_device' size-in-bits='1408' is-struct='yes' visibility='default' id='4daf3eff'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='ac1fa8c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='e3204322' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='is_gpu' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1184'>
        <var-decl name='compute_units' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='max_group_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1248'>
        <var-decl name='capabilities' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='local_memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='max_allocation' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='topsel_context_options' type-id='d3780ea5' id='898ab624'/>
    <typedef-decl name='topsel_device' type-id='4daf3eff' id='e6e1b318'/>
    <typedef-decl name='topsel_log_callback' type-id='6c360911' id='ac11d1ba'/>
    <typedef-decl name='topsel_log_level' type-id='a1b933f5' id='a873d321'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='63ba9f51' const='yes' id='7e9af301'/>
    <pointer-type-def type-id='7e9af301' size-in-bits='64' id='78ecccb1'/>
    <qualified-type-def type-id='898ab624' const='yes' id='0c463c54'/>
    <pointer-type-def type-id='0c463c54' size-in-bits='64' id='d0913a5a'/>
    <qualified-type-def type-id='e6e1b318' const='yes' id='ff4b3468'/>
    <pointer-type-def type-id='ff4b3468' size-in-bits='64' id='256343e6'/>
    <pointer-type-def type-id='96450b2e' size-in-bits='64' id='92b0574c'/>
    <pointer-type-def type-id='b6e549fd' size-in-bits='64' id='6c360911'/>
    <function-decl name='topsel_context_create' mangled-name='topsel_context_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_context_create'>
      <parameter type-id='d0913a5a' name='options'/>
      <parameter type-id='92b0574c' name='context'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_context_destroy' mangled-name='topsel_context_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_context_destroy'>
      <parameter type-id='96450b2e' name='context'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='topsel_context_device' mangled-name='topsel_context_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_context_device'>
      <parameter type-id='78ecccb1' name='context'/>
      <return type-id='256343e6'/>
    </function-decl>
    <function-type size-in-bits='64' id='b6e549fd'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a873d321'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='devices.c' language='LANG_C11'>
    <function-decl name='topsel_device_at' mangled-name='topsel_device_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_device_at'>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='256343e6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='head_check.c' language='LANG_C11'>
    <enum-decl name='topsel_activation' id='5cec0ada'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_ACTIVATION_NONE' value='0'/>
      <enumerator name='TOPSEL_ACTIVATION_SIGMOID' value='1'/>
      <enumerator name='TOPSEL_ACTIVATION_SOFTMAX' value='2'/>
    </enum-decl>
    <enum-decl name='topsel_anchor_form' id='e5fd22aa'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_ANCHOR_CENTRE' value='0'/>
      <enumerator name='TOPSEL_ANCHOR_CORNERS' value='1'/>
      <enumerator name='TOPSEL_ANCHOR_BOTTOM' value='2'/>
    </enum-decl>
    <enum-decl name='topsel_clip' id='2e34bc3c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_CLIP_NONE' value='0'/>
      <enumerator name='TOPSEL_CLIP_BEFORE' value='1'/>
      <enumerator name='TOPSEL_CLIP_AFTER' value='2'/>
    </enum-decl>
    <enum-decl name='topsel_coding' id='00eeacb0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_CODING_CORNERS' value='0'/>
      <enumerator name='TOPSEL_CODING_LINEAR' value='1'/>
      <enumerator name='TOPSEL_CODING_EXP' value='2'/>
      <enumerator name='TOPSEL_CODING_NONE' value='3'/>
    </enum-decl>
    <enum-decl name='topsel_direction' id='0274bc2f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_DIRECTION_NONE' value='0'/>
      <enumerator name='TOPSEL_DIRECTION_FLIP' value='1'/>
      <enumerator name='TOPSEL_DIRECTION_BINS' value='2'/>
    </enum-decl>
    <enum-decl name='topsel_layout' id='53500d74'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_LAYOUT_PADDED' value='0'/>
      <enumerator name='TOPSEL_LAYOUT_TRIPLES' value='1'/>
    </enum-decl>
    <enum-decl name='topsel_metric' id='0834e96e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_METRIC_IOU' value='0'/>
      <enumerator name='TOPSEL_METRIC_HULL' value='1'/>
      <enumerator name='TOPSEL_METRIC_ROTATED' value='2'/>
      <enumerator name='TOPSEL_METRIC_DISTANCE' value='3'/>
      <enumerator name='TOPSEL_METRIC_PROBIOU' value='4'/>
    </enum-decl>
    <enum-decl name='topsel_mode' id='e1d6b311'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_MODE_BEST' value='0'/>
      <enumerator name='TOPSEL_MODE_EVERY' value='1'/>
      <enumerator name='TOPSEL_MODE_GIVEN' value='2'/>
    </enum-decl>
    <enum-decl name='topsel_prior' id='d96b499e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_PRIOR_NONE' value='0'/>
      <enumerator name='TOPSEL_PRIOR_GRID' value='1'/>
      <enumerator name='TOPSEL_PRIOR_ANCHORS' value='2'/>
    </enum-decl>
    <enum-decl name='topsel_rule' id='8b6200dc'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_RULE_GREEDY' value='0'/>
      <enumerator name='TOPSEL_RULE_FAST' value='1'/>
      <enumerator name='TOPSEL_RULE_SOFT_LINEAR' value='2'/>
      <enumerator name='TOPSEL_RULE_SOFT_GAUSSIAN' value='3'/>
    </enum-decl>
    <enum-decl name='topsel_scope' id='460c479e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_SCOPE_ALL' value='0'/>
      <enumerator name='TOPSEL_SCOPE_CLASS' value='1'/>
      <enumerator name='TOPSEL_SCOPE_SEGMENT' value='2'/>
      <enumerator name='TOPSEL_SCOPE_MAP' value='3'/>
    </enum-decl>
    <enum-decl name='topsel_step' id='3759e908'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_STEP_SIZE' value='0'/>
      <enumerator name='TOPSEL_STEP_DIAGONAL' value='1'/>
    </enum-decl>
    <enum-decl name='topsel_type' id='5edf50aa'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_F32' value='1'/>
      <enumerator name='TOPSEL_F16' value='2'/>
      <enumerator name='TOPSEL_BF16' value='3'/>
      <enumerator name='TOPSEL_F64' value='4'/>
      <enumerator name='TOPSEL_I8' value='5'/>
      <enumerator name='TOPSEL_I16' value='6'/>
      <enumerator name='TOPSEL_I32' value='7'/>
      <enumerator name='TOPSEL_I64' value='8'/>
      <enumerator name='TOPSEL_U8' value='9'/>
      <enumerator name='TOPSEL_U16' value='10'/>
      <enumerator name='TOPSEL_U32' value='11'/>
      <enumerator name='TOPSEL_U64' value='12'/>
    </enum-decl>
    <enum-decl name='topsel_yaw' id='724a411d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_YAW_NONE' value='0'/>
      <enumerator name='TOPSEL_YAW_ANGLE' value='1'/>
      <enumerator name='TOPSEL_YAW_SINCOS' value='2'/>
    </enum-decl>
    <enum-decl name='topsel_z_out' id='0e574f77'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TOPSEL_Z_CENTRE' value='0'/>
      <enumerator name='TOPSEL_Z_BOTTOM' value='1'/>
    </enum-decl>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <array-type-def dimensions='1' type-id='a6c45d85' size-in-bits='64' id='83214edf'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a6c45d85' size-in-bits='128' id='87305fb5'>
      <subrange length='4' type-id='f0981eec' id='16fe7105'/>
    </array-type-def>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <array-type-def dimensions='1' type-id='3ff5601b' size-in-bits='256' id='e87c8d0e'>
      <subrange length='8' type-id='f0981eec' id='56e0c0b1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9da381c4' size-in-bits='512' id='e9d3a943'>
      <subrange length='8' type-id='f0981eec' id='56e0c0b1'/>
    </array-type-def>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='topsel_head' size-in-bits='181888' is-struct='yes' visibility='default' id='ae280d3f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tensors' type-id='09fbdfd2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='tensor_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='batch' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='segments' type-id='3319374f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178432'>
        <var-decl name='segment_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178464'>
        <var-decl name='activation' type-id='bb3f0c3e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178496'>
        <var-decl name='mode' type-id='16d23ead' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178528'>
        <var-decl name='ignore' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178560'>
        <var-decl name='prior' type-id='15c1c5ea' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178592'>
        <var-decl name='coding' type-id='22da265c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178624'>
        <var-decl name='weights' type-id='87305fb5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178752'>
        <var-decl name='clamp' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178784'>
        <var-decl name='anchor_form' type-id='dca9d6ae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178816'>
        <var-decl name='step' type-id='515f6db4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178848'>
        <var-decl name='yaw' type-id='0d407ec9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178880'>
        <var-decl name='direction' type-id='36d207bb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178912'>
        <var-decl name='direction_bins' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178944'>
        <var-decl name='direction_offset' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='178976'>
        <var-decl name='direction_limit' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179008'>
        <var-decl name='yaw_map' type-id='83214edf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179072'>
        <var-decl name='threshold' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179104'>
        <var-decl name='inclusive' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179136'>
        <var-decl name='threshold_table' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179200'>
        <var-decl name='distance_limits' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179264'>
        <var-decl name='distance_bins' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179296'>
        <var-decl name='table_labels' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179328'>
        <var-decl name='peak' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179392'>
        <var-decl name='yaw_norm' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179456'>
        <var-decl name='range' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179520'>
        <var-decl name='min_side' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179584'>
        <var-decl name='yaw_norm_labels' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179648'>
        <var-decl name='pre_nms_max' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179712'>
        <var-decl name='pre_nms_scope' type-id='f0bf2042' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='179776'>
        <var-decl name='stages' type-id='b63e039b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='180800'>
        <var-decl name='stage_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='180864'>
        <var-decl name='max_out' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='180928'>
        <var-decl name='image' type-id='2dbee8d7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='181312'>
        <var-decl name='clip' type-id='ece382b0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='181344'>
        <var-decl name='z_out' type-id='d9d299ab' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='181376'>
        <var-decl name='layout' type-id='29766740' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='181408'>
        <var-decl name='extra_channels' type-id='e87c8d0e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='181664'>
        <var-decl name='index_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='181696'>
        <var-decl name='switches' type-id='69aa7ac6' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_head_tensor' size-in-bits='768' is-struct='yes' visibility='default' id='933a5de9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tensor' type-id='e7beaa1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='scale' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='zero_point' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_segment' size-in-bits='11136' is-struct='yes' visibility='default' id='3e76bd2a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='rows' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='classes' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='first_label' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='views' type-id='d46ba15e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='7808'>
        <var-decl name='extras' type-id='d6376646' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='10880'>
        <var-decl name='grid_width' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='10912'>
        <var-decl name='grid_height' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='10944'>
        <var-decl name='cell' type-id='83214edf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11008'>
        <var-decl name='origin' type-id='83214edf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11072'>
        <var-decl name='unit' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_stage' size-in-bits='512' is-struct='yes' visibility='default' id='3df33949'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='rule' type-id='972abce0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='metric' type-id='4f1724a2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='scope' type-id='f0bf2042' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='overlap' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pixel_offset' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reach' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='sigma' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='floor' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='max_kept' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='group_overlaps' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='class_map' type-id='1f526493' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='group_count' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='class_count' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_switches' size-in-bits='192' is-struct='yes' visibility='default' id='a3742d01'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='strategy' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='local_memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='max_group_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='capabilities_off' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_tensor' size-in-bits='640' is-struct='yes' visibility='default' id='8457b6a0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='shape' type-id='e9d3a943' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='strides' type-id='505bed1a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_view' size-in-bits='384' is-struct='yes' visibility='default' id='cef6092c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='tensor' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offset' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='image_stride' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='row_stride' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='class_stride' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='line_gap' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <array-type-def dimensions='1' type-id='d5e9c8df' size-in-bits='178176' id='3319374f'>
      <subrange length='16' type-id='f0981eec' id='848d0938'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='154ac400' size-in-bits='1024' id='b63e039b'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='2dbee8d7' size-in-bits='7680' id='d46ba15e'>
      <subrange length='20' type-id='f0981eec' id='fdca39cf'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='2dbee8d7' size-in-bits='3072' id='d6376646'>
      <subrange length='8' type-id='f0981eec' id='56e0c0b1'/>
    </array-type-def>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='topsel_activation' type-id='5cec0ada' id='bb3f0c3e'/>
    <typedef-decl name='topsel_anchor_form' type-id='e5fd22aa' id='dca9d6ae'/>
    <typedef-decl name='topsel_clip' type-id='2e34bc3c' id='ece382b0'/>
    <typedef-decl name='topsel_coding' type-id='00eeacb0' id='22da265c'/>
    <typedef-decl name='topsel_direction' type-id='0274bc2f' id='36d207bb'/>
    <typedef-decl name='topsel_head' type-id='ae280d3f' id='3bcffa90'/>
    <typedef-decl name='topsel_head_tensor' type-id='933a5de9' id='781abfbc'/>
    <typedef-decl name='topsel_layout' type-id='53500d74' id='29766740'/>
    <typedef-decl name='topsel_metric' type-id='0834e96e' id='4f1724a2'/>
    <typedef-decl name='topsel_mode' type-id='e1d6b311' id='16d23ead'/>
    <typedef-decl name='topsel_prior' type-id='d96b499e' id='15c1c5ea'/>
    <typedef-decl name='topsel_rule' type-id='8b6200dc' id='972abce0'/>
    <typedef-decl name='topsel_scope' type-id='460c479e' id='f0bf2042'/>
    <typedef-decl name='topsel_segment' type-id='3e76bd2a' id='d5e9c8df'/>
    <typedef-decl name='topsel_stage' type-id='3df33949' id='154ac400'/>
    <typedef-decl name='topsel_step' type-id='3759e908' id='515f6db4'/>
    <typedef-decl name='topsel_switches' type-id='a3742d01' id='69aa7ac6'/>
    <typedef-decl name='topsel_tensor' type-id='8457b6a0' id='e7beaa1f'/>
    <typedef-decl name='topsel_type' type-id='5edf50aa' id='99f422d6'/>
    <typedef-decl name='topsel_view' type-id='cef6092c' id='2dbee8d7'/>
    <typedef-decl name='topsel_yaw' type-id='724a411d' id='0d407ec9'/>
    <typedef-decl name='topsel_z_out' type-id='0e574f77' id='d9d299ab'/>
    <qualified-type-def type-id='a6c45d85' const='yes' id='73f3791e'/>
    <pointer-type-def type-id='73f3791e' size-in-bits='64' id='bc47ccdc'/>
    <qualified-type-def type-id='3ff5601b' const='yes' id='922df12b'/>
    <pointer-type-def type-id='922df12b' size-in-bits='64' id='1f526493'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <qualified-type-def type-id='3bcffa90' const='yes' id='bece9900'/>
    <pointer-type-def type-id='bece9900' size-in-bits='64' id='893b1d1e'/>
    <qualified-type-def type-id='781abfbc' const='yes' id='d0ec4c0c'/>
    <pointer-type-def type-id='d0ec4c0c' size-in-bits='64' id='09fbdfd2'/>
    <function-decl name='topsel_head_box_width' mangled-name='topsel_head_box_width' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_head_box_width'>
      <parameter type-id='893b1d1e' name='head'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='head_sizes.c' language='LANG_C11'>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <pointer-type-def type-id='3bcffa90' size-in-bits='64' id='f35fedd7'/>
    <function-decl name='topsel_head_set_classes' mangled-name='topsel_head_set_classes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_head_set_classes'>
      <parameter type-id='f35fedd7' name='head'/>
      <parameter type-id='3ff5601b' name='classes'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_head_set_grids' mangled-name='topsel_head_set_grids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_head_set_grids'>
      <parameter type-id='f35fedd7' name='head'/>
      <parameter type-id='3ff5601b' name='input_width'/>
      <parameter type-id='3ff5601b' name='input_height'/>
      <parameter type-id='1f526493' name='strides'/>
      <parameter type-id='95e97e5e' name='stride_count'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_head_max_out' mangled-name='topsel_head_max_out' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_head_max_out'>
      <parameter type-id='893b1d1e' name='head'/>
      <parameter type-id='cb785ebf' name='max_out'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='detect.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='bc47ccdc' size-in-bits='128' id='6fd18958'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
    </array-type-def>
    <class-decl name='topsel_data' size-in-bits='256' is-struct='yes' visibility='default' id='b3c729a1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='buffer' type-id='5b10d010' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='strides' type-id='505bed1a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_detect_args' size-in-bits='4544' is-struct='yes' visibility='default' id='67ceeade'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tensors' type-id='a87a0a9e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='boxes' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='scores' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='labels' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='indices' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='count' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='passed' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='extras' type-id='09ea87c5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3712'>
        <var-decl name='triples' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3968'>
        <var-decl name='total' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4224'>
        <var-decl name='batch' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4288'>
        <var-decl name='max_out' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4352'>
        <var-decl name='threshold' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4416'>
        <var-decl name='overlap' type-id='6fd18958' visibility='default'/>
      </data-member>
    </class-decl>
    <array-type-def dimensions='1' type-id='74f76c66' size-in-bits='2048' id='09ea87c5'>
      <subrange length='8' type-id='f0981eec' id='56e0c0b1'/>
    </array-type-def>
    <typedef-decl name='topsel_data' type-id='b3c729a1' id='74f76c66'/>
    <typedef-decl name='topsel_detect_args' type-id='67ceeade' id='e5ed529b'/>
    <qualified-type-def type-id='5b10d010' const='yes' id='9afe6580'/>
    <pointer-type-def type-id='9afe6580' size-in-bits='64' id='a87a0a9e'/>
    <qualified-type-def type-id='e5ed529b' const='yes' id='ee387e8b'/>
    <pointer-type-def type-id='ee387e8b' size-in-bits='64' id='a3ef5773'/>
    <pointer-type-def type-id='32ae5494' size-in-bits='64' id='866f671a'/>
    <function-decl name='topsel_detect_plan' mangled-name='topsel_detect_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_detect_plan'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='893b1d1e' name='head'/>
      <parameter type-id='866f671a' name='plan'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_detect_run' mangled-name='topsel_detect_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_detect_run'>
      <parameter type-id='4ce02955' name='plan'/>
      <parameter type-id='a3ef5773' name='args'/>
      <parameter type-id='5b10d010' name='workspace'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_decode_plan' mangled-name='topsel_decode_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_decode_plan'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='893b1d1e' name='head'/>
      <parameter type-id='866f671a' name='plan'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_decode_run' mangled-name='topsel_decode_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_decode_run'>
      <parameter type-id='4ce02955' name='plan'/>
      <parameter type-id='a3ef5773' name='args'/>
      <parameter type-id='5b10d010' name='workspace'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='gather.c' language='LANG_C11'>
    <class-decl name='topsel_gather_args' size-in-bits='640' is-struct='yes' visibility='default' id='47e7fe66'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='indices' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='tables' type-id='f26683d4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='outputs' type-id='f26683d4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='batch' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='picks' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='rows' type-id='505bed1a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_gather_options' size-in-bits='1024' is-struct='yes' visibility='default' id='afdd5de7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='indices' type-id='e7beaa1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='tables' type-id='bc2f3a9f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='table_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='switches' type-id='69aa7ac6' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='topsel_gather_args' type-id='47e7fe66' id='09f2ef9f'/>
    <typedef-decl name='topsel_gather_options' type-id='afdd5de7' id='88174648'/>
    <qualified-type-def type-id='74f76c66' const='yes' id='38462176'/>
    <pointer-type-def type-id='38462176' size-in-bits='64' id='f26683d4'/>
    <qualified-type-def type-id='09f2ef9f' const='yes' id='86cb6e8f'/>
    <pointer-type-def type-id='86cb6e8f' size-in-bits='64' id='d73f2dbf'/>
    <qualified-type-def type-id='88174648' const='yes' id='a0c186b8'/>
    <pointer-type-def type-id='a0c186b8' size-in-bits='64' id='a2a6d7d6'/>
    <qualified-type-def type-id='e7beaa1f' const='yes' id='200eba6f'/>
    <pointer-type-def type-id='200eba6f' size-in-bits='64' id='bc2f3a9f'/>
    <function-decl name='topsel_gather_plan' mangled-name='topsel_gather_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_gather_plan'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='a2a6d7d6' name='options'/>
      <parameter type-id='866f671a' name='plan'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_gather_run' mangled-name='topsel_gather_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_gather_run'>
      <parameter type-id='4ce02955' name='plan'/>
      <parameter type-id='d73f2dbf' name='args'/>
      <parameter type-id='5b10d010' name='workspace'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='iou.c' language='LANG_C11'>
    <class-decl name='topsel_iou_args' size-in-bits='960' is-struct='yes' visibility='default' id='3aaf7ef4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='a' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='b' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='iou' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='n' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='m' type-id='505bed1a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_iou_options' size-in-bits='1536' is-struct='yes' visibility='default' id='33b2e36d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='a' type-id='e7beaa1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='b' type-id='e7beaa1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='switches' type-id='69aa7ac6' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='topsel_iou_args' type-id='3aaf7ef4' id='b3067153'/>
    <typedef-decl name='topsel_iou_options' type-id='33b2e36d' id='e1eb3f1c'/>
    <qualified-type-def type-id='b3067153' const='yes' id='6576a543'/>
    <pointer-type-def type-id='6576a543' size-in-bits='64' id='22c6644b'/>
    <qualified-type-def type-id='e1eb3f1c' const='yes' id='6a62e20c'/>
    <pointer-type-def type-id='6a62e20c' size-in-bits='64' id='9faa01d2'/>
    <function-decl name='topsel_iou_plan' mangled-name='topsel_iou_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_iou_plan'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='9faa01d2' name='options'/>
      <parameter type-id='866f671a' name='plan'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_iou_run' mangled-name='topsel_iou_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_iou_run'>
      <parameter type-id='4ce02955' name='plan'/>
      <parameter type-id='22c6644b' name='args'/>
      <parameter type-id='5b10d010' name='workspace'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='nms.c' language='LANG_C11'>
    <class-decl name='topsel_nms_args' size-in-bits='2368' is-struct='yes' visibility='default' id='b59f0ea3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='boxes' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='scores' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='labels' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='lengths' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='indices' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='count' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='passed' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='kept_scores' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='batch' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='n' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='max_out' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='overlap' type-id='bc47ccdc' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_nms_options' size-in-bits='1728' is-struct='yes' visibility='default' id='0c3ca8ec'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='boxes' type-id='e7beaa1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='score_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='stage' type-id='154ac400' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='pre_nms_max' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='max_out' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='label_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1440'>
        <var-decl name='length_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='index_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='switches' type-id='69aa7ac6' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='topsel_nms_args' type-id='b59f0ea3' id='daa10800'/>
    <typedef-decl name='topsel_nms_options' type-id='0c3ca8ec' id='b57229e9'/>
    <qualified-type-def type-id='daa10800' const='yes' id='345a91f0'/>
    <pointer-type-def type-id='345a91f0' size-in-bits='64' id='44939a2e'/>
    <qualified-type-def type-id='b57229e9' const='yes' id='c97b54d9'/>
    <pointer-type-def type-id='c97b54d9' size-in-bits='64' id='2026ba89'/>
    <function-decl name='topsel_nms_plan' mangled-name='topsel_nms_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_nms_plan'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='2026ba89' name='options'/>
      <parameter type-id='866f671a' name='plan'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_nms_run' mangled-name='topsel_nms_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_nms_run'>
      <parameter type-id='4ce02955' name='plan'/>
      <parameter type-id='44939a2e' name='args'/>
      <parameter type-id='5b10d010' name='workspace'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='sort.c' language='LANG_C11'>
    <class-decl name='topsel_sort_args' size-in-bits='1728' is-struct='yes' visibility='default' id='350ca69f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='keys' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='payload' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='offsets' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='sorted_keys' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='sorted_payload' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='indices' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='shape' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='segments' type-id='505bed1a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_sort_options' size-in-bits='1152' is-struct='yes' visibility='default' id='8d94e348'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='keys' type-id='e7beaa1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='axis' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='descending' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='744'>
        <var-decl name='in_place' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='752'>
        <var-decl name='segmented' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='segments' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='payload_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='index_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='928'>
        <var-decl name='offset_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='switches' type-id='69aa7ac6' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='topsel_sort_args' type-id='350ca69f' id='13e8cf6e'/>
    <typedef-decl name='topsel_sort_options' type-id='8d94e348' id='76443c3f'/>
    <qualified-type-def type-id='13e8cf6e' const='yes' id='253e983e'/>
    <pointer-type-def type-id='253e983e' size-in-bits='64' id='b589677c'/>
    <qualified-type-def type-id='76443c3f' const='yes' id='1ec26d8f'/>
    <pointer-type-def type-id='1ec26d8f' size-in-bits='64' id='11129abf'/>
    <function-decl name='topsel_sort_plan' mangled-name='topsel_sort_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_sort_plan'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='11129abf' name='options'/>
      <parameter type-id='866f671a' name='plan'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_sort_run' mangled-name='topsel_sort_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_sort_run'>
      <parameter type-id='4ce02955' name='plan'/>
      <parameter type-id='b589677c' name='args'/>
      <parameter type-id='5b10d010' name='workspace'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='topk.c' language='LANG_C11'>
    <class-decl name='topsel_topk_args' size-in-bits='1472' is-struct='yes' visibility='default' id='82a1a3cb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='input' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='lengths' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='input_indices' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='values' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='indices' type-id='74f76c66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='shape' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='k' type-id='505bed1a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='topsel_topk_options' size-in-bits='1152' is-struct='yes' visibility='default' id='cfd3d744'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='input' type-id='e7beaa1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='axis' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='k' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='largest' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='840'>
        <var-decl name='sorted' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='848'>
        <var-decl name='pad' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='index_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='input_index_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='928'>
        <var-decl name='length_type' type-id='99f422d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='switches' type-id='69aa7ac6' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='topsel_topk_args' type-id='82a1a3cb' id='b28bf256'/>
    <typedef-decl name='topsel_topk_options' type-id='cfd3d744' id='4d82ded7'/>
    <qualified-type-def type-id='b28bf256' const='yes' id='660a1d06'/>
    <pointer-type-def type-id='660a1d06' size-in-bits='64' id='cdebec44'/>
    <qualified-type-def type-id='4d82ded7' const='yes' id='ff017d07'/>
    <pointer-type-def type-id='ff017d07' size-in-bits='64' id='9c580dd7'/>
    <function-decl name='topsel_topk_plan' mangled-name='topsel_topk_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_topk_plan'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='9c580dd7' name='options'/>
      <parameter type-id='866f671a' name='plan'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_topk_run' mangled-name='topsel_topk_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_topk_run'>
      <parameter type-id='4ce02955' name='plan'/>
      <parameter type-id='cdebec44' name='args'/>
      <parameter type-id='5b10d010' name='workspace'/>
      <parameter type-id='bfb69704' name='stream'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='plan.c' language='LANG_C11'>
    <typedef-decl name='topsel_plan' type-id='8a1288de' id='d93ae30d'/>
    <qualified-type-def type-id='d93ae30d' const='yes' id='df7f9a5d'/>
    <pointer-type-def type-id='df7f9a5d' size-in-bits='64' id='4ce02955'/>
    <pointer-type-def type-id='d93ae30d' size-in-bits='64' id='32ae5494'/>
    <function-decl name='topsel_plan_workspace_size' mangled-name='topsel_plan_workspace_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_plan_workspace_size'>
      <parameter type-id='4ce02955' name='plan'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='topsel_plan_alloc_workspace' mangled-name='topsel_plan_alloc_workspace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_plan_alloc_workspace'>
      <parameter type-id='4ce02955' name='plan'/>
      <parameter type-id='bdc1ef4f' name='workspace'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
    <function-decl name='topsel_plan_describe' mangled-name='topsel_plan_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_plan_describe'>
      <parameter type-id='4ce02955' name='plan'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='topsel_plan_destroy' mangled-name='topsel_plan_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_plan_destroy'>
      <parameter type-id='32ae5494' name='plan'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='topsel_plan' is-struct='yes' visibility='default' is-declaration-only='yes' id='8a1288de'/>
  </abi-instr>
  <abi-instr address-size='64' path='preset_apply.c' language='LANG_C11'>
    <function-decl name='topsel_head_preset' mangled-name='topsel_head_preset' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_head_preset'>
      <parameter type-id='f35fedd7' name='head'/>
      <parameter type-id='80f4b756' name='preset'/>
      <parameter type-id='09fbdfd2' name='tensors'/>
      <parameter type-id='95e97e5e' name='tensor_count'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='presets.c' language='LANG_C11'>
    <class-decl name='topsel_preset_tensor' size-in-bits='192' is-struct='yes' visibility='default' id='cb015c5e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='shape' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='optional' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='136'>
        <var-decl name='per_segment' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='topsel_preset_tensor' type-id='cb015c5e' id='b68a63b7'/>
    <qualified-type-def type-id='b68a63b7' const='yes' id='49572307'/>
    <pointer-type-def type-id='49572307' size-in-bits='64' id='a12c5fd7'/>
    <function-decl name='topsel_preset_at' mangled-name='topsel_preset_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_preset_at'>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='topsel_preset_tensor_at' mangled-name='topsel_preset_tensor_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_preset_tensor_at'>
      <parameter type-id='80f4b756' name='preset'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='a12c5fd7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='profile.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <class-decl name='topsel_launch_time' size-in-bits='256' is-struct='yes' visibility='default' id='0dd5ed4e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kernel' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='groups' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='group_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='local_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='microseconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='topsel_launch_time' type-id='0dd5ed4e' id='2b9d0f0b'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='2b9d0f0b' size-in-bits='64' id='6ad41af4'/>
    <function-decl name='topsel_profile_read' mangled-name='topsel_profile_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_profile_read'>
      <parameter type-id='96450b2e' name='context'/>
      <parameter type-id='6ad41af4' name='times'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <parameter type-id='78c01427' name='count'/>
      <return type-id='8fe63ae8'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='status.c' language='LANG_C11'>
    <function-decl name='topsel_last_error' mangled-name='topsel_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_last_error'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='topsel_version' mangled-name='topsel_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_version'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='strategies.c' language='LANG_C11'>
    <function-decl name='topsel_strategy_at' mangled-name='topsel_strategy_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_strategy_at'>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='tensor.c' language='LANG_C11'>
    <function-decl name='topsel_type_size' mangled-name='topsel_type_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='topsel_type_size'>
      <parameter type-id='99f422d6' name='type'/>
      <return type-id='b59d7dce'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
