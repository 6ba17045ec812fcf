/* What the driver refuses before it looks at how many blocks fit an SM. */
#include "model/base/units.h"
#include "src/input/kernel/bound_kernel.h"

#include <math.h>
#include <string.h>

/* CUDA's limits, which no GPU changes; but before sm_70 the parameters had less. */
enum {
    MOST_LOCAL_BYTES = 512 * 1024,
    MOST_CONSTANT_BYTES = 64 * 1024,
    MOST_PARAMETER_BYTES = 32764,
    MOST_OLD_PARAMETER_BYTES = 4096
};

gm_launch_shape gm_shape_of(const gm_launch *launch) {
    double threads = (double)launch->block[0] * launch->block[1] * launch->block[2];
    gm_launch_shape shape = {{.threads = (uint32_t)GM_MIN(threads, (double)INT32_MAX),
                              .carveout_percent = -1,
                              .opt_in = true}};
    double cluster = (double)launch->cluster[0] * launch->cluster[1] * launch->cluster[2];
    shape.needs.cluster_blocks = (uint32_t)GM_MIN(cluster, (double)INT32_MAX);
    shape.is_cooperative = launch->is_cooperative;
    memcpy(shape.cluster, launch->cluster, sizeof shape.cluster);
    memcpy(shape.block, launch->block, sizeof shape.block);
    memcpy(shape.grid, launch->grid, sizeof shape.grid);
    return shape;
}

static const char *bounds_obstacle(gm_task *task, const gm_program *program,
                                   const gm_launch_shape *shape) {
    const uint32_t *required = program->bounds.required_block;
    if (program->bounds.max_threads && shape->needs.threads > program->bounds.max_threads)
        return gm_format(task, "a block of %u threads is over the %u of its __launch_bounds__",
                         shape->needs.threads, program->bounds.max_threads);
    for (int axis = 0; required[0] && axis < 3; axis++)
        if (shape->block[axis] != GM_MAX(required[axis], 1U))
            return gm_format(task, "its .reqntid requires a block of %ux%ux%u threads", required[0],
                             GM_MAX(required[1], 1U), GM_MAX(required[2], 1U));
    return NULL;
}

static const char *cluster_obstacle(gm_task *task, const gm_program *program,
                                    const gm_launch_shape *shape) {
    const uint32_t *required = program->bounds.required_cluster;
    if (program->bounds.max_cluster_blocks &&
        shape->needs.cluster_blocks > program->bounds.max_cluster_blocks)
        return gm_format(task, "a cluster of %u blocks is over the %u of its __launch_bounds__",
                         shape->needs.cluster_blocks, program->bounds.max_cluster_blocks);
    for (int axis = 0; required[0] && axis < 3; axis++)
        if (shape->cluster[axis] != GM_MAX(required[axis], 1U))
            return gm_format(task, "its __cluster_dims__ require a cluster of %ux%ux%u blocks",
                             required[0], GM_MAX(required[1], 1U), GM_MAX(required[2], 1U));
    return NULL;
}

/* As the driver counts them, which rounds down. */
static double box_bytes(const gm_tensor_map *map) {
    double bytes = gm_tensor_types[map->type].shared_bits / 8.0;
    for (uint32_t axis = 0; axis < map->rank; axis++)
        bytes *= floor((double)map->box[axis] / map->element_strides[axis]);
    return bytes;
}

/* Packed types and the finer swizzles came with tensor memory. */
static const char *tensor_map_obstacle(gm_task *task, const gm_launch *launch, const gm_gpu *gpu) {
    GM_EACH (const gm_tensor_map, map, launch->tensor_maps) {
        if (gpu->major < 9)
            return "tensor maps need compute capability 9.0";
        if (gpu->major < 10 && (map->type >= GM_TENSOR_U4 || map->swizzle > GM_SWIZZLE_128))
            return "a tensor map of packed values, or with a swizzle of atoms, needs compute "
                   "capability 10.0";
        if (box_bytes(map) > gpu->limits.smem)
            return gm_format(
                task, "a tensor map's box of %s B is more than an SM's %s B of shared memory",
                gm_show_count(task, box_bytes(map)), gm_show_count(task, gpu->limits.smem));
    }
    return NULL;
}

