/* Every function that the recorder looks for, doing nothing. mock_gpu.c replaces those that matter.
 */
#include "cuda/recorder/recorder.h"

static int succeed(void) {
    return 0;
}

#define QUOTE(name) #name
#define STUB(name)                                                                                 \
    int stub_##name(void) __asm__(QUOTE(name)) __attribute__((weak, alias("succeed")));
GM_RECORDER_DRIVER_CALLS(STUB)
GM_RECORDER_CUPTI_CALLS(STUB)
