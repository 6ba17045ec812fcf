/* A kernel record is what another tool's output says of one kernel. These are its readers. */
#ifndef GM_SRC_INPUT_TOOLKIT_RECORDS_RECORD_H
#define GM_SRC_INPUT_TOOLKIT_RECORDS_RECORD_H

#include "model/base/map.h"
#include "src/host/file.h"
#include "src/result/result.h"

#include <gpumodel/kernel.h>

enum { GM_MAX_KERNEL_RECORDS = 100000 };

typedef enum gm_origin {
    GM_FROM_PTXAS,
    GM_FROM_NVLINK,
    GM_FROM_CUOBJDUMP,
    GM_FROM_CUBIN,
    GM_FROM_TRITON,
    GM_FROM_NSIGHT,
    GM_FROM_NVPROF,
    GM_ORIGIN_COUNT
} gm_origin;

extern const char *const gm_origin_names[GM_ORIGIN_COUNT];

/* Sizes are bytes. A figure that the input lacks is NaN, and extents that it lacks are zeros. */
typedef struct gm_kernel_record {
    const char *symbol; /* NULL where the input names none */
    const char *arch;   /* "sm_90a", or NULL */
    gm_origin origin;
    const char *file;
    uint32_t line;
    double copies; /* how often the input repeats it */
    double registers, barriers, static_smem, dynamic_smem;
    double stack, spill_stores, spill_loads;
    double parameter_bank; /* cmem[0], whose size differs between architectures */
    double max_threads;    /* from __launch_bounds__ */
    uint32_t block[3], grid[3];
    bool smem_holds_reserved; /* from sm_90 on */
    bool launch_was_asked;    /* a saved result's launch came from flags, which may replace it */
    bool is_provisional, is_device_function;
    const char *error;      /* why it did not compile, or NULL */
    const char *unreadable; /* why its figures could not be read, or NULL */
    const struct gm_profile *profile;
} gm_kernel_record;

/* All that the inputs hold. Start it as {task, files}. */
typedef struct gm_kernel_records {
    gm_task *task;
    const gm_memory_file *files;
    GM_LIST(gm_kernel_record) kernels;
    GM_LIST(const char *) failures, notes;
    gm_names repeats, noted;
} gm_kernel_records;

/* One with no figures yet. */
gm_kernel_record gm_new_kernel_record(gm_origin origin, const char *symbol, const char *file,
                                      uint32_t line);
/* A log that repeats a kernel, as each file that uses a template does, adds to its copies. */
void gm_add_kernel_record(gm_kernel_records *all, const gm_kernel_record *kernel);
/* The same for a record of any origin. */
void gm_merge_kernel_record(gm_kernel_records *all, const gm_kernel_record *kernel);
/* Something that the answer takes for granted. Each sentence is kept once. */
void gm_note(gm_kernel_records *all, const char *format, ...) GM_PRINTF(2, 3);

/* 90 for "sm_90a"; 0 for NULL or anything else. */
uint32_t gm_arch_number(const char *arch);

/* A file's bytes, from `files` where it stands in. */
gm_bytes gm_input_bytes(gm_kernel_records *all, const char *path, size_t limit);
bool gm_input_exists(const gm_kernel_records *all, const char *path);
bool gm_input_is_folder(const gm_kernel_records *all, const char *path);

enum { GM_MAX_INPUT_BYTES = GM_MAX_TEXT_BYTES };

/* Each tells the kind of input by its content, and fails where there is no kernel in it. */
void gm_find_in_path(gm_kernel_records *all, const char *path);
void gm_find_in_bytes(gm_kernel_records *all, const char *path, gm_bytes bytes);
void gm_find_in_folder(gm_kernel_records *all, const char *path);

/* Each adds what it knows, and passes over other lines. */
void gm_find_in_build_log(gm_kernel_records *all, const gm_source *log);
void gm_find_in_cuobjdump(gm_kernel_records *all, const gm_source *dump);
void gm_find_in_nsight_csv(gm_kernel_records *all, const gm_source *csv);
void gm_find_in_nsight_text(gm_kernel_records *all, const gm_source *text);
void gm_find_in_nsight_source(gm_kernel_records *all, const gm_source *csv);
void gm_find_in_nvprof(gm_kernel_records *all, const gm_source *text);
/* Says why none of them found a kernel. */
_Noreturn void gm_fail_without_kernels(gm_kernel_records *all, const gm_source *text);

/* False where the JSON is not Triton's. The cubin lies beside it. */
bool gm_find_in_triton(gm_kernel_records *all, const gm_source *json);

typedef GM_LIST(gm_kernel_record) gm_kernel_record_list;
bool gm_is_elf(gm_bytes bytes);
/* Fails where it is not a cubin, or damaged. */
gm_kernel_record_list gm_read_cubin(gm_task *task, const char *path, gm_bytes bytes);
/* So that they outlive the bytes that they were read from. */
gm_kernel_record_list gm_copy_cubin_kernels(gm_task *task, gm_kernel_record_list kernels);

/* A result that gpumodel wrote with --json, or NULL where the text is not one. */
const json_t *gm_read_saved_result(gm_task *task, const gm_source *text);
/* From one of `inspect`. */
void gm_find_in_saved(gm_kernel_records *all, const char *path, const json_t *result);

/* What makes the predicted time of a result or run a floor, or NULL. Sets *floor_us if so. */
const char *gm_left_out_of(const json_t *result, double *floor_us);

#endif
