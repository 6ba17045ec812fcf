/* From each module the driver takes the newest cubin that runs on the device, or else assembles
 * the newest PTX that does. We analyse that PTX, with the registers of that cubin. A library may
 * hold thousands of modules, so they are only searched for their kernels' names, and one is parsed
 * when its kernel is chosen. */
#include "src/input/kernel/embedded.h"

#include "src/input/kernel/cubin.h"
#include "src/input/toolkit/names.h"

typedef struct gm_embedded {
    const gm_image *ptx;   /* the best, whether or not it runs; or NULL */
    const gm_image *cubin; /* the same */
    size_t copies;         /* the modules that hold a kernel of this name */
} gm_embedded;

typedef struct lister {
    gm_task *task;
    gm_module *module;
    gm_names known;
    GM_LIST(gm_embedded *) kernels;
} lister;

const gm_binary *gm_load_binary(gm_task *task, const char *path, gm_bytes bytes) {
    const gm_binary *binary = gm_read_binary(task, path, bytes);
    GM_EACH (const gm_image, image, binary->images)
        if (image->is_ptx)
            return binary;
    gm_fail_hint(
        task, GM_NOWHERE,
        "'gpumodel inspect' gives their occupancy; for a time, give the .cu file, or build "
        "with -arch=sm_90 or the like, which keeps the PTX",
        "'%s' holds only cubins, and an analysis needs PTX", path);
}

static bool runs_on(const gm_image *image, uint32_t device) {
    gm_ptx_target target = image->target;
    if (target.suffix == 'a')
        return target.architecture == device;
    bool needs_family = !image->is_ptx || target.suffix == 'f';
    return target.architecture <= device &&
           (!needs_family || target.architecture / 10 == device / 10);
}

/* The newest that runs, or else the oldest. */
static bool is_better(const gm_image *image, const gm_image *best, uint32_t device) {
    if (!best || runs_on(image, device) != runs_on(best, device))
        return !best || runs_on(image, device);
    if (image->target.architecture == best->target.architecture)
        return image->target.suffix && !best->target.suffix;
    return (image->target.architecture > best->target.architecture) == runs_on(image, device);
}

static bool has_ptx_for(const gm_embedded *kernel, uint32_t device) {
    return kernel->ptx && runs_on(kernel->ptx, device);
}

static void add_kernel(lister *job, const char *symbol, size_t length, gm_embedded home,
                       uint32_t device) {
    gm_embedded *known = gm_names_find(&job->known, symbol, length);
    if (!known) {
        known = gm_copy(job->task, &home, 1, sizeof home);
        symbol = gm_substring(job->task, symbol, length);
        gm_names_set(job->task, &job->known, symbol, length, known);
        GM_PUSH(job->task, job->module->symbols, symbol);
        GM_PUSH(job->task, job->kernels, known);
    } else if (!has_ptx_for(known, device) && home.ptx) {
        *known = home;
    }
    known->copies += home.ptx != NULL;
}

static void list_module(lister *job, const gm_binary *binary, gm_embedded home, uint32_t device) {
    static const char directive[] = ".entry ";
    gm_task scratch = gm_scratch(job->task);
    if (has_ptx_for(&home, device) || !home.cubin || (home.ptx && !runs_on(home.cubin, device))) {
        const char *text = (const char *)gm_unpack_image(&scratch, binary, home.ptx).bytes;
        for (const char *at = text; (at = strstr(at, directive));) {
            at += sizeof directive - 1;
            at += strspn(at, " \t");
            add_kernel(job, at, strcspn(at, "( \t\r\n"), home, device);
        }
    } else {
        gm_kernel_record_list kernels = gm_kernels_in_image(&scratch, binary, home.cubin);
        GM_EACH (const gm_kernel_record, kernel, kernels)
            add_kernel(job, kernel->symbol, strlen(kernel->symbol), home, device);
    }
    gm_release(scratch.arena);
}

void gm_list_embedded(gm_task *task, const gm_binary *binary, uint32_t architecture,
                      gm_module *module) {
    lister job = {.task = task, .module = module};
    gm_embedded home = {0};
    for (size_t i = 0; i < binary->images.count; i++) {
        const gm_image *image = &binary->images.items[i];
        const gm_image **best = image->is_ptx ? &home.ptx : &home.cubin;
        if (is_better(image, *best, architecture))
            *best = image;
        if (i + 1 == binary->images.count || image[1].module != image->module) {
            list_module(&job, binary, home, architecture);
            home = (gm_embedded){0};
        }
    }
    module->embedded = job.kernels.items;
}

