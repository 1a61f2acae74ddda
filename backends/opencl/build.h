#ifndef TOPSEL_OPENCL_BUILD_H
#define TOPSEL_OPENCL_BUILD_H

#include "driver.h"

/* Builds `program` from a binary in `cache_dir` if there is a good one, else from its source. */
topsel_status topsel_opencl_build(cl_context context, cl_device_id device,
                                  const topsel_opencl_quirks *quirks, const topsel_program *program,
                                  const char *cache_dir, cl_program *built);

#endif
