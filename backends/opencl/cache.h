/* Built kernels on disk. A file holds its whole key and a checksum, and is used only if both
 * match. Nothing here fails: whatever goes wrong is a miss. */
#ifndef TOPSEL_OPENCL_CACHE_H
#define TOPSEL_OPENCL_CACHE_H

#include <stddef.h>

/* The binary stored under `key`, for the caller to free; else NULL. */
unsigned char *topsel_cache_read(const char *folder, const char *key, size_t *size);

/* Makes the folder if need be. Readers see the old file or the new one, never a part. */
void topsel_cache_write(const char *folder, const char *key, const unsigned char *binary,
                        size_t size);

#endif
