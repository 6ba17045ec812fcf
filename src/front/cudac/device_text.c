/* A declaration stays if something that stays has its name, starting from the kernel. Variables in
 * device memory stay too, since a launch may fill them, and so do the device's operators and
 * members, which no name leads to. Directives are never blanked with the code around them. */
#include "src/front/cudac/device_text.h"

#include "src/front/cudac/file.h"

/* What the headers that are left out would have given. */
static const char prelude[] = "#include <cuda/std/climits>\n"
                              "#include <cuda/std/cstdint>\n"
                              "#include <cuda_bf16.h>\n"
                              "#include <cuda_fp16.h>\n"
                              "#define FLT_MAX 0x1.fffffep127f\n"
                              "#define FLT_MIN 0x1p-126f\n"
                              "#define FLT_EPSILON 0x1p-23f\n"
                              "#define DBL_MAX 0x1.fffffffffffffp1023\n"
                              "#define DBL_MIN 0x1p-1022\n"
                              "#define DBL_EPSILON 0x1p-52\n"
                              "#define INFINITY __int_as_float(0x7f800000)\n"
                              "#define NAN __int_as_float(0x7fffffff)\n"
                              "#define M_PI 3.14159265358979323846\n"
                              "#define M_SQRT2 1.41421356237309504880\n"
                              "#define M_SQRT1_2 0.70710678118654752440\n"
                              "#define M_2_SQRTPI 1.12837916709551257390\n"
                              "typedef unsigned int uint;\n"
                              "typedef unsigned short ushort;\n"
                              "namespace std {}\n"
                              "#line 1\n";

/* How the names of the toolkit's headers for device code start. */
static const char *const device_headers[] = {
    "cooperative_groups", "cub/",           "cuComplex", "cuda/",
    "cuda_awbarrier",     "cuda_bf16",      "cuda_fp",   "cuda_pipeline",
    "curand_kernel",      "math_constants", "mma."};

typedef struct trimming {
    gm_task *task;
    const gm_source *source;
    char *copy;
    GM_LIST(const gm_c_outline *) outlines;
    gm_c_items pending;
    gm_map kept; /* by the items' addresses */
} trimming;

static void list_namespaces(trimming *work, const gm_c_outline *global) {
    GM_PUSH(work->task, work->outlines, global);
    for (size_t i = 0; i < work->outlines.count; i++) {
        const gm_names *inner = &work->outlines.items[i]->namespaces;
        for (size_t k = 0; k < inner->capacity; k++)
            if (inner->entries[k].value)
                GM_PUSH(work->task, work->outlines, inner->entries[k].value);
    }
}

static const gm_c_token *start_of(const gm_c_item *item) {
    const gm_c_token *head = item->owner_head ? item->owner_head : item->head;
    return head ? head - 1 : item->first;
}

static void keep(trimming *work, const gm_c_item *item) {
    bool is_for_host = item->is_function && !item->runs_on_device && !item->is_kernel;
    if (!is_for_host && !item->first->is_builtin &&
        !(*gm_map_at(work->task, &work->kept, (uintptr_t)item))++)
        GM_PUSH(work->task, work->pending, item);
}

static void keep_named(trimming *work, const char *name) {
    for (size_t i = 0; i < work->outlines.count; i++) {
        const gm_c_items *items =
            gm_names_find(&work->outlines.items[i]->declarers, name, strlen(name));
        for (size_t k = 0; items && k < items->count; k++)
            keep(work, items->items[k]);
    }
}

static bool stays_unnamed(const gm_c_item *item) {
    if (item->is_function)
        return item->owner || gm_starts_with(item->name, "operator");
    for (const gm_c_token *at = item->first; at < item->end && !gm_c_is(at, "{"); at++)
        if (gm_c_among(at->text, "__device__ __constant__ __managed__"))
            return true;
    return false;
}

static void keep_what_is_needed(trimming *work, const char *entry) {
    for (const gm_c_token *word = gm_c_lex(work->task, (gm_snippet){entry, {work->source}}).items;
         word->kind != GM_C_END; word++)
        keep_named(work, word->text);
    for (size_t i = 0; i < work->outlines.count; i++)
        GM_EACH (const gm_c_item *const, item, work->outlines.items[i]->items)
            if (stays_unnamed(*item))
                keep(work, *item);
    while (work->pending.count) {
        const gm_c_item *item = work->pending.items[--work->pending.count];
        for (const gm_c_token *at = start_of(item); at < item->end; at++)
            if (at->kind == GM_C_WORD)
                keep_named(work, at->text);
    }
}

static void blank(const trimming *work, const gm_c_token *first, const gm_c_token *end) {
    uintptr_t start = (uintptr_t)work->source->text;
    for (; first < end; first++)
        for (size_t at = (uintptr_t)first->begin - start;
             at < work->source->size && start + at < (uintptr_t)first->end; at++)
            work->copy[at] = work->copy[at] == '\n' ? '\n' : ' ';
}

static bool is_device_header(const char *name) {
    for (size_t i = 0; i < GM_COUNT(device_headers); i++)
        if (gm_starts_with(name, device_headers[i]))
            return true;
    return false;
}

/* Returns whether there was one. */
static bool blank_host_headers(const trimming *work, const gm_c_token *written) {
    bool found = false;
    for (const gm_c_token *at = written; at->kind != GM_C_END; at++) {
        if (!at->starts_line || !gm_c_is(at, "#") || !gm_c_is(at + 1, "include") ||
            at[2].kind == GM_C_END || is_device_header(at[2].begin + 1))
            continue;
        const gm_c_token *end = at + 2;
        while (end->kind != GM_C_END && !end->starts_line)
            end++;
        blank(work, at, end);
        found = true;
    }
    return found;
}

/* These are in no outline: `template void f<int>();`, whose template may be gone. */
static void blank_instantiations(const trimming *work, const gm_c_token *tokens) {
    for (const gm_c_token *at = tokens; at->kind != GM_C_END; at++) {
        if (!gm_c_is(at, "template") || gm_c_is(at + 1, "<") ||
            (at > tokens && !gm_c_among(at[-1].text, "; { }")))
            continue;
        const gm_c_token *first = at;
        while (at[1].kind != GM_C_END && !gm_c_is(at, ";"))
            at++;
        blank(work, first, at + 1);
    }
}

const char *gm_cudac_device_text(gm_task *task, const char *text, const char *entry,
                                 uint32_t architecture) {
    gm_source *source = GM_NEW(task, gm_source, 1);
    *source = (gm_source){"the file with its headers", text, strlen(text)};
    const gm_cudac_file *file =
        gm_cudac_read(task, source, (gm_cudac_options){.architecture = architecture});
    trimming work = {task, source, gm_copy(task, text, source->size + 1, 1)};
    list_namespaces(&work, &file->global);
    keep_what_is_needed(&work, entry);
    for (size_t i = 0; i < work.outlines.count; i++)
        GM_EACH (const gm_c_item *const, item, work.outlines.items[i]->items)
            if (!gm_map_find(&work.kept, (uintptr_t)*item))
                blank(&work, start_of(*item), (*item)->end);
    blank_instantiations(&work, file->text.tokens);
    return blank_host_headers(&work, file->text.written)
               ? gm_format(task, "%s%s", prelude, work.copy)
               : work.copy;
}
