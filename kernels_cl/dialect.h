/* The kernel dialect in OpenCL C 1.2. kernels_cuda/dialect.h gives the same names. */
#ifndef TOPSEL_DIALECT_H
#define TOPSEL_DIALECT_H

#pragma OPENCL FP_CONTRACT OFF

/* Macros, because some compilers predefine these types and some do not. */
#define uint8_t uchar
#define uint16_t ushort
#define uint32_t uint
#define uint64_t ulong
#define int32_t int
#define int64_t long

#define TOPSEL_KERNEL __kernel
#ifdef TOPSEL_NO_INLINING
#define TOPSEL_FUNC static __attribute__((unused))
#else
#define TOPSEL_FUNC static inline __attribute__((always_inline, unused))
#endif
#define TOPSEL_RARE_FUNC static __attribute__((noinline, unused))
#define TOPSEL_GLOBAL __global
#define TOPSEL_LOCAL __local
/* A CPU's compiler takes minutes over barriers among unrolled loops, or on several paths. */
#if defined(TOPSEL_NO_UNROLLING) || (!TOPSEL_SOLO && (defined(__x86_64__) || defined(__aarch64__)))
#define TOPSEL_UNROLL _Pragma("nounroll")
#define TOPSEL_ONE_PATH true
#else
#define TOPSEL_UNROLL _Pragma("unroll")
#define TOPSEL_ONE_PATH false
#endif
#define TOPSEL_NO_UNROLL _Pragma("unroll 1")
#define TOPSEL_UNROLL_BY_EIGHT _Pragma("unroll 8")

/* A buffer is a cl_mem and an offset, since a sub-buffer would need more alignment than callers'
 * tensors have. Each argument costs the host time at every launch, so the offsets are one, and the
 * slices share their cl_mem. An absent slice has an offset of all ones. */
#define TOPSEL_OFFSET(name) ulong name##_offset;
#define TOPSEL_BASE(name) __global uchar *name##_base,
#define TOPSEL_NO_BASE(name)
#define TOPSEL_DECLARE_BUFFERS(list)                                                               \
    struct list##_offsets {                                                                        \
        list(TOPSEL_OFFSET, TOPSEL_OFFSET)                                                         \
    }
#define TOPSEL_ARGUMENTS(type, list)                                                               \
    const type params, const struct list##_offsets topsel_offsets,                                 \
        __local uint4 *topsel_arena __attribute__((unused)),                                       \
        list(TOPSEL_BASE, TOPSEL_NO_BASE) __global uchar *topsel_workspace __attribute__((unused))
#define TOPSEL_AT(name) (name##_base + topsel_offsets.name##_offset)
#define TOPSEL_SLICE(name)                                                                         \
    (~topsel_offsets.name##_offset ? topsel_workspace + topsel_offsets.name##_offset : 0)
#define TOPSEL_ARENA ((__local uchar *)topsel_arena)

#define TOPSEL_GROUP_ID ((uint)get_group_id(0))
#define TOPSEL_GROUP_COUNT ((uint)get_num_groups(0))
#define topsel_global_add atomic_add

#if TOPSEL_SOLO
#include "solo.h"
#else
#define TOPSEL_LOCAL_ID ((uint)get_local_id(0))
#define TOPSEL_GROUP_SIZE ((uint)get_local_size(0))

#ifdef TOPSEL_ISOLATE_BARRIERS
/* No optimiser can tell that this is never taken, so other paths join and part beyond it. */
TOPSEL_FUNC void topsel_idle_branch(void) {
    if (get_work_dim() == 0) {
        volatile int kept __attribute__((unused)) = 0;
    }
}
#define topsel_barrier_with(fences) (topsel_idle_branch(), barrier(fences), topsel_idle_branch())
#else
#define topsel_barrier_with barrier
#endif
#define topsel_barrier() topsel_barrier_with(CLK_LOCAL_MEM_FENCE)
#define topsel_barrier_global() topsel_barrier_with(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define topsel_atomic_add atomic_add
#define topsel_atomic_min atomic_min
#define topsel_atomic_max atomic_max
#define topsel_atomic_or atomic_or
#define topsel_atomic_exchange atomic_xchg
#endif

#define topsel_float_bits(x) as_uint(x)
#define topsel_bits_float(x) as_float(x)
#define topsel_popcount(x) popcount((uint)(x))
#define topsel_leading_zeros(x) clz((uint)(x))
#define topsel_leading_zeros64(x) ((uint)clz((ulong)(x)))
#define topsel_multiply_high(a, b) mul_hi((uint)(a), (uint)(b))
#define topsel_device_divide(a, b) ((a) / (b))
#define topsel_device_sqrt sqrt

#define topsel_pin_local(at)

/* No launch starts early. */
#define topsel_admit_next_launch()
#define topsel_await_last_launch()

#ifdef TOPSEL_TAKES_PTX
#define topsel_pin(at) __asm__ volatile("" : "+l"(at))
#define topsel_local_address(at) ((uint)(size_t)(at))
#include "ptx.h"
#else
#define topsel_load_once(wide, at) ((wide) = *(__global topsel_wide *)(at))
#define topsel_afresh(value)
#define topsel_pin(at)
#define topsel_prefetch(at) prefetch(at, 1)
#endif

#if TOPSEL_HAS_SHUFFLE
#define topsel_shuffle_up(value, distance)                                                         \
    topsel_shuffle(value, (TOPSEL_LOCAL_ID - (distance)) % 32)
#ifdef __AMDGCN__
/* Within this work-item's half of a 64-wide wave. */
TOPSEL_FUNC uint topsel_shuffle(uint value, uint lane) {
    const uint self = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0U));
    return (uint)__builtin_amdgcn_ds_bpermute((int)(((self & 32U) | (lane & 31U)) * 4), (int)value);
}
#else
TOPSEL_FUNC uint topsel_shuffle(uint value, uint lane) {
    uint result;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;"
                     : "=r"(result)
                     : "r"(value), "r"(lane));
    return result;
}
#endif
#endif

#endif
