/* What the recorder leaves in its folder for `capture` to read. It needs no header of CUDA's.
 *
 * Each process appends records to segments "log-PROCESS.N", from N = 0. They are mapped files, so a
 * crash loses nothing. A record's size is stored last, so zero marks the end of what is written. A
 * segment is complete once the next exists, and the reader may then remove it. Code and the
 * contents of buffers are in files "blob-HASH", of which equal bytes share one. The one thing that
 * goes the other way is the answer to a question, as a file of its own.
 *
 * Both ends come from one build, so the layout is no promise. */
#ifndef GM_CUDA_RECORDER_LOG_H
#define GM_CUDA_RECORDER_LOG_H

#include <inttypes.h>

/* The recorder's settings are variables of the environment, which child processes inherit. */
#define GM_LOG_FOLDER_VARIABLE "GPUMODEL_RECORDER_FOLDER"
#define GM_LOG_KERNEL_VARIABLE "GPUMODEL_RECORDER_KERNEL"
#define GM_LOG_BUDGET_VARIABLE "GPUMODEL_RECORDER_BUDGET" /* bytes of contents */
#define GM_LOG_CUPTI_VARIABLE "GPUMODEL_RECORDER_CUPTI"   /* the library's path */

#define GM_LOG_SEGMENT_PREFIX "log-"
#define GM_LOG_ANSWER_FORMAT "%s/answer-%s.%" PRIu32 /* the folder, "log-PROCESS", its number */
#define GM_LOG_SPENT_FORMAT "%s/spent" /* a uint64_t: of the budget, by all processes */
#define GM_LOG_BLOB_FORMAT "%s/blob-%016" PRIx64

enum {
    GM_LOG_SEGMENT_BYTES = 1 << 20,
    GM_LOG_CHUNK_BYTES = 1 << 20, /* contents are stored in pieces of at most this */
    GM_LOG_MOST_ARGUMENT_BYTES = 32768,
    GM_LOG_MOST_LAUNCHES = 8000, /* distinct ones, in a process */
    GM_LOG_TENSOR_MAP_BYTES = 128
};

/* Each names the struct that follows the header, and then what follows that. */
typedef enum gm_log_kind {
    GM_LOG_PROCESS = 1, /* gm_log_process, its command as text */
    GM_LOG_PROBLEM,     /* a sentence */
    GM_LOG_DEVICE,      /* gm_log_device */
    GM_LOG_FUNCTION,    /* gm_log_function, parameters, blobs of code, and three texts */
    GM_LOG_LAUNCH,      /* gm_log_launch, pointers, the arguments' bytes */
    GM_LOG_VARIABLE,    /* gm_log_variable, its name */
    GM_LOG_CONTENTS,    /* gm_log_contents */
    GM_LOG_STORED,      /* gm_log_stored */
    GM_LOG_TENSOR_MAP,  /* gm_log_tensor_map */
    GM_LOG_TEXTURE,     /* gm_log_texture */
    GM_LOG_RUN,         /* gm_log_run, pointers */
    GM_LOG_COPY,        /* gm_log_copy */
    GM_LOG_GRAPH_BEGIN, /* gm_log_call; its nodes follow as runs and copies */
    GM_LOG_GRAPH_END,   /* gm_log_call */
    GM_LOG_EVENT,       /* gm_log_event: it is recorded on the stream */
    GM_LOG_WAIT,        /* gm_log_event: the stream waits for it */
    GM_LOG_SYNCHRONIZE, /* gm_log_call */
    GM_LOG_TIME,        /* gm_log_time */
    GM_LOG_QUESTION,    /* as a launch, with the question's number for its id */
    GM_LOG_READ_AGAIN   /* a launch's id, as uint64_t: what follows replaces its contents */
} gm_log_kind;

typedef struct gm_log_header {
    uint32_t size; /* with this header; the next record starts at a multiple of 8 */
    uint32_t kind;
} gm_log_header;

typedef struct gm_log_process {
    uint64_t id;
} gm_log_process;

typedef struct gm_log_device {
    uint32_t ordinal, architecture, l2_bytes;
    char name[256];
} gm_log_device;

typedef struct gm_log_parameter {
    uint32_t at, size;
} gm_log_parameter;

/* Its texts each end with a NUL: the symbol, the file that its code came from, and the folder of
 * Triton's cache. The last two may be empty. A blob is PTX, a cubin or a fat binary. */
typedef struct gm_log_function {
    uint32_t id; /* from 1 */
    uint32_t registers, static_smem, local_bytes;
    uint32_t parameters, blobs;
    uint32_t newer_ptx; /* the architecture of PTX that was left out as too new for the GPU, or 0 */
    uint32_t device;
} gm_log_function;

