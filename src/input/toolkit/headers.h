/* What a compile depended on: the headers that it read, and the places where it found none. */
#ifndef GM_SRC_INPUT_TOOLKIT_HEADERS_H
#define GM_SRC_INPUT_TOOLKIT_HEADERS_H

#include "model/base/map.h"
#include "src/host/process.h"

/* Start it as {task}, and give it the folders before the rest. */
typedef struct gm_headers {
    gm_task *task;
    gm_words folders;   /* in the order of the search */
    gm_words inputs;    /* the paths, present or not, on whose state the compile depends */
    bool is_incomplete; /* it depends on something more, that has no name */
    /* The source, or a header that is not the toolkit's, has code for targets such as sm_90a. */
    bool tests_specific_target;
    gm_names known;
} gm_headers;

/* Adds the folders that GCC and Clang list under -v. */
void gm_add_listed_folders(gm_headers *headers, const char *output);
/* What they printed after that list. */
const char *gm_after_listed_folders(const char *output);

/* Adds a file that the preprocessor read. */
void gm_add_header(gm_headers *headers, const char *path);
/* Adds a name that no folder has. */
void gm_add_absent_header(gm_headers *headers, const char *name);
/* Adds what a source or a macro that is no file asks about. */
void gm_add_sought_in(gm_headers *headers, const char *text);

#endif
