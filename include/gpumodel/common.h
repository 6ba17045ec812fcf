/* Statuses and errors, and the conventions of the whole API.
 *
 * The library never prints, exits or depends on the locale, and has no mutable globals.
 *
 * A struct that begins with `size` only ever grows at its end. Zero the struct, set `size` to its
 * sizeof, then set what you need: zero means the default in every other field.
 *
 * All text is UTF-8.
 */
#ifndef GPUMODEL_COMMON_H
#define GPUMODEL_COMMON_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define GM_API __attribute__((visibility("default")))
#else
#define GM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gm_status {
    GM_OK = 0,
    GM_INVALID = 2,     /* bad usage or input */
    GM_UNAVAILABLE = 3, /* a GPU or compiler that the request needs is missing */
    GM_NO_MEMORY = 4
} gm_status;

/* Filled by a call that fails; every call also accepts NULL. Its layout never changes. */
typedef struct gm_error {
    int32_t status;  /* a gm_status */
    uint32_t line;   /* from 1; 0 where there is no position */
    uint32_t column; /* from 1, in bytes; 0 where there is none */
    uint32_t caret;  /* the column's place in `excerpt`, from 1; 0 where there is none */
    char file[1024];
    char message[2048];
    char hint[2048];   /* what to do about it, or empty */
    char excerpt[256]; /* the offending line, or the part of it around the column */
} gm_error;

/* The version of the library that is loaded, such as "0.1.0". */
GM_API const char *gm_version(void);

/* Frees text that a call handed over. NULL is allowed. */
GM_API void gm_free(void *text);

#ifdef __cplusplus
}
#endif
#endif
