/* All of the library that bears CUPTI's name. Its functions are found in the mock driver, which it
 * is linked to. */
#include "tests/commands/capture/mock_gpu.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

bool mock_start(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *recorder = path ? dlopen(path, RTLD_NOW) : NULL;
    void *address = recorder ? dlsym(recorder, "InitializeInjection") : NULL;
    int (*start)(void);
    memcpy(&start, &address, sizeof address);
    if (!start || !start())
        abort();
    return mock_has_subscriber();
}
