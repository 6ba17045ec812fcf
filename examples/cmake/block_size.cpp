// Picks the block size of a CUDA kernel that is held in a string: block_size [DEVICE]
#include <gpumodel/gpumodel.h>

#include <cstdio>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace {

constexpr std::string_view source = R"(
__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
})";

template <typename Handle> using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

// Every call that makes a handle ends with the same two parameters.
template <typename Handle, typename Function, typename... Arguments>
Owned<Handle> make(void (*release)(Handle *), Function function, Arguments... arguments) {
    Handle *handle = nullptr;
    gm_error error;
    if (function(arguments..., &handle, &error) != GM_OK)
        throw std::runtime_error(error.message);
    return {handle, release};
}

template <typename Options> Options defaults() {
    Options options{};
    options.size = sizeof options;
    return options;
}

Owned<gm_result> analyze(const gm_kernel *kernel, const gm_device *device, int threads) {
    const std::string setting = "threads=" + std::to_string(threads);
    const char *const params[] = {"count=1<<24", setting.c_str(), nullptr};
    const char *const args[] = {"count", "2.0", "f32:count", "f32:count", nullptr};
    auto launch = defaults<gm_launch_options>();
    launch.params = params;
    launch.grid = "(count + threads - 1) / threads";
    launch.block = "threads";
    launch.args = args;
    auto options = defaults<gm_analyze_options>();
    options.no_advice = 1;
    return make(gm_result_free, gm_analyze, kernel, device, &launch, &options);
}

void pick_block(const char *device_name) {
    auto reading = defaults<gm_kernel_options>();
    reading.compiler = "builtin";
    const auto device = make(gm_device_free, gm_device_open, device_name);
    const auto kernel =
        make(gm_kernel_free, gm_kernel_parse, "saxpy.cu", source.data(), source.size(), &reading);

    int best = 0;
    double best_time = std::numeric_limits<double>::infinity();
    for (int threads = 32; threads <= 1024; threads *= 2) {
        const auto result = analyze(kernel.get(), device.get(), threads);
        if (gm_result_failed(result.get()))
            continue;
        const double time = gm_result_number(result.get(), "time.us");
        std::printf("%4d threads: %3.0f%% occupancy, %5.0f us, limited by %s\n", threads,
                    gm_result_number(result.get(), "occupancy.percent"), time,
                    gm_result_text(result.get(), "time.limited_by"));
        if (time < best_time) {
            best_time = time;
            best = threads;
        }
    }
    std::printf("best on %s: %d threads\n", gm_device_id(device.get()), best);
}

} // namespace

int main(int argc, char **argv) {
    try {
        pick_block(argc > 1 ? argv[1] : nullptr);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "block_size: %s\n", error.what());
        return 2;
    }
}
