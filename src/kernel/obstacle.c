/* What the driver refuses before it looks at registers and shared memory. */
#include "src/kernel/instance.h"
#include "src/report/units.h"

#include <string.h>

gm_launch_shape gm_shape_of(const gm_launch *launch) {
    double threads = (double)launch->block[0] * launch->block[1] * launch->block[2];
    gm_launch_shape shape = {{.threads = (uint32_t)GM_MIN(threads, (double)INT32_MAX),
                              .carveout_percent = -1,
                              .opt_in = true}};
    memcpy(shape.block, launch->block, sizeof shape.block);
    memcpy(shape.grid, launch->grid, sizeof shape.grid);
    return shape;
}

static const char *bounds_obstacle(gm_task *task, const gm_program *program,
                                   const gm_launch_shape *shape) {
    const uint32_t *required = program->required_block;
    if (program->max_threads && shape->needs.threads > program->max_threads)
        return gm_format(task, "a block of %u threads is over the %u of its __launch_bounds__",
                         shape->needs.threads, program->max_threads);
    for (int axis = 0; required[0] && axis < 3; axis++)
        if (shape->block[axis] != GM_MAX(required[axis], 1U))
            return gm_format(task, "its .reqntid requires a block of %ux%ux%u threads", required[0],
                             GM_MAX(required[1], 1U), GM_MAX(required[2], 1U));
    return NULL;
}

static const char *memory_obstacle(gm_task *task, const gm_instance *instance, const gm_gpu *gpu) {
    double bytes = 0;
    GM_EACH (const gm_buffer, buffer, instance->launch.buffers)
        bytes += (double)buffer->bytes;
    GM_EACH (const gm_variable, variable, instance->program->variables)
        if (variable->space == GM_SPACE_GLOBAL)
            bytes += (double)variable->bytes;
    if (gpu->dram.size == 0 || bytes <= gpu->dram.size)
        return NULL;
    return gm_format(task, "its buffers take %s GiB, and the device has %s GiB of memory",
                     gm_show_number(task, bytes / 0x1p30),
                     gm_show_number(task, gpu->dram.size / 0x1p30));
}

const char *gm_find_obstacle(gm_task *task, const gm_instance *instance, const gm_gpu *gpu) {
    gm_launch_shape shape = gm_shape_of(&instance->launch);
    const char *obstacle = gm_launch_obstacle(task, gpu, &shape);
    if (!obstacle)
        obstacle = bounds_obstacle(task, instance->program, &shape);
    return obstacle ? obstacle : memory_obstacle(task, instance, gpu);
}
