/* What one object holds: runs of bytes, with gaps of which nothing is known. */
#include "src/front/launches/reader.h"

enum { MAX_RUNS = 1100 };

size_t gm_h_first_run(const h_contents *contents, uint64_t offset) {
    size_t low = 0, high = contents->runs.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const h_run *run = &contents->runs.items[middle];
        if (run->offset + run->bytes <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

h_run gm_h_slice(const h_run *run, uint64_t offset, uint64_t end) {
    offset = GM_MAX(offset, run->offset);
    end = GM_MIN(end, run->offset + run->bytes);
    if (offset >= end)
        return (h_run){0};
    h_run part = {offset, end - offset, run->counts, run->value};
    uint64_t size = gm_h_size(run->value.type), skipped = offset - run->offset;
    if (!run->counts && gm_h_is_zero(&run->value) && part.bytes != run->bytes) {
        part.value = gm_h_integer(GM_U8, 0);
    } else if (skipped % size || part.bytes % size) {
        part.bytes = 0;
    } else if (run->counts) {
        uint64_t passed = skipped / size;
        if (gm_h_is_integer(part.value.type))
            part.value.bits += passed;
        else
            part.value.real += (double)passed;
        part.counts = part.bytes > size;
    }
    return part;
}

/* Puts `count` runs in place of those from `first` up to `end`. */
static void replace(h_reader *in, h_contents *contents, size_t first, size_t end, const h_run *runs,
                    size_t count) {
    size_t after = contents->runs.count - end, total = first + count + after;
    if (!total && !contents->runs.count)
        return;
    if (total > contents->runs.capacity) {
        h_run *larger = GM_NEW(in->task, h_run, 2 * total - 1);
        if (contents->runs.count)
            memcpy(larger, contents->runs.items, contents->runs.count * sizeof *larger);
        contents->runs.items = larger;
        contents->runs.capacity = 2 * total - 1;
    }
    h_run *items = contents->runs.items;
    gm_h_spend(in, after / 16);
    memmove(items + first + count, items + end, after * sizeof *items);
    memcpy(items + first, runs, count * sizeof *items);
    contents->runs.count = total;
}

/* `run` may be NULL. */
static void overwrite(h_reader *in, h_contents *contents, uint64_t offset, uint64_t end,
                      const h_run *run) {
    size_t first = gm_h_first_run(contents, offset), last = first, count = 0;
    while (last < contents->runs.count && contents->runs.items[last].offset < end)
        last++;
    h_run parts[3] = {{0}};
    if (first < last) {
        parts[count] = gm_h_slice(&contents->runs.items[first], 0, offset);
        count += parts[count].bytes > 0;
    }
    if (run)
        parts[count++] = *run;
    if (first < last) {
        parts[count] = gm_h_slice(&contents->runs.items[last - 1], end, UINT64_MAX);
        count += parts[count].bytes > 0;
    }
    replace(in, contents, first, last, parts, count);
}

void gm_h_clear(h_reader *in, h_contents *contents, uint64_t offset, uint64_t end) {
    if (offset < end)
        overwrite(in, contents, offset, end, NULL);
}

void gm_h_put_run(h_reader *in, h_contents *contents, h_run run) {
    if (contents->runs.count >= MAX_RUNS) {
        gm_h_escape_contents(in, contents);
        contents->runs.count = 0;
        contents->rest = gm_h_doubt(in, "an element of a long array");
    }
    if (run.bytes)
        overwrite(in, contents, run.offset, run.offset + run.bytes, &run);
}

static bool says_something(const h_value *value) {
    return !value->doubt || value->object || value->slope || value->below;
}

/* Where both hold one element, or the same elements. Otherwise its `bytes` is 0. */
static h_run join_runs(h_reader *in, const h_run *a, const h_run *b, const h_doubt *why) {
    h_run x = gm_h_slice(a, b->offset, b->offset + b->bytes);
    h_run y = gm_h_slice(b, a->offset, a->offset + a->bytes);
    if (!x.bytes || !y.bytes || x.counts != y.counts ||
        (x.counts && !gm_h_same_value(&x.value, &y.value)))
        return (h_run){0};
    if (!x.counts && gm_h_is_zero(&x.value))
        x.value.type = y.value.type;
    else if (!y.counts && gm_h_is_zero(&y.value))
        y.value.type = x.value.type;
    if (gm_h_size(x.value.type) != gm_h_size(y.value.type))
        return (h_run){0};
    x.value = gm_h_join_values(in, &x.value, &y.value, why);
    return x;
}

/* Whether the joined contents say all that this run does. If not, what it pointed to escapes. */
static bool survives(h_reader *in, const h_run *run, h_contents *joined) {
    uint64_t at = run->offset, end = at + run->bytes;
    bool is_same = true;
    for (size_t i = gm_h_first_run(joined, at); i < joined->runs.count && at < end; i++) {
        const h_run *part = &joined->runs.items[i];
        if (part->offset > at)
            break;
        is_same &= !part->value.doubt == !run->value.doubt &&
                   part->value.object == run->value.object &&
                   part->value.slope == run->value.slope && part->value.below == run->value.below;
        at = part->offset + part->bytes;
    }
    if (at < end) {
        gm_h_escape(in, &run->value);
        joined->rest = gm_h_either(in, joined->rest, run->value.doubt);
    }
    return (at >= end && is_same) || !says_something(&run->value);
}

h_contents *gm_h_join_contents(h_reader *in, h_contents *a, h_contents *b, const h_doubt *why,
                               bool *has_lost) {
    if (a == b || !a || !b)
        return a ? a : b;
    gm_h_spend(in, 1 + a->runs.count + b->runs.count);
    h_contents *joined = GM_NEW(in->task, h_contents, 1);
    joined->written = b->written ? b->written : a->written;
    joined->rest = gm_h_either(in, gm_h_either(in, a->rest, b->rest), why);
    GM_EACH (const h_run, ours, a->runs) {
        for (size_t i = gm_h_first_run(b, ours->offset);
             i < b->runs.count && b->runs.items[i].offset < ours->offset + ours->bytes; i++)
            gm_h_put_run(in, joined, join_runs(in, ours, &b->runs.items[i], why));
    }
    GM_EACH (const h_run, ours, a->runs)
        *has_lost |= !survives(in, ours, joined);
    GM_EACH (const h_run, theirs, b->runs)
        survives(in, theirs, joined);
    return joined;
}
