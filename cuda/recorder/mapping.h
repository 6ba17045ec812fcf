/* Maps a whole file for reading, in the recorder and in what reads its log. */
#ifndef GM_CUDA_RECORDER_MAPPING_H
#define GM_CUDA_RECORDER_MAPPING_H

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* `sharing` is MAP_SHARED or MAP_PRIVATE. NULL, with `size` unchanged, where the file is empty or
 * cannot be read. */
static inline void *gm_map_file(const char *path, int sharing, size_t *size) {
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    size_t length = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = length ? mmap(NULL, length, PROT_READ, sharing, file, 0) : MAP_FAILED;
    close(file);
    if (bytes == MAP_FAILED)
        return NULL;
    *size = length;
    return bytes;
}

#endif
