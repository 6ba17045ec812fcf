/* L2 as an LRU stack of address ranges. Each touch of a range gets the next stamp, and takes its
 * bytes away from the touches that had them. A Fenwick tree sums the bytes by stamp, which gives a
 * range's reuse distance. As in one launch, hits fall from all to none as that distance grows past
 * the size at which half the reads miss.
 *
 * An operation sweeps all its ranges at once, from low addresses to high, so a large one is cut
 * into slices that take turns. A dirty byte goes to DRAM when L2 needs its room. Once L2 has as
 * many as it keeps, part of each write goes there at once, so that the dirty ones lie evenly among
 * the rest: after a long write, reads are slower from their first miss on. */
#include "model/streams/l2_contents.h"

#include <math.h>
#include <string.h>

enum { SLICES_IN_L2 = 16, MOST_SLICES = 32, SPARE_STAMPS = 1 << 12 };

/* The addresses that one touch was the last to have. */
typedef struct extent {
    uint64_t start, end;
    double density, dirty_density; /* bytes for each address */
    size_t stamp;
} extent;

typedef GM_LIST(extent) extents; /* by address, and never overlapping */

typedef struct touch {
    double bytes, dirty_bytes;
    double dirty_share; /* before any was evicted */
    double subtree;     /* its node of the Fenwick tree */
} touch;

struct gm_l2_contents {
    gm_task *task;
    const gm_gpu *gpu;
    extents *allocations;
    uint32_t allocation_count;
    size_t stamp_limit;        /* at which those that are gone are dropped */
    GM_LIST(touch) touches;    /* by stamp, from 1 */
    size_t first, first_dirty; /* stamps before these are gone, and clean */
    double bytes, dirty_bytes;
    double written_back; /* during the present operation */
};

gm_l2_contents *gm_new_l2_contents(gm_task *task, const gm_gpu *gpu, uint32_t allocations) {
    gm_l2_contents *l2 = GM_NEW(task, gm_l2_contents, 1);
    *l2 = (gm_l2_contents){.task = task,
                           .gpu = gpu,
                           .allocations = GM_NEW(task, extents, allocations),
                           .allocation_count = allocations,
                           .stamp_limit = (size_t)allocations + SPARE_STAMPS};
    GM_PUSH(task, l2->touches, (touch){0});
    gm_empty_l2(l2);
    return l2;
}

void gm_empty_l2(gm_l2_contents *l2) {
    l2->first = l2->first_dirty = l2->touches.count;
    l2->dirty_bytes = 0;
}

static double bytes_before(const gm_l2_contents *l2, size_t stamp) {
    double bytes = 0;
    for (size_t at = stamp - 1; at; at -= at & -at)
        bytes += l2->touches.items[at].subtree;
    return bytes;
}

static double distance_of(const gm_l2_contents *l2, size_t stamp) {
    return stamp < l2->first ? INFINITY : l2->bytes - bytes_before(l2, stamp);
}

static double hit_share(const gm_gpu *gpu, double distance) {
    double all = gpu->l2.effective_size, none = 2 * gpu->l2.half_miss_size - all;
    return distance <= all ? 1 : distance >= none ? 0 : (none - distance) / (none - all);
}

static size_t add_touch(gm_l2_contents *l2, double bytes, double dirty_bytes) {
    size_t stamp = l2->touches.count, below = stamp - (stamp & -stamp);
    double subtree = bytes + bytes_before(l2, stamp) - bytes_before(l2, below + 1);
    GM_PUSH(l2->task, l2->touches,
            (touch){.bytes = bytes,
                    .dirty_bytes = dirty_bytes,
                    .dirty_share = bytes > 0 ? dirty_bytes / bytes : 0,
                    .subtree = subtree});
    l2->bytes += bytes;
    l2->dirty_bytes += dirty_bytes;
    return stamp;
}

/* Takes `length` addresses from the touch that had them. Returns their dirty bytes. */
static double take_from(gm_l2_contents *l2, const extent *old, double length) {
    touch *owner = &l2->touches.items[old->stamp];
    double bytes = fmin(old->density * length, owner->bytes), dirty = 0;
    if (old->stamp >= l2->first_dirty)
        dirty = fmin(old->dirty_density * length, owner->dirty_bytes);
    owner->bytes -= bytes;
    owner->dirty_bytes -= dirty;
    l2->bytes -= bytes;
    l2->dirty_bytes -= dirty;
    for (size_t at = old->stamp; at < l2->touches.count; at += at & -at)
        l2->touches.items[at].subtree -= bytes;
    return dirty;
}

