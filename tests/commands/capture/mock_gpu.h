/* A driver and a CUPTI that are just enough for the recorder. The GPU's memory is the host's, and
 * its kernels do nothing. */
#ifndef GM_TESTS_COMMANDS_CAPTURE_MOCK_GPU_H
#define GM_TESTS_COMMANDS_CAPTURE_MOCK_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Loads the recorder, as cuInit() does. Returns whether it records. */
bool mock_start(void);
bool mock_has_subscriber(void);
/* MOCK_MEMORY may say that all of it is "host" or "managed". */
void *mock_allocate(size_t bytes);
/* Makes two of it, which adjoin. Returns the second. */
void *mock_halve_last_allocation(void);
/* Its kernel is called "walk", or as MOCK_SYMBOL says, and takes two pointers and two 32-bit
 * numbers. */
void *mock_load(const char *ptx);
/* It takes a microsecond for each block. */
void mock_launch(void *module, uint32_t blocks, void **arguments);
extern uint32_t mock_dynamic_smem; /* of each launch */
/* With boxes of 32 floats. */
void mock_encode_map(void *map, void *floats, uint64_t count);
void mock_synchronize(void);

#endif
