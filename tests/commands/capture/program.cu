// A program to capture. Its argument names one of the cases at the end, each of which checks its
// own results. record.sh runs them all on a GPU, and keeps the logs that the tests replay.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <thread>
#include <vector>

#define CHECK(call)                                                                                \
    if (int failure = (int)(call))                                                                 \
    printf("%s: %d\n", #call, failure), exit(1)

enum { N = 4096, BLOCK = 256 };

struct span {
    int tag;
    const float *begin, *end;
};

__constant__ int trips;
__constant__ float weight;

extern "C" {
__global__ void add(float *x, float amount) {
    x[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

__global__ void gather(float *out, const float *in, const int *index) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[index[i]];
}

__global__ void sum(span in, float *out) {
    for (const float *at = in.begin + threadIdx.x; at < in.end; at += blockDim.x)
        atomicAdd(out, *at);
}

__global__ void iterate(float *x) {
    for (int i = 0; i < trips; i++)
        x[threadIdx.x] = x[threadIdx.x] * weight + 1;
}

__global__ void first_of_rows(float *const *rows, float *out) {
    out[threadIdx.x] = rows[threadIdx.x % 2][threadIdx.x];
}

__global__ void fetch(float *out, cudaTextureObject_t texture, unsigned long long one) {
    out[threadIdx.x] = tex2D<float>(texture, threadIdx.x, 1) + one;
}

__global__ void tile(const __grid_constant__ CUtensorMap map, float *out) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map));
    out[blockIdx.x] = 1;
}
}

template <class T> static T *upload(const std::vector<T> &values) {
    T *memory;
    CHECK(cudaMalloc(&memory, values.size() * sizeof(T)));
    CHECK(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
}

static float *floats(size_t count, float value) {
    return upload(std::vector<float>(count, value));
}

static void expect(const float *at, float wanted) {
    float found;
    CHECK(cudaMemcpy(&found, at, sizeof found, cudaMemcpyDeviceToHost));
    CHECK(found != wanted);
}

// Three tensors in one allocation, as a caching allocator lays them.
static void pooled() {
    std::vector<int> index(N);
    for (int i = 0; i < N; i++)
        index[i] = i * 8 % N;
    float *pool = floats(3 * N, 7);
    CHECK(cudaMemcpy(pool + N, index.data(), N * sizeof(int), cudaMemcpyHostToDevice));
    for (int i = 0; i < 5; i++)
        gather<<<N / BLOCK, BLOCK>>>(pool + 2 * N, pool, (int *)pool + N);
    expect(pool + 2 * N, 7);
}

static void descriptors() {
    float *out = floats(N, 0), *image = floats(64 * 128, 2);
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {image, cudaCreateChannelDesc<float>(), 128, 64, 512};
    cudaTextureDesc reading = {};
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
    fetch<<<1, 32>>>(out, texture, texture);
    expect(out, 2 + texture);

    CUtensorMap map;
    cuuint64_t extents[] = {128, 64}, strides[] = {512};
    cuuint32_t box[] = {32, 8}, steps[] = {1, 1};
    CHECK(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, image, extents, strides,
                                 box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                 CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                 CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {2, 1, 1};
    cudaLaunchConfig_t config = {4, 32, 0, nullptr, &cluster, 1};
    CHECK(cudaLaunchKernelEx(&config, tile, map, out));
    expect(out + 3, 1);
}

static void arguments() {
    pooled();
    float *in = floats(N, 1), *out = floats(N, 0);
    sum<<<1, BLOCK>>>({5, in, in + N}, out);
    expect(out, N);

    int count = 10;
    float one = 1;
    CHECK(cudaMemcpyToSymbol(trips, &count, sizeof count));
    CHECK(cudaMemcpyToSymbol(weight, &one, sizeof one));
    iterate<<<1, 32>>>(in);
    expect(in, 11);

    float *other = floats(N, 3);
    first_of_rows<<<1, 32>>>(upload<float *>({in, other}), out);
    expect(out + 1, 3);
    descriptors();
}

// One array across two mappings of virtual memory.
static void mappings() {
    CHECK(cudaFree(nullptr));
    CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED};
    kind.location = {CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    size_t page = 2 << 20;
    CUdeviceptr base;
    CHECK(cuMemAddressReserve(&base, 8 * page, 0, 0, 0));
    for (int i = 0; i < 2; i++) {
        CUmemGenericAllocationHandle memory;
        CHECK(cuMemCreate(&memory, page, &kind, 0));
        CHECK(cuMemMap(base + i * page, page, 0, memory, 0));
    }
    CHECK(cuMemSetAccess(base, 2 * page, &access, 1));
    CHECK(cudaMemset((void *)base, 0, 2 * page));
    add<<<2 * page / sizeof(float) / BLOCK, BLOCK>>>((float *)base, 1);
    expect((float *)(base + page), 1);
}

static void order() {
    float *x = floats(N, 0), *y = floats(N, 0);
    cudaStream_t first, second;
    cudaEvent_t done;
    CHECK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&done));
    for (int i = 0; i < 20; i++) {
        CHECK(cudaMemsetAsync(y, 0, N * sizeof(float), first));
        for (int j = 0; j < 3; j++)
            add<<<N / BLOCK, BLOCK, 0, first>>>(y, 1);
        CHECK(cudaEventRecord(done, first));
        CHECK(cudaStreamWaitEvent(second, done));
        sum<<<1, BLOCK, 0, second>>>({0, y, y + 1}, x);
        CHECK(cudaDeviceSynchronize());
    }
    expect(x, 60);

    cudaGraph_t graph;
    cudaGraphExec_t ready;
    CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    add<<<1, 32, 0, first>>>(x, 2);
    add<<<N / BLOCK, BLOCK, 0, first>>>(x, 3);
    CHECK(cudaStreamEndCapture(first, &graph));
    CHECK(cudaGraphInstantiate(&ready, graph));
    for (int i = 0; i < 10; i++)
        CHECK(cudaGraphLaunch(ready, first));
    CHECK(cudaDeviceSynchronize());
    expect(x, 110);
}

static void threads() {
    std::vector<std::thread> workers;
    for (int i = 0; i < 4; i++)
        workers.emplace_back([] {
            float *x = floats(N, 0);
            for (int j = 0; j < 50; j++)
                add<<<1, 32, 0, cudaStreamPerThread>>>(x, 1);
            expect(x, 50);
        });
    for (std::thread &worker : workers)
        worker.join();
}

// With `changing`, each launch has a number and a pointer of its own.
static void loop(int launches, bool changing) {
    float *x = floats(launches * 32, 0);
    for (int i = 0; i < 100; i++)
        add<<<1, 32>>>(x, changing ? -i : 1);
    CHECK(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; i++)
        add<<<1, 32>>>(x + (changing ? 32 * i : 0), changing ? i : 1);
    CHECK(cudaDeviceSynchronize());
    std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    printf("%.2f us a launch\n", took.count() / launches);
}

int main(int count, char **words) {
    auto is = [&](const char *name) { return count > 1 && !strcmp(words[1], name); };
    if (is("arguments"))
        arguments();
    else if (is("mappings"))
        mappings();
    else if (is("order"))
        order();
    else if (is("threads"))
        threads();
    else if (is("loop") || is("changing"))
        loop(count > 2 ? atoi(words[2]) : 100000, is("changing"));
    else if (is("crash"))
        pooled(), raise(SIGSEGV);
    else
        CHECK(cudaFree(nullptr));
}
