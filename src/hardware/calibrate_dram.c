/* DRAM: bandwidth, latency with and without load, and scattered accesses. */
#include "src/hardware/calibration.h"
#include "src/hardware/probes.h"

#include <string.h>

enum { MOST_IN_FLIGHT = 64, MOST_TURNS = 256, RING_LINES = 2048, WIDEST_PIECE = 2048 };

static double traffic(const char *direction, uint64_t bytes) {
    return (double)bytes * (strcmp(direction, "copy") == 0 ? 2 : 1);
}

static double stream_seconds(gm_calibration *calibration, const char *direction, uint32_t in_flight,
                             uint64_t bytes) {
    return gm_net_seconds(gm_take(calibration, gm_stream(&calibration->bench, direction, in_flight,
                                                         bytes, 0, GM_TILE_THREADS)));
}

/* From the difference between two sizes, which leaves out the start and what L2 keeps. */
static double calibrate_bandwidth(gm_calibration *calibration, const char *direction) {
    gm_task *task = calibration->bench.task;
    uint64_t bytes = calibration->bench.facts->probe_bytes;
    gm_node curve =
        gm_start_curve(calibration, gm_format(task, "%s, one turn per thread", direction),
                       "bytes per thread|GB/s|GB/s between two sizes");
    double best = NAN;
    for (uint32_t in_flight = 4; in_flight <= MOST_IN_FLIGHT; in_flight *= 2) {
        double whole = stream_seconds(calibration, direction, in_flight, bytes);
        double quarter = stream_seconds(calibration, direction, in_flight, bytes / 4);
        double rate = traffic(direction, bytes - bytes / 4) / (whole - quarter);
        GM_ROW(curve, in_flight, traffic(direction, bytes) / whole / 1e9, rate / 1e9);
        best = fmax(best, rate);
    }
    gm_set_figure(calibration, gm_format(task, "dram.%s_bandwidth", direction), best,
                  gm_format(task, "the best coalesced %s", direction));
    return best;
}

typedef struct load {
    double bandwidth, latency;
} load;

/* Each thread waits for one turn's bytes before it asks for the next, so a turn is one latency. */
static load apply_load(gm_calibration *calibration, const char *direction, uint32_t warps,
                       uint32_t in_flight) {
    uint32_t block_warps = warps % 4 ? warps : 4, grid = calibration->sms * warps / block_warps;
    uint64_t turn = (uint64_t)calibration->sms * warps * GM_WARP_SIZE * in_flight;
    uint64_t turns = GM_MIN(calibration->bench.facts->probe_bytes / turn, MOST_TURNS);
    gm_probe probe = gm_stream(&calibration->bench, direction, in_flight, turn * turns, grid,
                               block_warps * GM_WARP_SIZE);
    probe.method.runs = 5;
    double seconds = gm_net_seconds(gm_take(calibration, probe));
    return (load){traffic(direction, turn * turns) / seconds,
                  seconds * calibration->clock / (double)turns};
}

/* Least squares in relative error, short of saturation, where the queue only stores the excess. */
static void calibrate_queue(gm_calibration *calibration, const char *direction, double best) {
    gm_task *task = calibration->bench.task;
    gm_node curve = gm_start_curve(calibration, gm_format(task, "%s latency under load", direction),
                                   "warps per SM|bytes per thread|GB/s|share of the best|cycles");
    uint32_t most_warps = (uint32_t)calibration->bench.facts->threads_per_sm / GM_WARP_SIZE;
    double idle = NAN, products = 0, squares = 0;
    for (uint32_t in_flight = 4; in_flight <= MOST_IN_FLIGHT; in_flight *= 4) {
        for (uint32_t warps = 1; warps <= most_warps; warps += GM_MIN(warps, warps < 16 ? 4 : 8)) {
            load point = apply_load(calibration, direction, warps, in_flight);
            double share = point.bandwidth / best, queue = share / (1 - share) / point.latency;
            GM_ROW(curve, warps, in_flight, point.bandwidth / 1e9, share, point.latency);
            idle = warps == 1 ? point.latency : idle;
            if (share < 0.9 && in_flight < MOST_IN_FLIGHT) {
                products += queue * (point.latency - idle) / point.latency;
                squares += queue * queue;
            }
        }
    }
    gm_set_figure(calibration, gm_format(task, "dram.%s_queue_cycles", direction),
                  products / squares, "a fit to latency against load");
}

