/* cudaDeviceProp and cudaDeviceGetAttribute(), from the GPU's figures. */
#include "src/front/launches/reader.h"

static const struct {
    const char *type, *member, *attribute;
} properties[] = {{"int", "major", "ComputeCapabilityMajor"},
                  {"int", "minor", "ComputeCapabilityMinor"},
                  {"int", "multiProcessorCount", "MultiProcessorCount"},
                  {"int", "warpSize", "WarpSize"},
                  {"int", "maxThreadsPerBlock", "MaxThreadsPerBlock"},
                  {"int", "maxThreadsPerMultiProcessor", "MaxThreadsPerMultiProcessor"},
                  {"int", "maxBlocksPerMultiProcessor", "MaxBlocksPerMultiprocessor"},
                  {"int", "regsPerBlock", "MaxRegistersPerBlock"},
                  {"int", "regsPerMultiprocessor", "MaxRegistersPerMultiprocessor"},
                  {"size_t", "sharedMemPerBlock", "MaxSharedMemoryPerBlock"},
                  {"size_t", "sharedMemPerBlockOptin", "MaxSharedMemoryPerBlockOptin"},
                  {"size_t", "sharedMemPerMultiprocessor", "MaxSharedMemoryPerMultiprocessor"},
                  {"int", "l2CacheSize", "L2CacheSize"},
                  {"int", "clockRate", "ClockRate"},
                  {"int", "maxThreadsDim[0]", "MaxBlockDimX"},
                  {"int", "maxThreadsDim[1]", "MaxBlockDimY"},
                  {"int", "maxThreadsDim[2]", "MaxBlockDimZ"},
                  {"int", "maxGridSize[0]", "MaxGridDimX"},
                  {"int", "maxGridSize[1]", "MaxGridDimY"},
                  {"int", "maxGridSize[2]", "MaxGridDimZ"}};

/* These depend on the system or are not among the GPU's figures, so the user is asked for them. */
static const char others[] =
    "pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables, concurrentManagedAccess, "
    "managedMemory, canMapHostMemory, unifiedAddressing, integrated, concurrentKernels, "
    "asyncEngineCount, cooperativeLaunch, persistingL2CacheMaxSize, accessPolicyMaxWindowSize, "
    "memoryBusWidth, memoryClockRate";

enum { MINOR = 1 };

/* In the order of `properties`. */
static uint64_t figure(const gm_gpu *gpu, uint64_t index) {
    const gm_sm_limits *limits = &gpu->limits;
    const uint64_t figures[GM_COUNT(properties)] = {gpu->major,
                                                    gpu->minor,
                                                    gpu->sms,
                                                    GM_WARP_SIZE,
                                                    limits->threads_per_block,
                                                    limits->threads,
                                                    limits->blocks,
                                                    limits->registers_per_block,
                                                    limits->registers,
                                                    limits->smem_per_block,
                                                    limits->smem_per_block_opt_in,
                                                    limits->smem,
                                                    (uint64_t)gpu->l2.size,
                                                    (uint64_t)(gpu->driver_clock / 1000),
                                                    limits->block[0],
                                                    limits->block[1],
                                                    limits->block[2],
                                                    limits->grid[0],
                                                    limits->grid[1],
                                                    limits->grid[2]};
    return index < GM_COUNT(figures) ? figures[index] : 0;
}

h_value gm_h_device_figure(h_reader *in, h_value index) {
    const gm_gpu *gpu = in->survey->options.gpu;
    if (gpu && !index.doubt && (figure(gpu, index.bits) || index.bits == MINOR))
        return gm_h_integer(GM_S64, figure(gpu, index.bits));
    return gm_h_unknown(gm_h_number_type(GM_S64), gm_h_doubt(in, "a property of the device"));
}

void gm_h_declare_properties(gm_text *text) {
    gm_print(text,
             "struct cudaDeviceProp { int maxThreadsDim[3], maxGridSize[3]; char name[256];"
             "size_t totalGlobalMem; int %s; __unknown_layout __rest;",
             others);
    for (size_t i = 0; i < GM_COUNT(properties); i++)
        if (!strchr(properties[i].member, '['))
            gm_print(text, "%s %s;", properties[i].type, properties[i].member);
    gm_print(text, "}; enum cudaDeviceAttr {");
    for (size_t i = 0; i < GM_COUNT(properties); i++)
        gm_print(text, "cudaDevAttr%s,", properties[i].attribute);
    gm_print(text, "}; int cudaDeviceGetAttribute(int *value, int which, ...) {"
                   "  *value = __figure(which); return 0; }"
                   "int cudaGetDeviceProperties(cudaDeviceProp *p, ...) {"
                   "  p->totalGlobalMem = __figure(-1);");
    for (size_t i = 0; i < GM_COUNT(properties); i++)
        gm_print(text, "p->%s = __figure(%zu);", properties[i].member, i);
    for (const char *at = others; *at; at += strspn(at, ", ")) {
        int length = (int)strcspn(at, ",");
        gm_print(text, "p->%.*s = __figure(-1);", length, at);
        at += length;
    }
    gm_print(text, "return 0; }");
}
