/* What a job's arguments and memory hold that only the card can give: addresses, tensor maps and
 * the handles of textures. */
#include "cuda/job.h"

#include <stdlib.h>
#include <string.h>

void gm_create_textures(gm_session *session, gm_loaded_job *loaded) {
    const gm_job *job = loaded->job;
    loaded->textures = gm_cuda_alloc(session, job->texture_count, sizeof *loaded->textures);
    for (size_t i = 0; !session->failed && i < job->texture_count; i++)
        loaded->textures[i] = gm_create_texture(
            session, &job->textures[i], loaded->memory[job->textures[i].texture.buffer].address);
}

void gm_destroy_textures(gm_session *session, gm_loaded_job *loaded) {
    for (size_t i = 0; loaded->textures && i < loaded->job->texture_count; i++)
        gm_destroy_texture(session, &loaded->textures[i]);
    free(loaded->textures);
}

/* A variable that the compiler dropped has no bytes. */
static void put(gm_session *session, const gm_loaded_job *loaded, gm_location where,
                const void *object, size_t bytes) {
    if (where.holder == GM_HELD_IN_ARGUMENT)
        memcpy((char *)loaded->launch.arguments[where.index] + where.at, object, bytes);
    else if (loaded->memory[where.index].bytes)
        CU(session, cuMemcpyHtoDAsync, loaded->memory[where.index].address + where.at, object,
           bytes, session->stream);
}

void gm_place_objects(gm_session *session, const gm_loaded_job *loaded) {
    const gm_job *job = loaded->job;
    for (size_t i = 0; !session->failed && i < job->pointer_count; i++) {
        const gm_job_pointer *pointer = &job->pointers[i];
        CUdeviceptr address = loaded->memory[pointer->memory].address + pointer->offset;
        put(session, loaded, pointer->location, &address, sizeof address);
    }
    for (size_t i = 0; !session->failed && i < job->tensor_map_count; i++) {
        const gm_tensor_map *map = &job->tensor_maps[i];
        CUtensorMap encoded = {{0}};
        gm_encode_tensor_map(session, map, loaded->memory[map->buffer].address, &encoded);
        put(session, loaded, map->location, &encoded, sizeof encoded);
    }
    for (size_t i = 0; !session->failed && i < job->texture_count; i++)
        put(session, loaded, job->textures[i].texture.location, &loaded->textures[i].handle,
            GM_TEXTURE_HANDLE_BYTES);
}
