// What the benchmark needs of CUDA: graph timing, the floors, and CUB.
#include <algorithm>
#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <vector>

static cudaStream_t stream;

static __global__ void read_all(const uint4 *from, size_t count, unsigned *never) {
    unsigned mixed = 0;
#pragma unroll 4
    for (size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; i < count;
         i += gridDim.x * (size_t)blockDim.x) {
        const uint4 value = from[i];
        mixed += value.x ^ value.y ^ value.z ^ value.w;
    }
    if (mixed == 0x5EED1E55U && never)
        *never = mixed;
}

static __global__ void copy_all(const uint4 *__restrict__ from, size_t count,
                                uint4 *__restrict__ to) {
#pragma unroll 4
    for (size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; i < count;
         i += gridDim.x * (size_t)blockDim.x)
        to[i] = from[i];
}

// CUB's two-step convention: with no scratch, each call only stores the size that it needs.
template <typename Key>
static cudaError_t sort_pairs(int method, void *scratch, size_t &bytes, const Key *keys,
                              Key *sorted, const int *values, int *moved, int count, int segments,
                              const int *offsets) {
    if (method == 0)
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted, values, moved, count,
                                               0, 8 * sizeof(Key), stream);
    if (method == 1)
        return cub::DeviceSegmentedRadixSort::SortPairs(scratch, bytes, keys, sorted, values, moved,
                                                        count, segments, offsets, offsets + 1, 0,
                                                        8 * sizeof(Key), stream);
    return cub::DeviceSegmentedSort::StableSortPairs(scratch, bytes, keys, sorted, values, moved,
                                                     count, segments, offsets, offsets + 1, stream);
}

extern "C" {

cudaStream_t bench_open(int device) {
    cudaSetDevice(device);
    if (!stream)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

int bench_wait() {
    return cudaStreamSynchronize(stream);
}

int bench_capture() {
    return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

// Ends the capture, and stores the median time of a replay.
int bench_replay(int replays, double *microseconds) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaEvent_t start, end;
    if (cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&executable, graph, 0))
        return cudaGetLastError();
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    std::vector<float> times(replays);
    for (float &time : times) {
        // The first replay keeps the device busy while the timed one is submitted.
        cudaGraphLaunch(executable, stream);
        cudaEventRecord(start, stream);
        cudaGraphLaunch(executable, stream);
        cudaEventRecord(end, stream);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&time, start, end);
    }
    std::sort(times.begin(), times.end());
    *microseconds = times[replays / 2] * 1e3;
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    return cudaGetLastError();
}

// Reads the bytes, and copies them if there is a `to`.
int bench_floor(const uint4 *from, uint4 *to, size_t bytes, int compute_units) {
    const size_t count = bytes / sizeof(uint4);
    const unsigned groups = std::min<size_t>(count / 512 + 1, compute_units * 4);
    if (to)
        copy_all<<<groups, 512, 0, stream>>>(from, count, to);
    else
        read_all<<<groups, 512, 0, stream>>>(from, count, nullptr);
    return cudaGetLastError();
}

int bench_cub_sort(int method, void *scratch, size_t *bytes, int key_bytes, const void *keys,
                   void *sorted, const int *values, int *moved, int count, int segments,
                   const int *offsets) {
    if (key_bytes == 8)
        return sort_pairs(method, scratch, *bytes, (const uint64_t *)keys, (uint64_t *)sorted,
                          values, moved, count, segments, offsets);
    return sort_pairs(method, scratch, *bytes, (const float *)keys, (float *)sorted, values, moved,
                      count, segments, offsets);
}

#if __has_include(<cub/device/device_topk.cuh>)
int bench_cub_topk(void *scratch, size_t *bytes, const float *keys, float *best, int *indices,
                   int count, int k) {
    namespace execution = cuda::execution;
    const auto freedoms = execution::require(execution::determinism::not_guaranteed,
                                             execution::output_ordering::unsorted);
    return cub::DeviceTopK::MaxPairs(scratch, *bytes, keys, best, thrust::counting_iterator<int>(0),
                                     indices, count, k,
                                     cuda::std::execution::env{cuda::stream_ref{stream}, freedoms});
}
#endif
}
