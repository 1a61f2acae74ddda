// What the benchmark needs of OpenCL: the floors, and Boost.Compute. Both use a queue of their own
// in the context of topsel's buffers.
#include <CL/cl.h>
#include <algorithm>

#if __has_include(<boost/compute/core.hpp>)
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#define HAS_BOOST
#endif

static cl_command_queue queue;
static cl_kernel floor_kernel;

// On a CPU, each work-item takes a contiguous run.
static const char *floor_source = R"(
kernel void read_or_copy(global const uint4 *from, global uint4 *to, ulong count, int contiguous) {
    const ulong id = get_global_id(0), size = get_global_size(0), run = (count + size - 1) / size;
    const ulong end = contiguous ? min(count, (id + 1) * run) : count;
    uint4 mixed = 0;
    for (ulong i = contiguous ? id * run : id; i < end; i += contiguous ? 1 : size) {
        mixed += from[i];
        if (to)
            to[i] = from[i];
    }
    if (all(mixed == 0x5EED1E55U))
        to[0] = mixed;
})";

extern "C" {

int bench_open(cl_mem any) {
    cl_context context = nullptr;
    cl_device_id device = nullptr;
    cl_int error = clGetMemObjectInfo(any, CL_MEM_CONTEXT, sizeof(cl_context), &context, nullptr);
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_program program = clCreateProgramWithSource(context, 1, &floor_source, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    floor_kernel = clCreateKernel(program, "read_or_copy", &error);
    return error;
}

int bench_wait() {
    return clFinish(queue);
}

int bench_floor(cl_mem from, cl_mem to, size_t bytes, int compute_units, int contiguous) {
    const cl_ulong count = bytes / sizeof(cl_uint4);
    const size_t group = 256,
                 total = group * std::min<size_t>(count / group + 1, compute_units * size_t{8});
    clSetKernelArg(floor_kernel, 0, sizeof(cl_mem), &from);
    clSetKernelArg(floor_kernel, 1, sizeof(cl_mem), &to);
    clSetKernelArg(floor_kernel, 2, sizeof count, &count);
    clSetKernelArg(floor_kernel, 3, sizeof contiguous, &contiguous);
    return clEnqueueNDRangeKernel(queue, floor_kernel, 1, nullptr, &total, &group, 0, nullptr,
                                  nullptr);
}

#ifdef HAS_BOOST
// It sorts in place, so the inputs are copied first.
int bench_boost_sort(cl_mem keys, cl_mem values, cl_mem sorted, cl_mem moved, size_t count) try {
    namespace compute = boost::compute;
    compute::command_queue wrapped(queue);
    const compute::buffer key_buffer(sorted), value_buffer(moved);
    wrapped.enqueue_copy_buffer(compute::buffer(keys), key_buffer, 0, 0, count * 4);
    wrapped.enqueue_copy_buffer(compute::buffer(values), value_buffer, 0, 0, count * 4);
    compute::sort_by_key(compute::make_buffer_iterator<float>(key_buffer, 0),
                         compute::make_buffer_iterator<float>(key_buffer, count),
                         compute::make_buffer_iterator<int>(value_buffer, 0), wrapped);
    return 0;
} catch (const std::exception &) {
    return 1;
}
#endif
}
