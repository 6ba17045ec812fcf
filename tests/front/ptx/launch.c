#include "src/input/device/device.h"
#include "tests/front/ptx/kernels.h"

gm_launch launch_of(const gm_program *program, uint32_t threads, uint32_t number) {
    gm_task *task = test_task();
    const uint8_t **arguments = GM_NEW(task, const uint8_t *, program->variables.count);
    gm_launch launch = {{1, 1, 1}, {threads, 1, 1}, .registers = 32, .arguments = arguments};
    for (uint32_t i = 0; i < program->variables.count; i++) {
        const gm_variable *variable = &program->variables.items[i];
        if (variable->space != GM_SPACE_PARAM)
            break;
        uint32_t *words = GM_NEW(task, uint32_t, variable->bytes / 4 + 1);
        arguments[i] = (const uint8_t *)words;
        if (variable->bytes == 8) {
            GM_PUSH(task, launch.pointers,
                    (gm_pointer){.parameter = i, .buffer = (uint32_t)launch.buffers.count});
            GM_PUSH(task, launch.buffers,
                    (gm_buffer){variable->name, 1 << 20, {GM_FILL_IOTA, GM_U32, .text = "iota"}});
        }
        for (size_t k = 0; variable->bytes != 8 && k < variable->bytes / 4; k++)
            words[k] = number;
    }
    return launch;
}

gm_analysis *analysis_of(const gm_program *program, uint32_t threads, uint32_t number) {
    gm_task *task = test_task();
    gm_launch launch = launch_of(program, threads, number);
    const gm_device *device = gm_device_named(task, "h100-sxm", GM_NOWHERE, NULL);
    return gm_analyze_launch(task, program, &launch, &device->gpu, (gm_analysis_settings){true});
}
