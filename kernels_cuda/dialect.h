/* The kernel dialect in CUDA C. kernels_cl/dialect.h gives the same names. */
#ifndef TOPSEL_DIALECT_H
#define TOPSEL_DIALECT_H

#include <stdint.h>

#define TOPSEL_KERNEL extern "C" __global__ __launch_bounds__(1024, 1)
#define TOPSEL_FUNC static __device__ __forceinline__
#define TOPSEL_RARE_FUNC static __device__ __noinline__
#define TOPSEL_GLOBAL
#define TOPSEL_LOCAL
#define TOPSEL_UNROLL _Pragma("unroll")
#define TOPSEL_NO_UNROLL _Pragma("unroll 1")
#define TOPSEL_UNROLL_BY_EIGHT _Pragma("unroll 8")

/* Whether a usual case must share its code with a rare one, where a copy of its own would be
 * faster. */
#define TOPSEL_ONE_PATH false

/* A kernel's arguments: `params`, its buffers, and the arena. A list names the buffers in order:
 * first any tensors, then any slices of the workspace. Each list is declared once, before its use.
 */
#define TOPSEL_POINTER(name) uint8_t *name##_pointer,
#define TOPSEL_DECLARE_BUFFERS(list) struct list##_offsets
#define TOPSEL_ARGUMENTS(type, list)                                                               \
    const __grid_constant__ type params, list(TOPSEL_POINTER, TOPSEL_POINTER) int
#define TOPSEL_AT(name) name##_pointer
#define TOPSEL_SLICE(name) name##_pointer
extern __shared__ uint4 topsel_arena[];
#define TOPSEL_ARENA ((uint8_t *)topsel_arena)

#define TOPSEL_LOCAL_ID threadIdx.x
#define TOPSEL_GROUP_SIZE blockDim.x
#define TOPSEL_GROUP_ID blockIdx.x
#define TOPSEL_GROUP_COUNT gridDim.x

#define topsel_barrier() __syncthreads()
#define topsel_barrier_global() __syncthreads()

/* A solo kernel may use only the first of these on global memory. */
#define topsel_global_add atomicAdd
#define topsel_atomic_add atomicAdd
#define topsel_atomic_min atomicMin
#define topsel_atomic_max atomicMax
#define topsel_atomic_or atomicOr
#define topsel_atomic_exchange atomicExch

#define topsel_float_bits __float_as_uint
#define topsel_bits_float __uint_as_float
#define topsel_popcount(x) ((uint32_t)__popc(x))
#define topsel_leading_zeros(x) ((uint32_t)__clz((int)(x)))
#define topsel_leading_zeros64(x) ((uint32_t)__clzll((long long)(x)))
#define topsel_multiply_high __umulhi
#define topsel_device_divide __fdiv_rn
#define topsel_device_sqrt __fsqrt_rn

/* Has a pointer worked out once, where the compiler would fold its terms into every access. */
#define topsel_pin(at)                                                                             \
    do {                                                                                           \
        asm volatile("" : "+l"(at));                                                               \
        __builtin_assume(__isGlobal(at));                                                          \
    } while (0)
#define topsel_pin_local(at)                                                                       \
    do {                                                                                           \
        asm volatile("" : "+l"(at));                                                               \
        __builtin_assume(__isShared(at));                                                          \
    } while (0)

#if __CUDA_ARCH__ >= 800
#define TOPSEL_HAS_BACKGROUND_COPIES
#endif
#define topsel_local_address(at) ((uint32_t)__cvta_generic_to_shared(at))
#include "ptx.h"

/* A launch that starts early must await the one before it, before it touches what any launch of the
 * run writes. Every work-item does so. */
#if __CUDA_ARCH__ >= 900
#define topsel_admit_next_launch() asm volatile("griddepcontrol.launch_dependents;")
#define topsel_await_last_launch() asm volatile("griddepcontrol.wait;" ::: "memory")
#else
#define topsel_admit_next_launch()
#define topsel_await_last_launch()
#endif

#define topsel_shuffle(value, lane) __shfl_sync(0xFFFFFFFFU, value, (int)(lane))
#define topsel_shuffle_up(value, distance) __shfl_up_sync(0xFFFFFFFFU, value, distance)
#if __CUDA_ARCH__ >= 800
#define topsel_wave_sum(value) __reduce_add_sync(0xFFFFFFFFU, value)
#endif

#endif
