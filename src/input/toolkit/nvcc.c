/* From CUDA source to PTX. nvcc pastes its arguments into shell commands, so the user's paths and
 * macros reach the preprocessor in a file of options, and the source as a copy. */
#include "src/input/toolkit/nvcc.h"

#include "src/host/cache.h"
#include "src/host/file.h"
#include "src/input/toolkit/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INSTANCE_VARIABLE "gpumodel_instance"

static bool is_kernel_name(const char *text) {
    return !strpbrk(text, "\n\r;{}#\"\\") && !strstr(text, "//") && !strstr(text, "/*");
}

/* Taking its address is what makes the compiler instantiate a template. */
static void write_source(gm_compilation *c) {
    const char *instance = c->request->instance;
    gm_words wishes = c->request->wishes;
    gm_print(&c->source, "#line 1 \"" GM_SOURCE_ALIAS "\"\n");
    gm_write(&c->source, c->request->source->text, c->request->source->size);
    if (wishes.count)
        gm_print(&c->source, "\n\n#line 1 \"" GM_WISHES_ALIAS "\"\n");
    for (size_t i = 0; i < wishes.count; i++)
        if (is_kernel_name(wishes.items[i]))
            gm_print(&c->source, "__device__ void *" INSTANCE_VARIABLE "%zu = (void *)%s;\n", i,
                     wishes.items[i]);
    if (!instance)
        return;
    if (!is_kernel_name(instance))
        gm_fail_hint(c->task, GM_NOWHERE, "write it as in C++: 'sgemm<128, 8>'",
                     "'%.200s' is not the name of a kernel", instance);
    gm_print(&c->source,
             "\n\n#line 1 \"" GM_INSTANCE_ALIAS "\"\n"
             "__device__ void *" INSTANCE_VARIABLE " = (void *)%s;\n",
             instance);
}

/* As GCC and Clang read a file of options. */
static void write_option(gm_compilation *c, const char *name, const char *value) {
    if (!*value || strchr(value, '\n'))
        gm_fail(c->task, GM_NOWHERE, "%s needs a value of one line", name);
    if (*value == '@') /* GCC hands it on as a word of its own, which names a file of options */
        gm_fail(c->task, GM_NOWHERE, "the value of %s cannot start with '@'", name);
    gm_print(&c->options, "\"%s", name);
    for (; *value; value++)
        gm_print(&c->options, "%s%c", *value == '"' || *value == '\\' ? "\\" : "", *value);
    gm_print(&c->options, "\"\n");
}

/* Whole paths keep the key and the line table the same from any working folder. */
static void search_folder(gm_compilation *c, const char *option, const char *folder) {
    char *whole = realpath(folder, NULL);
    if (whole)
        gm_defer(c->task, free, whole);
    GM_PUSH(c->task, c->headers.folders, whole ? whole : folder);
    write_option(c, option, whole ? whole : folder);
}

static void write_options(gm_compilation *c) {
    const gm_compile_request *request = c->request;
    gm_print(&c->options, "-v\n"); /* which lists the folders that it searches */
    if (request->folder)
        search_folder(c, "-iquote", request->folder);
    for (size_t i = 0; i < request->includes.count; i++)
        search_folder(c, "-I", request->includes.items[i]);
    GM_EACH (const char *, folder, c->flags.includes)
        search_folder(c, "-I", *folder);
    GM_EACH (const char *const, folder, request->last_includes)
        search_folder(c, "-idirafter", *folder);
    for (size_t i = 0; i < request->defines.count; i++)
        write_option(c, "-D", request->defines.items[i]);
    GM_EACH (const char *, define, c->flags.defines)
        write_option(c, "-D", *define);
}

/* nvcc takes these from the environment, as do the programs that it runs. */
static void add_environment(gm_text *key) {
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS",
                                            "NVCC_APPEND_FLAGS",
                                            "NVCC_CCBIN",
                                            "NV_NVVM_VERSION",
                                            "INCLUDES",
                                            "SYSTEM_INCLUDES",
                                            "CUDAFE_FLAGS",
                                            "NVVM_FLAGS",
                                            "PTXAS_FLAGS",
                                            "OCG_FLAGS",
                                            "CICC_PATH",
                                            "NVVMIR_LIBRARY_DIR",
                                            "CPATH",
                                            "CPLUS_INCLUDE_PATH",
                                            "GCC_EXEC_PREFIX",
                                            "COMPILER_PATH",
                                            "CCC_OVERRIDE_OPTIONS",
                                            "SOURCE_DATE_EPOCH"};
    for (size_t i = 0; i < GM_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        gm_add_flags_to_key(key, value ? value : "");
    }
}

/* The host's compiler does the preprocessing, and its version is a macro that headers ask for. */
static void add_tools(gm_text *key, const char *nvcc) {
    static const char *const hosts[] = {"gcc", "g++"};
    for (size_t i = 0; i < GM_COUNT(hosts); i++) {
        const char *host = gm_find_tool(key->task, hosts[i]);
        gm_add_tool_to_key(key, host ? host : "");
    }
    gm_add_tool_to_key(key, gm_path_beside(key->task, nvcc, "nvcc.profile"));
    gm_add_tool_to_key(key, gm_path_beside(key->task, nvcc, "../nvvm/bin/cicc"));
}

