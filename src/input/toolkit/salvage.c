/* Compiles the device code of a file that does not compile whole: a pasted fragment, or one whose
 * host code needs headers that are not here. The file is preprocessed, with an empty header for
 * each that is missing and with the standard ones that it takes for granted. Its host code is then
 * blanked, and so is each declaration that nvcc still refuses, until the rest compiles. A kernel
 * that is lost on the way keeps its error, for whoever asks for it. */
#include "src/input/toolkit/nvcc.h"

#include "model/base/units.h"
#include "src/host/file.h"
#include "src/input/toolkit/device_code.h"
#include "src/input/toolkit/diagnostics.h"
#include "src/input/toolkit/names.h"

#include <sys/stat.h>

enum { MOST_ABSENT = 48, MOST_ROUNDS = 6, MOST_NAMED = 3 };

/* Deep enough that "../../a.h" stays within the compile's folder. */
static const char STAND_INS[] = "absent/1/2/3/4/5/6/7/8";
enum { STAND_IN_DEPTH = 8 };

typedef struct salvage {
    gm_compilation *c;
    gm_task *task;
    const char *first_output;
    gm_words absent, added;
} salvage;

/* Returns false for a name that leads elsewhere. */
static bool write_stand_in(const salvage *job, const char *name) {
    size_t climbs = 0;
    for (const char *at = name; (at = strstr(at, "..")); at += 2)
        climbs++;
    if (*name == '/' || climbs > STAND_IN_DEPTH)
        return false;
    const char *path = gm_format(job->task, "%s/%s/%s", job->c->folder, STAND_INS, name);
    for (const char *at = path + strlen(job->c->folder) + 1; (at = strchr(at, '/')); at++)
        mkdir(gm_substring(job->task, path, (size_t)(at - path)), 0700);
    if (gm_path_exists(path))
        return false;
    gm_write_file(job->task, path, "", 0, false);
    return true;
}

static const char *series_of(gm_task *task, gm_words names) {
    if (names.count <= MOST_NAMED + 1)
        return gm_show_series(task, names.items, names.count, "and");
    gm_words shown = {gm_copy(task, names.items, MOST_NAMED + 1, sizeof(char *)), MOST_NAMED + 1};
    shown.items[MOST_NAMED] = gm_format(task, "%zu more", names.count - MOST_NAMED);
    return gm_show_series(task, shown.items, shown.count, "and");
}

static const char *absent_names(const salvage *job) {
    return job->absent.count ? series_of(job->task, job->absent) : NULL;
}

static gm_device_code preprocess(salvage *job) {
    for (;;) {
        gm_tool_run run = gm_preprocess(job->c);
        if (run.succeeded)
            return gm_find_device_code(job->task, gm_read_work_file(job->c, "cup"));
        const char *output = gm_after_listed_folders(run.output->text);
        gm_check_installation(job->task, output);
        const char *name = gm_missing_header(job->task, output);
        if (!name || job->absent.count == MOST_ABSENT || !write_stand_in(job, name))
            gm_fail_to_compile(job->task, job->c->request, output, name ? NULL : absent_names(job));
        GM_PUSH(job->task, job->absent, name);
    }
}

static gm_device_code find_device_code(salvage *job) {
    gm_compilation *c = job->c;
    gm_text options = {job->task};
    gm_print(&options, "%s-idirafter %s/%s\n", gm_text_string(&c->options), c->folder, STAND_INS);
    gm_write_work_file(c, "options", options.bytes);
    gm_device_code code = preprocess(job);
    job->added = gm_headers_taken_for_granted(&code);
    if (job->added.count) {
        gm_text source = {job->task};
        GM_EACH (const char *const, header, job->added)
            gm_print(&source, "#include <%s>\n", *header);
        gm_print(&source, "%s", c->source.bytes);
        gm_write_work_file(c, "cu", source.bytes);
        code = preprocess(job);
    }
    return code;
}

/* Fails where the template that was asked for is lost, or every kernel is. */
static void check_kernels(const salvage *job, const gm_device_code *code) {
    const char *instance = job->c->request->instance, *error = NULL;
    const char *wanted = instance ? gm_plain_name(job->task, instance) : NULL;
    bool has_any = false, has_wanted = false;
    GM_EACH (const gm_code_part, part, code->parts) {
        if (part->declaration.kind != GM_DECLARES_KERNEL)
            continue;
        has_any = true;
        if (wanted && strcmp(wanted, part->declaration.name) != 0)
            continue;
        has_wanted |= part->is_kept;
        error = error ? error : part->error;
    }
    if (!has_any)
        gm_fail_to_compile(job->task, job->c->request, job->first_output, NULL);
    if (error && !has_wanted)
        gm_fail_to_compile(job->task, job->c->request, error, absent_names(job));
}

