/* The numbers that shape the cache model. What the hardware does is in devices/. */
#ifndef GM_MODEL_CACHE_THRESHOLDS_H
#define GM_MODEL_CACHE_THRESHOLDS_H

/* What a survey may cost. */
#define RECORD_LIMIT (1 << 14) /* entries in the trace of a warp */
#define SEARCH_WORK 60000      /* the executor's steps, for one search */
#define APPROACHES 6           /* towards the heaviest block, where the usual places are idle */
#define SLICES 256             /* of a block's life, within which its warps' order is lost */
#define LEAST_GROWTH 1.9       /* from rung to rung: not 2, which a wrapping index would match */
#define SPREAD_PROBES 12       /* between the rungs; a bitonic merge needs over 6 */
#define MOST_SITES_COMPARED 64 /* in counting fronts, which is quadratic */

/* Blocks and their neighbours. */
#define MOST_OF_THE_WORK 0.75 /* of the sectors, that the blocks found busy must account for */
#define INSIDE_GROUP 0.99     /* a site that shares this much says nothing of its group's start */
#define SHARED_ENOUGH 0.5     /* of the unshared bytes, so as to be more than edges or chance */
#define UNLIKE_SPREAD 0.3     /* the log of a ratio of sectors that alignment cannot explain */
#define MOST_SITE_SCALE 2     /* times its stream's, so that a rare site is not blown up */
#define HOT_ENOUGH 64         /* atomics of one block on a line, to be more than chance */

/* Address ranges. */
#define MOST_OF_BUFFER 0.7 /* a few blocks miss a buffer's ends, so this share means all */
#define SOMEWHAT_MORE 1.2  /* a footprint this many times its range is more than rounding */
#define FILLS_RANGE 0.88   /* one above this share is short only by alignment, as in im2col */
#define EXACTLY_RANGE 0.03 /* requests this near to the range ask for each byte once */
#define CLEARLY_LESS 0.98  /* two bounds nearer than this describe the same thing */
#define MINOR_SITE 0.15    /* of the main site's sectors, as in the tail of an unrolled loop */
#define WIDE_START 0.5     /* of a wave's range, for its first requests to hide their pace */

/* Random addresses. */
#define TURNING_BLOCKS 10         /* 99 in 100 random series of this length have as many turns... */
#define RANDOM_TURNS 3            /* ...as this; an index that wraps has two */
#define RANDOM_RANGE 0.5          /* of the whole range, that a few blocks of a gather cover */
#define OFTEN_BY_CHANCE (1 / 3.0) /* blocks that share this much by chance hide any pattern */
#define LEAST_POPULAR 0.05        /* of a footprint, shared with a far block: less is noise */
#define MOST_POPULAR 0.5          /* and more is a table that all read */

/* Misses. */
#define CAPACITIES 5           /* that are averaged, to smooth the step at L2's size */
#define FILLED 0.9             /* blocks that write this share of their sectors need no fill */
#define LEAST_DENSITY 0.2      /* of the range asked for at once, for DRAM to find it in order */
#define LEAST_FRONT_SHARE 0.02 /* of all misses, for a stream to close the others' pages */
#define LATER_CROWD_POWER 0.5  /* after the first wave, the root of a crowd waits together */
#define MOST_LATER_MERGED 0.64 /* of copies after the first wave, by L2's counters */
#define MERGING_BLOCKS 16      /* blocks this far apart merge none, by the probe `share` */
#define NEARBY_MERGED 0.28     /* of the copies of blocks that are nearer, by the same rows */

/* The replay of a persistent grid. */
#define REPLAY_WORK 4000000     /* the executor's steps: some tiles for each block of a product */
#define REPLAYED_READS 200000.0 /* of lines, which leaves an error under 2% */
#define LEAST_KEPT_SHARE (1 / 256.0) /* of the lines, so that L2 holds a thousand of them */
#define FETCH_REQUESTS 8    /* of a warp's, while a line is on its way: about a turn of its loop */
#define LEAST_REPLAYED 1000 /* sectors of a stream, to tell its share of misses */

#endif
