/* The figures that a device file can give, and where each goes in a gm_gpu. */
#ifndef GM_SRC_INPUT_DEVICE_FIELDS_H
#define GM_SRC_INPUT_DEVICE_FIELDS_H

#include "src/input/device/device.h"

#include <gpumodel/quantity.h>

enum { GM_MAX_FOLLOWED = 3 };

typedef enum gm_storage {
    GM_STORE_REAL,  /* double */
    GM_STORE_WHOLE, /* uint32_t */
    GM_STORE_FLAG,  /* bool */
    GM_STORE_XYZ,   /* uint32_t[3] */
    GM_STORE_CARVEOUTS,
    GM_STORE_GPCS
} gm_storage;

typedef enum gm_field_trait {
    GM_FIELD_MAY_BE_ZERO = 1,
    GM_FIELD_OF_GPU = 2,  /* an architecture alone does not have it */
    GM_FIELD_TIMING = 4,  /* a microbenchmark can measure it */
    GM_FIELD_CAPPED = 8,  /* it cannot exceed the figure that it follows */
    GM_FIELD_DEFINES = 16 /* a device with all of these is a GPU */
} gm_field_trait;

typedef struct gm_field {
    const char *path;
    size_t offset;
    gm_storage storage;
    gm_quantity unit;
    unsigned traits;
    const char *meaning;
    /* Earlier rows. Where it is inherited, the figure stays in proportion to their product. */
    const char *follows[GM_MAX_FOLLOWED];
    double most_share; /* of a fraction, to catch a percentage; some can be measured above 1 */
} gm_field;

extern const gm_field gm_fields[];
extern const size_t gm_field_count;

/* What a device knows of one field. */
typedef struct gm_figure {
    double value;
    const uint32_t *items; /* of a list, whose length is `value` */
    bool is_given, is_ratio;
    double stated;      /* as its file gave it: a value, or a ratio to what it follows */
    double stated_base; /* the product of what it follows, in that file */
    double replaced;    /* the value that it had before that file */
    gm_basis basis;     /* of `stated` */
    const char *source;
    const char *origin; /* the id of the device that gave it */
    unsigned layer;     /* how many files lie under the one that gave it */
    gm_place place;
} gm_figure;

/* NULL where there is no such field. */
const gm_field *gm_field_at(const char *path);
/* Fails where there is none. */
const gm_field *gm_field_named(gm_task *task, const char *path);
/* The field must exist. */
gm_figure *gm_figure_at(const gm_device *device, const char *path);
gm_figure *gm_figure_of(const gm_device *device, const gm_field *field);
/* What the field follows, as "sms x clock". */
const char *gm_followed_text(gm_task *task, const gm_field *field);
/* A value as a device file gives it. */
const char *gm_value_text(gm_task *task, const gm_field *field, double value, int digits);

#endif