static gm_text key_of(const gm_compilation *c) {
    gm_text key = gm_cache_key(c->task, c->nvcc);
    add_tools(&key, c->nvcc);
    add_environment(&key);
    gm_add_to_key(&key, gm_format(c->task, "sm_%u", c->request->architecture));
    gm_add_to_key(&key, gm_text_string(&c->options));
    gm_add_to_key(&key, gm_text_string(&c->source));
    GM_EACH (const char *const, flag, c->flags.nvcc)
        gm_add_flags_to_key(&key, *flag);
    return key;
}

static const char *in_folder(const gm_compilation *c, const char *ending) {
    return gm_format(c->task, "%s/gpumodel.%s", c->folder, ending);
}

void gm_write_work_file(const gm_compilation *c, const char *ending, const char *text) {
    gm_write_own_file(c->task, in_folder(c, ending), text, strlen(text));
}

char *gm_read_work_file(const gm_compilation *c, const char *ending) {
    return (char *)gm_read_bytes(c->task, in_folder(c, ending), GM_NOWHERE, GM_MAX_TEXT_BYTES)
        .bytes;
}

typedef struct nvcc_step {
    const char *flag, *from, *to; /* the last two are endings */
    bool lists_headers;           /* in "d", besides its product */
    bool is_for_specific_target;
} nvcc_step;

static gm_tool_run run_nvcc(const gm_compilation *c, nvcc_step step) {
    gm_task *task = c->task;
    const char *const listing[] = {"-MD", "-MF", in_folder(c, "d")};
    const char *const words[] = {step.flag,
                                 "-lineinfo",
                                 "-w",
                                 "-Xcompiler",
                                 gm_format(task, "@%s", in_folder(c, "options")),
                                 "-o",
                                 in_folder(c, step.to),
                                 in_folder(c, step.from)};
    gm_words command = {0};
    GM_PUSH(task, command, c->nvcc);
    if (!c->flags.has_architecture)
        GM_PUSH(task, command,
                gm_format(task, "-arch=sm_%u%s", c->architecture,
                          step.is_for_specific_target ? "a" : ""));
    gm_add_words(task, &command, c->flags.nvcc);
    for (size_t i = 0; step.lists_headers && i < GM_COUNT(listing); i++)
        GM_PUSH(task, command, listing[i]);
    for (size_t i = 0; i < GM_COUNT(words); i++)
        GM_PUSH(task, command, words[i]);
    remove(in_folder(c, step.to));
    gm_tool_run run = gm_run_tool(task, command, c->folder);
    run.succeeded &= gm_path_exists(in_folder(c, step.to));
    return run;
}

gm_tool_run gm_preprocess(const gm_compilation *c) {
    return run_nvcc(c, (nvcc_step){.flag = "-E", .from = "cu", .to = "cup"});
}

/* They come as a make rule with one file to a line. It names a file that is not there where the
 * name has odd characters. */
static void read_headers(gm_compilation *c, const char *output) {
    gm_headers *headers = &c->headers;
    gm_add_listed_folders(headers, output);
    gm_add_sought_in(headers, gm_text_string(&c->source));
    gm_add_sought_in(headers, gm_text_string(&c->options));
    bool has_rule = gm_path_exists(in_folder(c, "d"));
    headers->is_incomplete |= !has_rule;
    const char *rule = has_rule ? gm_read_work_file(c, "d") : "";
    for (const char *at = strchr(rule, '\n'); at; at = strchr(at, '\n')) {
        gm_text path = {c->task};
        for (at += strspn(at, "\n "); *at && *at != '\n' && !gm_starts_with(at, " \\\n"); at++)
            gm_write(&path, at, !(at[0] == '\\' && at[1] == ' '));
        if (!path.length || strstr(path.bytes, GM_SOURCE_ALIAS) ||
            strstr(path.bytes, GM_INSTANCE_ALIAS) || strstr(path.bytes, GM_WISHES_ALIAS) ||
            strstr(path.bytes, c->folder))
            continue;
        if (gm_path_exists(path.bytes))
            gm_add_header(headers, path.bytes);
        else
            headers->is_incomplete = true;
    }
}

void gm_list_headers(gm_compilation *c) {
    read_headers(c, run_nvcc(c, (nvcc_step){.flag = "-M", .from = "cu", .to = "d"}).output->text);
}

/* Some instructions exist only on a target such as sm_90a. Newer versions of nvcc notice that, and
 * for the plain target <cuda/ptx> calls a function that does not exist. */
static bool needs_specific_target(const gm_compilation *c, gm_tool_run run) {
    static const char *const signs[] = {
        "wgmma.",       "setmaxnreg.",    "tcgen05.",       "tensormap.replace",
        ".cta_group::", "_before_SM_90a", "_before_SM_100a"};
    if (!run.succeeded)
        return strstr(run.output->text, "not supported on .target");
    const char *ptx = gm_read_work_file(c, "ptx");
    for (size_t i = 0; i < GM_COUNT(signs); i++)
        if (strstr(ptx, signs[i]))
            return true;
    return false;
}

