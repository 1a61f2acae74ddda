/* The part of the dialect that is inline PTX, which CUDA and NVIDIA's OpenCL both take. */
#ifndef TOPSEL_PTX_H
#define TOPSEL_PTX_H

/* Has what follows from a value worked out again, where the compiler would keep it in registers. */
#define topsel_afresh(value) __asm__ volatile("" : "+r"(value))
#define topsel_prefetch(at) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(at))

/* Loads a topsel_wide that is read once, and so should be the first to leave the cache. */
#define topsel_load_once(wide, at)                                                                 \
    __asm__("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"                                          \
            : "=r"((wide).word[0]), "=r"((wide).word[1]), "=r"((wide).word[2]),                    \
              "=r"((wide).word[3])                                                                 \
            : "l"(at))

/* Copies from global to local memory that a work-item need not wait for until it asks to. */
#ifdef TOPSEL_HAS_BACKGROUND_COPIES
#define topsel_copies_in_background(bytes) ((bytes) >= 4)
#define topsel_copy_by(how, to, from)                                                              \
    __asm__ volatile(how ::"r"(topsel_local_address(to)), "l"(from))
#define topsel_start_copy(to, from, bytes)                                                         \
    do {                                                                                           \
        if ((bytes) == 16)                                                                         \
            topsel_copy_by("cp.async.cg.shared.global [%0], [%1], 16;", to, from);                 \
        else if ((bytes) == 8)                                                                     \
            topsel_copy_by("cp.async.ca.shared.global [%0], [%1], 8;", to, from);                  \
        else                                                                                       \
            topsel_copy_by("cp.async.ca.shared.global [%0], [%1], 4;", to, from);                  \
    } while (0)
#define topsel_await_copies() __asm__ volatile("cp.async.wait_all;" ::: "memory")
#endif

#endif