static const gm_kernel_record *record_in(gm_task *task, const gm_binary *binary,
                                         const gm_image *cubin, const char *symbol) {
    gm_kernel_record_list kernels = gm_kernels_in_image(task, binary, cubin);
    GM_EACH (const gm_kernel_record, kernel, kernels)
        if (strcmp(kernel->symbol, symbol) == 0)
            return kernel;
    return NULL;
}

/* Under -rdc the module's own cubin is yet to be linked, and the linked one is in another. */
static const gm_kernel_record *built_kernel(gm_task *task, const gm_binary *binary,
                                            const gm_image *own, const char *symbol) {
    const gm_kernel_record *found = record_in(task, binary, own, symbol);
    GM_EACH (const gm_image, image, binary->images) {
        if (!found || !found->is_provisional)
            break;
        bool is_alike = !image->is_ptx && image->target.architecture == own->target.architecture;
        const gm_kernel_record *other = is_alike ? record_in(task, binary, image, symbol) : NULL;
        found = other ? other : found;
    }
    return found;
}

static const char *name_of(gm_task *task, gm_ptx_target target) {
    return gm_format(task, "sm_%u%.1s", target.architecture, &target.suffix);
}

static void check_ptx(gm_task *task, const gm_binary *binary, const gm_embedded *home,
                      const char *symbol, uint32_t device) {
    const char *name = gm_display_name(task, symbol);
    if (!home->ptx)
        gm_fail_hint(task, GM_NOWHERE, "'gpumodel inspect' gives its occupancy",
                     "'%s' holds %.300s only as a cubin, and an analysis needs PTX", binary->path,
                     name);
    if (!runs_on(home->ptx, device) && home->cubin && runs_on(home->cubin, device))
        gm_fail_hint(task, GM_NOWHERE,
                     gm_format(task,
                               "choose a --device that runs %s, or use 'gpumodel inspect' for its "
                               "occupancy on sm_%u",
                               name_of(task, home->ptx->target), device),
                     "'%s' holds %.300s for sm_%u only as a cubin; its PTX is for %s", binary->path,
                     name, device, name_of(task, home->ptx->target));
}

static void note_choice(gm_task *task, const gm_binary *binary, const gm_embedded *home,
                        uint32_t device, gm_module *part) {
    const char *target = name_of(task, home->ptx->target);
    GM_PUSH(task, part->notes,
            gm_format(task, "This is the PTX for %s that %s holds.", target, binary->path));
    bool runs_cubin = home->cubin && runs_on(home->cubin, device);
    if (runs_cubin && home->cubin->target.architecture != home->ptx->target.architecture)
        GM_PUSH(task, part->notes,
                gm_format(task,
                          "The GPU would run its cubin for %s, which may be other code where the "
                          "source tests __CUDA_ARCH__.",
                          name_of(task, home->cubin->target)));
    if (home->copies > 1)
        GM_PUSH(task, part->notes,
                gm_format(task,
                          "%zu of its modules hold a kernel of this name; the first is taken.",
                          home->copies));
}

const gm_source *gm_open_embedded(const gm_kernel_context *context, const gm_module *list,
                                  size_t kernel, gm_module *part) {
    gm_task *task = context->task;
    const gm_binary *binary = context->kernel->binary;
    const gm_embedded *home = list->embedded[kernel];
    const char *symbol = list->symbols.items[kernel];
    uint32_t device = gm_architecture_of(context->gpu);
    check_ptx(task, binary, home, symbol, device);
    note_choice(task, binary, home, device, part);
    if (home->cubin && runs_on(home->cubin, device))
        part->cubin = gm_cubin_of(task, gm_format(task, "The cubin in %s", binary->path),
                                  built_kernel(task, binary, home->cubin, symbol));
    else if (home->ptx->register_cap)
        part->register_cap = home->ptx->register_cap;
    gm_task scratch = gm_scratch(task);
    gm_bytes text = gm_unpack_image(&scratch, binary, home->ptx);
    const gm_source *source = gm_source_from_memory(task, gm_format(task, "%s (PTX)", binary->path),
                                                    text.bytes, text.size);
    gm_release(scratch.arena);
    return source;
}
