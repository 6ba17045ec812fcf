/* Kernels, device functions, types and constants are kept. A host function or variable is kept
 * only where something kept has its name, so that a kernel that calls one gets nvcc's own error.
 *
 * Leaving out a declaration must never change what another means. Where a constant or an alias is
 * gone, nvcc refuses its users. But where a function or a class is gone, an overload or a more
 * general template may silently take its place, so all that name it go with it. */
#include "src/input/toolkit/device_code.h"

#include "src/input/toolkit/diagnostics.h"

typedef GM_LIST(gm_code_part *) part_list;

static gm_code_part *part_named(const gm_device_code *code, const gm_word_token *token) {
    return token->is_name ? gm_names_find(&code->last_named, token->text, token->length) : NULL;
}

static void blank(gm_code_part *part) {
    part->is_kept = false;
    for (const gm_word_token *at = part->declaration.first; at < part->declaration.end; at++)
        for (size_t i = 0; i < at->length; i++)
            at->text[i] = at->text[i] == '\n' ? '\n' : ' ';
}

/* A launcher may have its kernel's name, which is no use of it. */
static void keep_what_is_named(gm_device_code *code, part_list pending) {
    gm_names done = {0};
    while (pending.count) {
        const gm_declaration *user = &pending.items[--pending.count]->declaration;
        for (const gm_word_token *at = user->first; at < user->end; at++) {
            gm_code_part *part = part_named(code, at);
            if (!part || !strcmp(part->declaration.name, user->name) ||
                gm_names_find(&done, at->text, at->length))
                continue;
            gm_names_set(code->task, &done, at->text, at->length, part);
            for (; part; part = part->namesake) {
                if (!part->is_kept)
                    GM_PUSH(code->task, pending, part);
                part->is_kept = true;
            }
        }
    }
}

gm_device_code gm_find_device_code(gm_task *task, char *preprocessed) {
    gm_device_code code = {.task = task, .text = preprocessed};
    gm_declarations all = gm_split_declarations(task, gm_own_tokens(task, preprocessed));
    GM_EACH (const gm_declaration, one, all)
        GM_PUSH(task, code.parts,
                (gm_code_part){.declaration = *one, .is_kept = one->kind >= GM_DECLARES_COMMON});
    part_list kept = {0};
    GM_EACH (gm_code_part, part, code.parts) {
        const char *name = part->declaration.name;
        part->namesake = gm_names_find(&code.last_named, name, strlen(name));
        gm_names_set(task, &code.last_named, name, strlen(name), part);
        if (part->is_kept)
            GM_PUSH(task, kept, part);
    }
    keep_what_is_named(&code, kept);
    GM_EACH (gm_code_part, part, code.parts)
        if (!part->is_kept)
            blank(part);
    return code;
}

static const struct {
    const char *header, *names;
} standard_headers[] = {
    {"stdint.h", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t"},
    {"float.h", "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON"},
    {"stdio.h", "printf"},
    {"assert.h", "assert"},
    {"limits", "numeric_limits"},
    {"math_constants.h", "CUDART_INF_F CUDART_INF CUDART_NAN_F CUDART_PI_F CUDART_PI"},
    {"cuda_fp16.h", "half half2 __half __half2"},
    {"cuda_bf16.h", "nv_bfloat16 nv_bfloat162 __nv_bfloat16 __nv_bfloat162"},
    {"cuda_fp8.h", "__nv_fp8_e4m3 __nv_fp8_e5m2 __nv_fp8_storage_t"},
    {"cuComplex.h", "cuComplex cuFloatComplex cuDoubleComplex"},
    {"cooperative_groups.h", "cooperative_groups"},
    {"mma.h", "nvcuda"}};

static bool uses_undeclared(const gm_device_code *code, const char *names) {
    GM_EACH (const gm_code_part, part, code->parts)
        for (const gm_word_token *at = part->declaration.first;
             part->is_kept && at < part->declaration.end; at++)
            if (at->is_name && gm_token_is(at, names) && !part_named(code, at) &&
                !gm_token_is(at + 1, "="))
                return true;
    return false;
}

gm_words gm_headers_taken_for_granted(const gm_device_code *code) {
    gm_words headers = {0};
    for (size_t i = 0; i < GM_COUNT(standard_headers); i++) {
        const char *header = standard_headers[i].header;
        if (uses_undeclared(code, standard_headers[i].names) &&
            !strstr(code->text, gm_format(code->task, "/%s\"", header)))
            GM_PUSH(code->task, headers, header);
    }
    return headers;
}

static bool has_name(const gm_declaration *user, const char *name) {
    for (const gm_word_token *at = user->first; at < user->end; at++)
        if (at->is_name && gm_token_is(at, name))
            return true;
    return false;
}

/* What seems the host's may be a device function's overload, under a macro that is missing. */
static bool may_be_replaced(const gm_device_code *code, const gm_declaration *gone) {
    if (!gone->has_body || !*gone->name)
        return false;
    const gm_code_part *part = gm_names_find(&code->last_named, gone->name, strlen(gone->name));
    while (part && part->declaration.kind != GM_DECLARES_COMMON)
        part = part->namesake;
    return gone->kind != GM_DECLARES_HOST || part;
}

static void leave_out(gm_device_code *code, gm_code_part *broken, const char *error) {
    part_list pending = {0};
    GM_PUSH(code->task, pending, broken);
    broken->error = error;
    while (pending.count) {
        gm_code_part *part = pending.items[--pending.count];
        const gm_declaration *gone = &part->declaration;
        blank(part);
        if (!may_be_replaced(code, gone))
            continue;
        GM_EACH (gm_code_part, user, code->parts) {
            if (user->is_kept && !user->error && has_name(&user->declaration, gone->name)) {
                user->error = error;
                GM_PUSH(code->task, pending, user);
            }
        }
    }
}

static bool holds(const gm_declaration *one, gm_diagnostic error) {
    const gm_word_token *first = one->first, *last = one->end - 1;
    return first->line <= error.line && error.line <= last->line &&
           !strcmp(first->file, error.file);
}

/* "X is undefined" only follows from the error for which X was left out. */
static const char *root_of(const gm_device_code *code, gm_diagnostic error) {
    const char *quote = strchr(error.message, '"');
    const gm_code_part *part =
        quote ? gm_names_find(&code->last_named, quote + 1, strcspn(quote + 1, "\"")) : NULL;
    return part && part->error ? part->error : error.whole;
}

bool gm_leave_out_errors(gm_device_code *code, const char *output) {
    gm_diagnostics errors = gm_errors_in(code->task, output);
    bool has_left_out = false;
    GM_EACH (const gm_diagnostic, error, errors) {
        GM_EACH (gm_code_part, part, code->parts) {
            if (part->is_kept && holds(&part->declaration, *error)) {
                leave_out(code, part, root_of(code, *error));
                has_left_out = true;
            }
        }
    }
    return has_left_out;
}
