/* Small cases of every operation that never change, and the digest of their results. */
#ifndef TOPSEL_FIXED_CASES_H
#define TOPSEL_FIXED_CASES_H

#include "checks.h"

/* What every device gives, with any switches. It changes only if the contract's results do. */
#define FIXED_CASES_DIGEST UINT64_C(0xDF55A94C625CB4ED)

/* Returns NULL past the last. */
const char *fixed_case_at(size_t index);

/* Starts the rig afresh, and compares the named case with the oracle. */
bool check_fixed_case(test_rig *rig, const char *name);

/* Checks every case, and compares the digest of what the device left with the one above. */
bool check_digest(test_rig *rig, uint64_t *digest);

#endif
