/* The dialect of a solo kernel, whose group is one work-item. It waits for nobody, and shares its
 * local memory with nobody. */
#ifndef TOPSEL_SOLO_H
#define TOPSEL_SOLO_H

#define TOPSEL_LOCAL_ID 0U
#define TOPSEL_GROUP_SIZE 1U

/* For a loop over 16 lanes, which a compiler would otherwise unroll into scalars. */
#define TOPSEL_AS_VECTORS _Pragma("clang loop vectorize_width(16)")

#define topsel_barrier() (void)0
#define topsel_barrier_global() (void)0

TOPSEL_FUNC uint topsel_atomic_exchange(__local uint *at, uint value) {
    const uint old = *at;
    *at = value;
    return old;
}

TOPSEL_FUNC uint topsel_atomic_add(__local uint *at, uint value) {
    return topsel_atomic_exchange(at, *at + value);
}

TOPSEL_FUNC uint topsel_atomic_min(__local uint *at, uint value) {
    return topsel_atomic_exchange(at, min(*at, value));
}

TOPSEL_FUNC uint topsel_atomic_max(__local uint *at, uint value) {
    return topsel_atomic_exchange(at, max(*at, value));
}

TOPSEL_FUNC uint topsel_atomic_or(__local uint *at, uint value) {
    return topsel_atomic_exchange(at, *at | value);
}

#endif