gm_tool_run gm_make_ptx(const gm_compilation *c, const char *ending) {
    bool may_choose = !c->flags.has_architecture && c->architecture >= 90;
    nvcc_step step = {.flag = "-ptx",
                      .from = ending,
                      .to = "ptx",
                      .lists_headers = strcmp(ending, "cu") == 0,
                      .is_for_specific_target = may_choose && c->headers.tests_specific_target};
    gm_tool_run run = run_nvcc(c, step);
    if (!may_choose || step.is_for_specific_target || !needs_specific_target(c, run))
        return run;
    step.is_for_specific_target = true;
    return run_nvcc(c, step);
}

/* Code that a header keeps for sm_90a is left out for sm_90, where its kernel would do nothing. */
static gm_tool_run make_ptx_and_headers(gm_compilation *c) {
    bool was_known = c->headers.tests_specific_target;
    gm_tool_run run = gm_make_ptx(c, "cu");
    if (!run.succeeded)
        return run;
    read_headers(c, run.output->text);
    const char *target = gm_format(c->task, ".target sm_%ua", c->architecture);
    if (was_known || strstr(gm_read_work_file(c, "ptx"), target) ||
        !c->headers.tests_specific_target || c->flags.has_architecture || c->architecture < 90)
        return run;
    return make_ptx_and_headers(c);
}

static const char *make_product(gm_compilation *c) {
    gm_tool_run run = make_ptx_and_headers(c);
    const char *remarks = "";
    if (!run.succeeded)
        remarks = gm_salvage(c, gm_after_listed_folders(run.output->text));
    return gm_format(c->task, "%s%s", remarks, gm_read_work_file(c, "ptx"));
}

static gm_cache_entry compile_afresh(gm_compilation *c, const gm_text *key) {
    gm_task *task = c->task;
    c->folder = gm_temporary_folder(task);
    gm_write_work_file(c, "started", "");
    gm_write_work_file(c, "options", gm_text_string(&c->options));
    gm_write_work_file(c, "cu", c->source.bytes);
    c->architecture = gm_nearest_architecture(task, c->nvcc, c->folder, c->request->architecture);
    gm_cache_entry entry = {gm_tool_version(task, c->nvcc, c->folder), make_product(c)};
    GM_EACH (const char *const, path, c->headers.inputs)
        if (!strstr(*path, c->folder))
            GM_PUSH(task, entry.inputs, *path);
    if (!c->headers.is_incomplete)
        gm_cache_keep(task, key, &entry, in_folder(c, "started"));
    return entry;
}

static size_t find_instance(gm_task *task, const gm_compile_request *request,
                            const gm_ptx_module *module) {
    size_t kernel = gm_ptx_kernel_in_variable(module, INSTANCE_VARIABLE);
    if (request->instance && kernel == gm_ptx_kernel_count(module))
        gm_fail_hint(task, (gm_place){request->source}, "a kernel is a __global__ function",
                     "'%.200s' is not a kernel", request->instance);
    return kernel;
}

size_t gm_wished_kernel(gm_task *task, const gm_ptx_module *module, size_t wish) {
    return gm_ptx_kernel_in_variable(module, gm_format(task, INSTANCE_VARIABLE "%zu", wish));
}

gm_compiled gm_compile_cuda(gm_task *task, const gm_compile_request *request) {
    gm_task scratch = gm_scratch(task);
    gm_compilation c = {&scratch,
                        request,
                        gm_find_tool(&scratch, "nvcc"),
                        .source = {&scratch},
                        .options = {&scratch},
                        .headers = {&scratch}};
    if (!c.nvcc)
        gm_fail_unavailable(
            task, GM_NOWHERE,
            "install the CUDA Toolkit (developer.nvidia.com/cuda-downloads) and put "
            "nvcc on PATH or set CUDA_HOME, or run 'pip install nvidia-cuda-nvcc "
            "nvidia-cuda-cccl'; "
            "it needs no GPU. Or use --compiler builtin",
            "nvcc is not installed");
    c.flags = gm_sort_flags(&scratch, request->flags);
    write_source(&c);
    write_options(&c);
    gm_text key = key_of(&c);
    gm_cache_entry entry = gm_cache_find(&scratch, &key);
    gm_compiled compiled = {.was_cached = entry.product != NULL};
    if (!compiled.was_cached)
        entry = compile_afresh(&c, &key);
    compiled.version = gm_format(task, "%s", entry.version);
    const char *ptx = gm_read_remarks(task, entry.product, &compiled);
    compiled.ptx = gm_source_from_memory(
        task, gm_format(task, "the PTX of %s", request->source->name), ptx, strlen(ptx));
    gm_release(scratch.arena);
    compiled.module = gm_ptx_parse(task, compiled.ptx, gm_compiled_source, (void *)request);
    compiled.instance = find_instance(task, request, compiled.module);
    return compiled;
}
