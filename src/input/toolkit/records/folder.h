/* The files under a folder, which may be on disk or among the caller's `files`. */
#ifndef GM_SRC_INPUT_TOOLKIT_RECORDS_FOLDER_H
#define GM_SRC_INPUT_TOOLKIT_RECORDS_FOLDER_H

#include "src/host/process.h"
#include "src/input/toolkit/records/record.h"

/* Whether to list a file, or to enter a folder on disk. */
typedef bool gm_path_filter(const char *path, bool is_folder);

/* Sorted. Each starts with `folder`. Links to folders are not followed. */
gm_words gm_inputs_under(gm_kernel_records *all, const char *folder, gm_path_filter *is_wanted);

#endif