double gm_declared_bytes(const gm_program *program, gm_space space) {
    double bytes = 0;
    GM_EACH (const gm_variable, variable, program->variables) {
        double align = GM_MAX(variable->align, 1U);
        if (variable->space == space && !variable->is_dynamic)
            bytes = ceil(bytes / align) * align + (double)variable->bytes;
    }
    return bytes;
}

static double local_bytes(const gm_bound_kernel *bound) {
    return bound->launch.has_stack_figure ? bound->launch.stack_bytes
                                          : gm_declared_bytes(bound->program, GM_SPACE_LOCAL);
}

static const char *declaration_obstacle(gm_task *task, const gm_bound_kernel *bound,
                                        const gm_gpu *gpu) {
    const gm_program *program = bound->program;
    /* A kernel that was assembled has passed ptxas's own check of its shared memory. */
    bool may_have_more_smem = bound->registers_from || bound->is_arch_specific;
    const struct {
        double bytes, most;
        const char *what, *remedy;
    } limits[] = {
        {may_have_more_smem ? 0 : gm_declared_bytes(program, GM_SPACE_SHARED),
         gpu->limits.smem_per_block, "static shared memory",
         ": more has to be dynamic, as an extern __shared__ array"},
        {local_bytes(bound), MOST_LOCAL_BYTES, "local memory per thread", ""},
        {gm_declared_bytes(program, GM_SPACE_CONSTANT), MOST_CONSTANT_BYTES, "constant memory", ""},
        {gm_declared_bytes(program, GM_SPACE_PARAM),
         gpu->major < 7 ? MOST_OLD_PARAMETER_BYTES : MOST_PARAMETER_BYTES, "parameters", ""}};
    for (size_t i = 0; i < GM_COUNT(limits); i++)
        if (limits[i].bytes > limits[i].most)
            return gm_format(task, "%s B of %s is over the limit of %s B%s",
                             gm_show_count(task, limits[i].bytes), limits[i].what,
                             gm_show_count(task, limits[i].most), limits[i].remedy);
    return NULL;
}

/* The driver reserves local memory for as many threads as the GPU can hold, whatever the grid. */
static const char *memory_obstacle(gm_task *task, const gm_bound_kernel *bound, const gm_gpu *gpu) {
    double bytes = 0;
    GM_EACH (const gm_buffer, buffer, bound->launch.buffers)
        bytes += (double)buffer->bytes;
    GM_EACH (const gm_variable, variable, bound->program->variables)
        if (variable->space == GM_SPACE_GLOBAL)
            bytes += (double)variable->bytes;
    double local = local_bytes(bound) * gpu->limits.threads * gpu->sms;
    if (gpu->dram.size == 0 || bytes + local <= gpu->dram.size)
        return NULL;
    bool blames_local = bytes <= gpu->dram.size;
    return gm_format(task, "its buffers%s take %s GiB, and the device has %s GiB of memory",
                     blames_local ? " and the local memory of every SM's threads" : "",
                     gm_show_number(task, (bytes + (blames_local ? local : 0)) / 0x1p30),
                     gm_show_number(task, gpu->dram.size / 0x1p30));
}

const char *gm_find_obstacle(gm_task *task, const gm_bound_kernel *bound, const gm_gpu *gpu) {
    gm_launch_shape shape = gm_shape_of(&bound->launch);
    shape.is_cooperative = false; /* what fits is known only with the registers */
    const char *obstacle = gm_launch_obstacle(task, gpu, &shape);
    if (!obstacle)
        obstacle = bounds_obstacle(task, bound->program, &shape);
    if (!obstacle)
        obstacle = cluster_obstacle(task, bound->program, &shape);
    if (!obstacle)
        obstacle = tensor_map_obstacle(task, &bound->launch, gpu);
    if (!obstacle)
        obstacle = declaration_obstacle(task, bound, gpu);
    return obstacle ? obstacle : memory_obstacle(task, bound, gpu);
}