/* The first extent that ends after `address`. */
static size_t find_extent(const extents *all, uint64_t address) {
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (all->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* In place of the extents from `first` up to `end`, but for their parts outside it. */
static void put_extent(gm_task *task, extents *all, size_t first, size_t end, extent new) {
    extent parts[3];
    size_t count = 0, after = all->count - end;
    if (first < end && all->items[first].start < new.start) {
        parts[count] = all->items[first];
        parts[count++].end = new.start;
    }
    parts[count++] = new;
    if (first < end && all->items[end - 1].end > new.end) {
        parts[count] = all->items[end - 1];
        parts[count++].start = new.end;
    }
    while (all->count < first + count + after)
        GM_PUSH(task, *all, new);
    memmove(all->items + first + count, all->items + end, after * sizeof new);
    memcpy(all->items + first, parts, count * sizeof new);
    all->count = first + count + after;
}

/* Of `bytes` that were clean until now. `taken` are dirty too, but between two touches. */
static double keep_dirty(gm_l2_contents *l2, double taken, double bytes) {
    double most = l2->gpu->l2.write_back_size;
    double room = fmin(fmax(most - l2->dirty_bytes - taken, 0), bytes);
    double kept = room + (bytes - room) * fmin(most / l2->gpu->l2.half_miss_size, 1);
    l2->written_back += bytes - kept;
    return kept;
}

/* Returns the bytes that hit. Of two sparse ranges, the thinner is taken to lie within the other.
 */
static double touch_range(gm_l2_contents *l2, const gm_memory_use *use, uint64_t start,
                          uint64_t end) {
    extents *all = &l2->allocations[use->allocation];
    double density = use->bytes / (double)(use->end - use->start), length = (double)(end - start);
    double hits = 0, kept = 0, dirty = 0;
    size_t first = find_extent(all, start), last = first;
    for (; last < all->count && all->items[last].start < end; last++) {
        const extent *old = &all->items[last];
        double overlap = (double)(GM_MIN(old->end, end) - GM_MAX(old->start, start));
        double held = old->density * hit_share(l2->gpu, distance_of(l2, old->stamp));
        hits += overlap * fmin(held, density);
        kept += overlap * fmax(held - density, 0);
    }
    for (size_t i = first; i < last; i++) {
        const extent *old = &all->items[i];
        dirty += take_from(l2, old, (double)(GM_MIN(old->end, end) - GM_MAX(old->start, start)));
    }
    double bytes = density * length + kept;
    if (use->writes)
        dirty += keep_dirty(l2, dirty, fmax(density * length - dirty, 0));
    put_extent(l2->task, all, first, last,
               (extent){.start = start,
                        .end = end,
                        .density = bytes / length,
                        .dirty_density = dirty / length,
                        .stamp = add_touch(l2, bytes, dirty)});
    return hits;
}

static void evict_dirty(gm_l2_contents *l2) {
    for (; l2->first_dirty < l2->touches.count; l2->first_dirty++) {
        touch *oldest = &l2->touches.items[l2->first_dirty];
        double excess = distance_of(l2, l2->first_dirty) - l2->gpu->l2.half_miss_size;
        double kept = fmin(oldest->bytes - excess, oldest->bytes) * oldest->dirty_share;
        double bytes = fmax(oldest->dirty_bytes - fmax(kept, 0), 0);
        oldest->dirty_bytes -= bytes;
        l2->dirty_bytes -= bytes;
        l2->written_back += bytes;
        if (oldest->dirty_bytes > 0)
            break;
    }
}

/* Numbers the stamps anew, without those that can no longer hit. */
static void drop_old_stamps(gm_l2_contents *l2) {
    gm_task scratch = gm_scratch(l2->task);
    size_t count = l2->touches.count, first_dirty = l2->first_dirty;
    const touch *old = gm_copy(&scratch, l2->touches.items, count, sizeof *old);
    size_t *renamed = GM_NEW(&scratch, size_t, count);
    for (size_t stamp = 1; stamp < count; stamp++)
        renamed[stamp] = old[stamp].bytes > 0 &&
                         (stamp >= first_dirty || hit_share(l2->gpu, distance_of(l2, stamp)) > 0);
    l2->touches.count = l2->first = l2->first_dirty = 1;
    l2->bytes = l2->dirty_bytes = 0;
    for (size_t stamp = 1; stamp < count; stamp++) {
        if (renamed[stamp])
            renamed[stamp] =
                add_touch(l2, old[stamp].bytes, stamp < first_dirty ? 0 : old[stamp].dirty_bytes);
        if (stamp < first_dirty)
            l2->first_dirty = l2->touches.count;
    }
    for (extents *all = l2->allocations; all < l2->allocations + l2->allocation_count; all++) {
        size_t kept = 0;
        GM_EACH (extent, one, *all)
            if ((one->stamp = renamed[one->stamp]))
                all->items[kept++] = *one;
        all->count = kept;
    }
    l2->stamp_limit = 2 * l2->touches.count + l2->allocation_count + SPARE_STAMPS;
    gm_release(scratch.arena);
}

static uint64_t slice_start(const gm_memory_use *use, uint32_t slice, uint32_t slices) {
    uint64_t lines = (use->end - use->start) / GM_LINE_BYTES;
    return slice == slices ? use->end : use->start + lines * slice / slices * GM_LINE_BYTES;
}

double gm_pass_through_l2(gm_l2_contents *l2, gm_memory_uses uses, double *resident) {
    double bytes = 0;
    l2->written_back = 0;
    for (size_t i = 0; i < uses.count; i++) {
        bytes += uses.items[i].bytes;
        resident[i] = 0;
    }
    double wanted = ceil(bytes * SLICES_IN_L2 / fmax(l2->gpu->l2.half_miss_size, 1));
    uint32_t slices = (uint32_t)fmin(wanted, MOST_SLICES);
    for (uint32_t slice = 0; slice < slices; slice++) {
        for (int writes = 0; writes < 2; writes++)
            GM_EACH (const gm_memory_use, use, uses) {
                uint64_t start = slice_start(use, slice, slices),
                         end = slice_start(use, slice + 1, slices);
                if (use->writes == writes && start < end && use->bytes > 0)
                    resident[use - uses.items] += touch_range(l2, use, start, end) / use->bytes;
            }
        evict_dirty(l2);
    }
    if (l2->touches.count > l2->stamp_limit)
        drop_old_stamps(l2);
    return l2->written_back;
}