/* Whether the failure is one that leaving out code would only hide, or could not mend. */
static bool is_final(gm_task *task, const char *output) {
    gm_diagnostics errors = gm_errors_in(task, output);
    const gm_diagnostic *first = errors.items;
    return !first || !first->line || !strcmp(first->file, GM_INSTANCE_ALIAS) ||
           strstr(first->message, "static assertion failed");
}

static void compile_what_can_be(const salvage *job, gm_device_code *code) {
    for (int round = 1;; round++) {
        check_kernels(job, code);
        gm_write_work_file(job->c, "cup", code->text);
        gm_tool_run run = gm_make_ptx(job->c, "cup");
        const char *output = run.output->text;
        if (run.succeeded)
            return;
        bool is_mendable = !is_final(job->task, output);
        if (is_mendable && round < MOST_ROUNDS && gm_leave_out_errors(code, output))
            continue;
        /* An error within a library's template is that of the code that instantiates it. */
        if (!is_mendable || strstr(output, "detected during"))
            gm_fail_to_compile(job->task, job->c->request, output, absent_names(job));
        gm_fail_unavailable(
            job->task, (gm_place){job->c->request->source},
            job->absent.count
                ? gm_format(job->task, "name the folders of %s with -I", absent_names(job))
                : "try --compiler builtin",
            "nvcc cannot compile even the device code: %.400s",
            gm_errors_in(job->task, output).items[0].whole);
    }
}

static const char *reason_for(const salvage *job) {
    gm_task *task = job->task;
    if (job->absent.count)
        return gm_format(task,
                         "nvcc did not find %s, so it compiled only the device code, in which an "
                         "#if does not see %s macros",
                         series_of(task, job->absent), job->absent.count > 1 ? "their" : "its");
    gm_diagnostic first = gm_errors_in(task, job->first_output).items[0];
    bool is_in_source = !strcmp(first.file, GM_SOURCE_ALIAS);
    return gm_format(
        task,
        "The file does not compile whole (%s%s%u: %.200s), so nvcc compiled only its device code",
        is_in_source ? "line " : gm_file_name(first.file), is_in_source ? "" : ":", first.line,
        first.message);
}

/* A line each: "!note TEXT", "!lack HEADERS", and "!lost NAME ERROR". */
static const char *remarks_on(const salvage *job, const gm_device_code *code) {
    gm_text remarks = {job->task};
    gm_print(&remarks, "!note %s%s.\n", reason_for(job),
             job->added.count
                 ? gm_format(job->task, ", with %s included", series_of(job->task, job->added))
                 : "");
    if (job->absent.count)
        gm_print(&remarks, "!lack %s\n", absent_names(job));
    GM_EACH (const gm_code_part, part, code->parts)
        if (part->declaration.kind == GM_DECLARES_KERNEL && part->error &&
            !part->declaration.is_template)
            gm_print(&remarks, "!lost %s %s\n", part->declaration.name, part->error);
    return remarks.bytes;
}

const char *gm_salvage(gm_compilation *c, const char *output) {
    salvage job = {.c = c, .task = c->task, .first_output = output};
    gm_check_installation(c->task, output);
    if (is_final(c->task, output))
        gm_fail_to_compile(c->task, c->request, output, NULL);
    gm_device_code code = find_device_code(&job);
    if (job.absent.count) /* their build may give this, as PyTorch's does; it changes no code */
        GM_PUSH(c->task, c->flags.nvcc, "--expt-relaxed-constexpr");
    compile_what_can_be(&job, &code);
    gm_list_headers(c);
    GM_EACH (const char *const, name, job.absent)
        gm_add_absent_header(&c->headers, *name);
    return remarks_on(&job, &code);
}

const char *gm_read_remarks(gm_task *task, const char *product, gm_compiled *compiled) {
    const size_t label = strlen("!note ");
    for (; *product == '!'; product += strcspn(product, "\n") + 1) {
        char *text = gm_substring(task, product + label, strcspn(product, "\n") - label);
        if (gm_starts_with(product, "!note ")) {
            compiled->note = text;
        } else if (gm_starts_with(product, "!lack ")) {
            compiled->absent = text;
        } else {
            size_t length = strcspn(text, " ");
            GM_PUSH(task, compiled->lost,
                    (gm_lost_kernel){.name = gm_substring(task, text, length),
                                     .error = text + length + 1});
        }
    }
    return product;
}