typedef enum gm_log_memory {
    GM_LOG_PAGEABLE, /* not CUDA's, and with no allocation */
    GM_LOG_PINNED,
    GM_LOG_ON_DEVICE
} gm_log_memory;

typedef struct gm_log_pointer {
    uint64_t address;
    uint64_t base, size; /* of its allocation */
    uint16_t memory;     /* a gm_log_memory */
    uint16_t is_managed; /* it is taken to be on the device, but its pages may move */
    uint32_t at;         /* where it is among a launch's arguments */
} gm_log_pointer;

typedef struct gm_log_shape {
    uint32_t grid[3], block[3];
    uint32_t cluster[3]; /* zeros unless given */
    uint32_t dynamic_smem, is_cooperative, unused;
} gm_log_shape;

/* A distinct launch, as it was first seen. */
typedef struct gm_log_launch {
    uint32_t id; /* from 1 */
    uint32_t function, pointers, argument_bytes;
    gm_log_shape shape;
} gm_log_launch;

/* Of each 8 bytes of a kernel's arguments. */
typedef struct gm_log_word {
    uint8_t needed_bytes; /* as bits: those that reach an address or a branch */
    uint8_t decides;      /* it points to contents that do */
    uint16_t related; /* the first pointer that the kernel relates it to, by word from 1; or 0 */
} gm_log_word;

/* After its words come the names of the variables that decide, each ending with a NUL. */
typedef struct gm_log_answer {
    uint8_t has_code; /* else the rest says nothing */
    uint8_t uses_stored_pointers, stored_ones_decide;
    uint8_t unused;
    gm_log_word words[];
} gm_log_answer;

/* A __constant__ or __device__ variable of the launch's module. */
typedef struct gm_log_variable {
    uint64_t launch, address, size;
} gm_log_variable;

typedef struct gm_log_contents {
    uint64_t launch, address, size;
    uint64_t blob; /* 0 for zeros */
} gm_log_contents;

/* A pointer among those contents. */
typedef struct gm_log_stored {
    uint64_t launch, address;
    gm_log_pointer pointer;
} gm_log_stored;

/* What cuTensorMapEncodeTiled() was given, with the driver's enumerations, and what it made. */
typedef struct gm_log_tensor_map {
    uint8_t bytes[GM_LOG_TENSOR_MAP_BYTES];
    uint64_t extents[5], strides[5]; /* strides[0] is unused */
    uint32_t box[5], element_strides[5];
    uint32_t rank, type, interleave, swizzle, l2_promotion, fills_nan;
} gm_log_tensor_map;

typedef enum gm_log_texels { GM_LOG_LINEAR, GM_LOG_PITCHED, GM_LOG_ARRAY } gm_log_texels;
typedef enum gm_log_channel { GM_LOG_UNSIGNED, GM_LOG_SIGNED, GM_LOG_FLOAT } gm_log_channel;

typedef struct gm_log_texture {
    uint64_t handle;
    uint64_t extents[3]; /* innermost first, with zeros for the axes that it lacks */
    uint64_t pitch;
    gm_log_pointer memory;    /* zeros for an array */
    uint32_t texels, channel; /* of those enumerations */
    uint32_t channels, channel_bytes;
    uint32_t address[3]; /* the driver's modes */
    uint8_t is_surface, is_layered, is_cubemap, is_filtered, is_normalized, reads_floats;
    uint8_t unused[6];
} gm_log_texture;

typedef struct gm_log_call {
    uint64_t stream;      /* 0 for the legacy default stream */
    uint32_t correlation; /* CUPTI's number for the call, which its times bear */
    uint16_t device;
    uint16_t is_blocking_stream; /* it takes turns with the legacy default stream */
} gm_log_call;

enum {
    GM_LOG_DISTURBED = 1,    /* its buffers were read just before */
    GM_LOG_OTHER_VALUES = 2, /* it stands under a launch with other numbers among its arguments */
    GM_LOG_OTHER_SHAPE = 4,  /* or with another shape */
};

typedef struct gm_log_run {
    gm_log_call call;
    uint32_t launch; /* 0 where there were too many distinct ones */
    uint16_t flags, pointers;
    uint64_t label; /* of a graph's node, to tell its time from those of the others */
} gm_log_run;

typedef struct gm_log_copy {
    gm_log_call call;
    gm_log_pointer from, to;
    uint64_t bytes;
    uint32_t is_memset, holds_host;
} gm_log_copy;

typedef struct gm_log_event {
    gm_log_call call;
    uint64_t event;
} gm_log_event;

/* It comes at any time after the call, or even just before. */
typedef struct gm_log_time {
    uint32_t correlation;
    uint32_t is_kernel;
    uint64_t nanoseconds;
    uint64_t label; /* as the run's; for a copy or memset in a graph, its bytes */
} gm_log_time;

#endif