/* A few loads in a thousand take many times the mean, and would swamp a plain deviation. So it is
 * that of the normal distribution with the same slowest of 8, which is 1.4236 deviations up. */
static void calibrate_latency(gm_calibration *calibration) {
    gm_probe probe = gm_chase(&calibration->bench, calibration->sms, RING_LINES, calibration->sms);
    probe.method.cold = true;
    gm_reading chased = gm_take(calibration, probe);
    gm_set_figure(calibration, "dram.latency", chased.sum / chased.samples,
                  "a pointer chase on every SM");
    gm_node curve = gm_start_curve(calibration, "DRAM loads timed one by one",
                                   "loads|mean cycles of the slowest");
    probe.timed.kernel = "latency/chase_each";
    for (uint32_t group = 1; group <= 256; group *= 2) {
        probe.timed.settings.pitch = group;
        gm_reading each = gm_take(calibration, probe);
        double mean = each.sum / each.samples, slowest = each.most * group / each.samples;
        GM_ROW(curve, group, slowest);
        if (group == 8)
            gm_set_figure(calibration, "dram.latency_spread", (slowest - mean) / 1.4236,
                          "the slowest of 8 loads, timed one by one");
    }
}

static double time_pieces(gm_calibration *calibration, bool write, bool random, uint32_t width,
                          uint32_t pitch) {
    uint64_t span = calibration->bench.facts->probe_bytes;
    uint64_t count = GM_MIN(span / pitch, span / 4 / GM_MAX(width, GM_SECTOR_BYTES));
    return gm_time_pieces(&calibration->bench,
                          (gm_pieces){write, random, true, width, pitch, span, count});
}

/* A sector costs twice as much each time that the stride doubles, until it has a piece alone. */
static uint32_t calibrate_access_size(gm_calibration *calibration) {
    gm_node curve = gm_start_curve(calibration, "DRAM in order, ps per piece",
                                   "stride|32 bytes read|32 written|4 written");
    uint32_t size = GM_SECTOR_BYTES;
    double previous = NAN;
    for (uint32_t pitch = GM_SECTOR_BYTES; pitch <= WIDEST_PIECE; pitch *= 2) {
        double seconds = time_pieces(calibration, false, false, GM_SECTOR_BYTES, pitch);
        GM_ROW(curve, pitch, seconds * 1e12,
               time_pieces(calibration, true, false, GM_SECTOR_BYTES, pitch) * 1e12,
               time_pieces(calibration, true, false, 4, pitch) * 1e12);
        if (pitch == 2 * size && pitch <= GM_LINE_BYTES && seconds > 1.6 * previous)
            size = pitch;
        previous = seconds;
    }
    gm_set_figure(calibration, "dram.access_bytes", isnan(previous) ? NAN : size,
                  "the stride up to which a sector's cost doubles");
    return size;
}

static void calibrate_scattered(gm_calibration *calibration, uint32_t access_bytes) {
    gm_node curve =
        gm_start_curve(calibration, "DRAM at random, ps per piece", "bytes|read|written");
    for (uint32_t width = 4; width <= WIDEST_PIECE; width *= width == 4 ? 8 : 2) {
        uint32_t pitch = GM_MAX(width, access_bytes);
        double seconds = time_pieces(calibration, false, true, width, pitch);
        GM_ROW(curve, width, seconds * 1e12,
               time_pieces(calibration, true, true, width, pitch) * 1e12);
        if (width == access_bytes)
            gm_set_figure(calibration, "dram.scattered_bandwidth", width / seconds,
                          "reading random pieces");
    }
}

void gm_calibrate_dram(void *calibration) {
    calibrate_queue(calibration, "read", calibrate_bandwidth(calibration, "read"));
    calibrate_queue(calibration, "copy", calibrate_bandwidth(calibration, "copy"));
    calibrate_bandwidth(calibration, "write");
    calibrate_latency(calibration);
    calibrate_scattered(calibration, calibrate_access_size(calibration));
}
