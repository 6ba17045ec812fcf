/* The headers that come with a compiler, a system or a well-known library, and so are not missed.
 */
#include "src/front/cudac/headers/search.h"

/* Each without its ".h". */
static const char *const files[] = {
    /* C */
    "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal "
    "stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string tgmath time wchar wctype",
    /* Systems and compilers */
    "alloca dirent dlfcn execinfo fcntl getopt glob libgen malloc memory netdb poll pthread sched "
    "semaphore strings termios unistd conio direct intrin io process tchar windows Windows "
    "winsock2 emmintrin immintrin x86intrin xmmintrin omp mpi Python",
    /* The CUDA Toolkit */
    "builtin_types channel_descriptor cooperative_groups cuComplex cuda cudaEGL cudaGL "
    "cudaProfiler cudaTypedefs cuda_awbarrier cuda_bf16 cuda_device_runtime_api cuda_egl_interop "
    "cuda_fp16 cuda_fp4 cuda_fp6 cuda_fp8 cuda_gl_interop cuda_occupancy cuda_pipeline "
    "cuda_pipeline_primitives cuda_profiler_api cuda_runtime cuda_runtime_api cuda_texture_types "
    "device_atomic_functions device_functions device_launch_parameters device_types "
    "driver_functions driver_types host_defines library_types math_constants math_functions mma "
    "sm_20_atomic_functions sm_30_intrinsics sm_61_intrinsics texture_fetch_functions "
    "texture_types vector_functions vector_types",
    /* NVIDIA's libraries */
    "cublas cublasLt cublasXt cublas_api cublas_v2 cudnn cudnn_frontend cufft cufftXt cufile cupti "
    "curand curand_kernel cusolverDn cusolverSp cusparse cusparse_v2 nccl npp nppi nvToolsExt "
    "nvjpeg nvml nvrtc",
};

static const char folders[] = "sys bits linux arpa netinet mach GL GLUT GLES3 EGL OpenGL crt cuda "
                              "cooperative_groups cub thrust nv nvtx3 torch ATen c10 pybind11";

bool gm_c_is_standard_header(gm_c_header_name name) {
    size_t length = strcspn(name.path, "./");
    if (name.path[length] == '/')
        return gm_word_index(folders, name.path, length) >= 0;
    if (!name.path[length])
        return true; /* as C++ names its own */
    for (size_t i = 0; i < GM_COUNT(files) && strcmp(name.path + length, ".h") == 0; i++)
        if (gm_word_index(files[i], name.path, length) >= 0)
            return true;
    return false;
}
