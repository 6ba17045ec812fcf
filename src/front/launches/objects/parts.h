/* What the files that make, copy and destroy objects share. */
#ifndef GM_SRC_FRONT_LAUNCHES_OBJECTS_PARTS_H
#define GM_SRC_FRONT_LAUNCHES_OBJECTS_PARTS_H

#include "src/front/launches/reader.h"

enum { MAX_CONSTRUCTED = 64 }; /* elements of an array whose constructors are read */

h_value gm_h_size_value(const h_type *type);
h_values gm_h_one_value(h_reader *in, h_value value);
bool gm_h_find_base(h_reader *in, const h_record *record, const h_record *base, uint64_t *offset);
/* A member function of its own, with a body. */
bool gm_h_has_member(const h_type *type, const char *name);
/* The parts that a list in braces initialises; SIZE_MAX where an array's length is not known. */
size_t gm_h_part_count(const h_type *type);
h_value gm_h_part(h_value whole, size_t index);
void gm_h_copy_parts(h_reader *in, h_value to, h_value from,
                     void (*copy)(h_reader *, h_value, h_value));

#endif
