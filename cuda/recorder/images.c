/* Saves the code that the program loads: PTX as text, a cubin whole, and of a fat binary only the
 * PTX that the GPU can run, still compressed. src/input/toolkit/records/fatbin.c has its layout. */
#include "cuda/recorder/mapping.h"
#include "cuda/recorder/recorder.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const uint32_t WRAPPER_MARK = 0x466243b1, CONTAINER_MARK = 0xba55ed50;
static const uint64_t MOST_CODE_BYTES = 2ULL << 30;

enum { CONTAINER_HEADER = 16, AT_CONTAINER_SIZE = 8, ENTRY_HEADER = 64, KIND_PTX = 1 };
enum { AT_HEADER_SIZE = 4, AT_PAYLOAD_SIZE = 8, AT_ARCHITECTURE = 28 };
enum { LINKED_WRAPPER = 2, LARGEST_CUBIN = 16 << 20 };

/* What nvcc's host code hands to the runtime. */
typedef struct wrapper {
    uint32_t mark, version;
    const char *container;
    const char *const *linked; /* under -rdc, the containers that were linked into it */
} wrapper;

static uint64_t saved_bytes;

static uint64_t number(const char *at, size_t width) {
    uint64_t value = 0;
    memcpy(&value, at, width);
    return value;
}

/* Text may be shorter than a mark, so the comparison stops at the first difference. */
static bool has_mark(const void *image, uint32_t mark) {
    return !strncmp(image, (const char *)&mark, sizeof mark);
}

bool gm_is_wrapper(const void *image) {
    return has_mark(image, WRAPPER_MARK);
}

static void add_blob(gm_code *code, const void *bytes, size_t size) {
    if (saved_bytes + size > MOST_CODE_BYTES) {
        gm_log_problem("The program loaded more than 2 GiB of code, and the rest was not saved.");
        return;
    }
    uint64_t *blobs = realloc(code->blobs, (code->blob_count + 1) * sizeof *blobs);
    if (!blobs)
        return;
    code->blobs = blobs;
    blobs[code->blob_count] = gm_log_blob(bytes, size, &saved_bytes);
    code->blob_count += blobs[code->blob_count] != 0;
}

/* The entry that is kept becomes a container by itself. */
static void save_container(gm_code *code, const char *container, uint32_t architecture) {
    const char *at = container + CONTAINER_HEADER, *best = NULL;
    uint64_t left = number(container + AT_CONTAINER_SIZE, 8), best_size = 0, best_target = 0;
    while (left >= ENTRY_HEADER) {
        uint64_t size = number(at + AT_HEADER_SIZE, 4) + number(at + AT_PAYLOAD_SIZE, 8);
        uint64_t target = number(at + AT_ARCHITECTURE, 4);
        if (size < ENTRY_HEADER || size > left)
            break;
        if (number(at, 2) == KIND_PTX && target > architecture) {
            code->newer_ptx = (uint32_t)target;
        } else if (number(at, 2) == KIND_PTX &&
                   (target > best_target || (target == best_target && size > best_size))) {
            best = at;
            best_size = size;
            best_target = target;
        }
        at += size;
        left -= size;
    }
    char *kept = best ? malloc(CONTAINER_HEADER + best_size) : NULL;
    if (!kept)
        return;
    memcpy(kept, container, AT_CONTAINER_SIZE);
    memcpy(kept + AT_CONTAINER_SIZE, &best_size, sizeof best_size);
    memcpy(kept + CONTAINER_HEADER, best, best_size);
    add_blob(code, kept, CONTAINER_HEADER + best_size);
    free(kept);
}

/* A cubin ends with its table of sections, or with that of segments. */
static size_t size_of_cubin(const void *image) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections > segments ? sections : segments;
}

void gm_save_image(gm_code *code, const void *image, size_t size, uint32_t architecture) {
    if (gm_is_wrapper(image)) {
        const wrapper *wrapped = image;
        gm_save_image(code, wrapped->container, 0, architecture);
        for (size_t i = 0;
             wrapped->version == LINKED_WRAPPER && wrapped->linked && wrapped->linked[i]; i++)
            gm_save_image(code, wrapped->linked[i], 0, architecture);
    } else if (has_mark(image, CONTAINER_MARK)) {
        save_container(code, image, architecture);
    } else if (!strncmp(image, ELFMAG, SELFMAG)) {
        size = size ? size : size_of_cubin(image);
        if (size <= LARGEST_CUBIN)
            add_blob(code, image, size);
    } else {
        add_blob(code, image, size ? strnlen(image, size) : strlen(image));
    }
}

/* The driver has accepted the file, so its sizes can be trusted. */
void gm_save_image_file(gm_code *code, const char *path, uint32_t architecture) {
    size_t size = 0;
    void *image = gm_map_file(path, MAP_PRIVATE, &size);
    if (!image)
        return;
    gm_save_image(code, image, size, architecture);
    munmap(image, size);
}
