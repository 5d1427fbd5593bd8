/* Finds primary vertices: peaks in the density of tracks along the beam are seeds, and all seeds are then
 * fitted together, sharing the tracks. Lengths in mm.
 *
 * A track's momentum is unknown, so its misses follow no Gaussian but one of many widths. Student's
 * distribution describes that, and gives both a track's weight and the odds of the vertices that claim it. */
#include "algorithms/velo/tracks.h"
#include "algorithms/vertices/pvs.h"

typedef struct {
    float x, y, z;       /* x and y from the beam */
    uint32_t begin, end; /* the tracks near it */
    float n_sure_tracks; /* the sum of its shares of tracks, squared */
    Pv fitted;
} Seed;

#define PARAMETERS(X)                                                                                     \
    VELO_TRACKS(X, DEVICE_INPUT)                                                                          \
    X(CONSTANT, Beamline, beam, "its position")                                                           \
    X(DEVICE_SCRATCH, uint32_t, sorting, "three lists, each as long as the tracks")                       \
    X(DEVICE_SCRATCH, float, columns, "the usable tracks, by z")                                          \
    X(DEVICE_SCRATCH, uint32_t, peaks, "the bin of each seed")                                            \
    X(DEVICE_SCRATCH, Seed, seeds, "in ascending z")                                                      \
    X(DEVICE_SCRATCH, float, sums, "for each seed's fit")                                                 \
    PVS(X, DEVICE_OUTPUT)                                                                                 \
    X(PROPERTY, float, min_z, "of a vertex, mm", -541.0f)                                                 \
    X(PROPERTY, float, max_z, "of a vertex, mm", 307.0f)                                                  \
    X(PROPERTY, float, beam_width, "how far from the beam line a vertex may be expected, mm", 0.05f)      \
    X(PROPERTY, float, max_beam_chi2, "of a usable track, to the beam line", 16.0f)                       \
    X(PROPERTY, float, max_z_error, "a track this vague, in mm, adds nothing to the density", 3.0f)       \
    X(PROPERTY, float, min_peak, "the density of a seed; a track adds ln(max_z_error / its error)", 2.5f) \
    X(PROPERTY, float, min_dip, "how far the density must fall between a seed and a higher one", 1.0f)    \
    X(PROPERTY, float, reach, "how far in z from a seed its tracks are sought, mm", 4.0f)                 \
    X(PROPERTY, float, outlier_chi2, "at which a track is as likely to be from no vertex", 10.0f)         \
    X(PROPERTY, uint32_t, n_iterations, "of the fit", 3)                                                  \
    X(PROPERTY, float, error_scale, "sets the width of the pulls to 1", 1.1f)                             \
    X(PROPERTY, float, min_tracks, "of a vertex, each counted by the square of its share", 2.2f)          \
    X(PROPERTY, float, min_separation, "of two vertices in z, in their errors", 5.0f)                     \
    X(PROPERTY, float, max_beam_distance, "of a vertex, mm", 0.3f)
DECLARE_PARAMETERS(PARAMETERS);

enum { Z_BINS = 3392, BINS_PER_BUCKET = 4, Z_BUCKETS = Z_BINS / BINS_PER_BUCKET };
enum { MAX_BUMP_BINS = 8 }; /* on each side */
#define DENSITY_UNIT                                                                      \
    256.0f /* the histogram is in integers, so that the order of its sums does not matter \
            */
/* A seed's tracks are summed in this many interleaved parts, whatever the device, for the same reason. */
enum { PARTS = 16 };
enum { COLUMN_X, COLUMN_Y, COLUMN_Z, COLUMN_TX, COLUMN_TY, COLUMN_WEIGHT, N_COLUMNS };
enum { SUM_W, SUM_TX, SUM_TY, SUM_T2, SUM_DX, SUM_DY, SUM_DT, SUM_TRACKS, SUM_SURE, N_SUMS };

typedef struct {
    uint32_t density[Z_BINS];
    uint32_t buckets[Z_BUCKETS + 1];
    uint32_t n_peaks;
} Shared;

INLINE float bin_width(const Parameters *a)
{
    return (a->max_z - a->min_z) / (float)Z_BINS;
}

/* Each track adds the logarithm of the odds that a vertex is there: a parabola, where it is above 0. */
INLINE void add_bumps(const Parameters *a, const float *columns, uint32_t length, uint32_t count,
                      uint32_t *density)
{
    float height[CHUNK], centre[CHUNK], curvature[CHUNK];
    int32_t begin[CHUNK], end[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        const float slope2 = norm2(columns[COLUMN_TX * length + k], columns[COLUMN_TY * length + k]);
        const float variance = 1.0f / columns[COLUMN_WEIGHT * length + k] + square(0.5f * a->beam_width);
        const float z_variance = variance / (slope2 + 1e-12f) + square(0.4f * bin_width(a));
        height[k] = 0.5f * DENSITY_UNIT * log_f32(square(a->max_z_error) / z_variance);
        centre[k] = (columns[COLUMN_Z * length + k] - a->min_z) / bin_width(a) - 0.5f;
        curvature[k] = 0.5f * DENSITY_UNIT * square(bin_width(a)) / z_variance;
        const float reach = min_f32(sqrtf(max_f32(height[k], 0.0f) / curvature[k]), (float)MAX_BUMP_BINS);
        begin[k] = (int32_t)float_to_bin(centre[k] - reach + 1.0f, Z_BINS);
        end[k] = (int32_t)float_to_bin(centre[k] + reach, Z_BINS) + 1;
    }
    for (uint32_t t = 0; t < count; t++) {
        NO_UNROLL
        for (int32_t first = begin[t] - begin[t] % (int32_t)CHUNK; first < end[t]; first += (int32_t)CHUNK) {
            FOR_EACH_IN_CHUNK (k) {
                const int32_t bin = first + (int32_t)k;
                const uint32_t odds =
                    float_to_bin(fmaf(-curvature[t], square((float)bin - centre[t]), height[t]), 1 << 16);
                atomic_add_u32(density + first + k, ((bin >= begin[t]) & (bin < end[t])) ? odds : 0);
            }
        }
    }
}

/* Fills the density and the columns. Gives the length of a column. */
INLINE uint32_t prepare_tracks(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const VeloTrack *tracks = SHARE(a->velo_tracks, event);
    const uint32_t n_tracks = a->n_velo_tracks[event];
    const Beamline beam = *a->beam;
    uint32_t *buckets = SHARE(a->sorting, event), *order = buckets + n_tracks;
    FOR_EACH_IN_SIMD (bin, 0, Z_BINS)
        shared->density[bin] = 0;
    FOR_EACH_THREAD (i, 0, n_tracks) {
        const VeloTrack *track = &tracks[i];
        const float beam_chi2 =
            norm2(track->x - beam.x, track->y - beam.y) / (track->position_variance + square(a->beam_width));
        const bool is_usable = track->z > a->min_z && track->z < a->max_z && beam_chi2 < a->max_beam_chi2;
        buckets[i] = is_usable ? float_to_bin((track->z - a->min_z) / bin_width(a), Z_BINS) / BINS_PER_BUCKET
                               : NO_INDEX;
    }
    const uint32_t n_usable =
        block_bucket_sort(block, buckets, n_tracks, shared->buckets, Z_BUCKETS, order, order + n_tracks);
    const uint32_t length = n_usable + PARTS;
    float *columns = SHARE(a->columns, event);
    FOR_EACH_THREAD (i, 0, n_usable) {
        const VeloTrack *track = &tracks[order[i]];
        columns[COLUMN_X * length + i] = track->x - beam.x;
        columns[COLUMN_Y * length + i] = track->y - beam.y;
        columns[COLUMN_Z * length + i] = track->z;
        columns[COLUMN_TX * length + i] = track->tx;
        columns[COLUMN_TY * length + i] = track->ty;
        columns[COLUMN_WEIGHT * length + i] = 1.0f / max_f32(track->position_variance, 1e-8f);
    }
    FOR_EACH_THREAD (i, 0, N_COLUMNS * PARTS)
        columns[i / PARTS * length + n_usable + i % PARTS] = 0.0f;
    block_barrier();
    FOR_EACH_CHUNK (first, n_usable)
        add_bumps(a, columns + first, length, chunk_size(first, n_usable), shared->density);
    block_barrier();
    return length;
}

/* Whether the density falls by `dip` on this side before it passes the peak. Of equal bins the first wins. */
INLINE bool stands_out(const uint32_t *density, uint32_t peak, uint32_t step, uint32_t dip)
{
    const uint32_t height = density[peak];
    NO_UNROLL
    for (uint32_t bin = peak + step; bin < Z_BINS; bin += step) {
        if (density[bin] + (step != 1) > height)
            return false;
        if (density[bin] + dip <= height)
            return true;
    }
    return true;
}

/* Gives their number, which may be more than there is room for. */
INLINE uint32_t find_seeds(const Parameters *a, uint32_t event, Shared *shared)
{
    const uint32_t *density = shared->density, capacity = CAPACITY(a->seeds, event);
    const uint32_t min_peak = float_to_bin(DENSITY_UNIT * a->min_peak, 1 << 24) + 1,
                   dip = float_to_bin(DENSITY_UNIT * a->min_dip, 1 << 24);
    uint32_t *peaks = SHARE(a->peaks, event);
    FOR_EACH_THREAD (bin, 0, Z_BINS) {
        if (density[bin] >= min_peak && stands_out(density, bin, 1, dip) &&
            stands_out(density, bin, NO_INDEX, dip)) {
            const uint32_t slot = atomic_add_u32(&shared->n_peaks, 1U);
            if (slot < capacity)
                peaks[slot] = bin;
        }
    }
    block_barrier();
    const uint32_t n_seeds = shared->n_peaks, reach = float_to_bin(a->reach / bin_width(a), Z_BINS);
    FOR_EACH_THREAD (i, 0, n_seeds <= capacity ? n_seeds : 0) {
        const uint32_t bin = peaks[i];
        uint32_t place = 0;
        for (uint32_t j = 0; j < n_seeds; j++)
            place += peaks[j] < bin;
        Seed *seed = SHARE(a->seeds, event) + place;
        seed->x = seed->y = 0.0f;
        seed->fitted.n_tracks = (float)(int32_t)density[bin] / DENSITY_UNIT;
        seed->z = fmaf((float)(int32_t)bin + 0.5f, bin_width(a), a->min_z);
        seed->begin = shared->buckets[(max_u32(bin, reach) - reach) / BINS_PER_BUCKET];
        seed->end = shared->buckets[min_u32(bin + reach, Z_BINS - 1) / BINS_PER_BUCKET + 1];
    }
    block_barrier();
    return n_seeds;
}

/* Student's distribution of 4 degrees of freedom: a track's weight is this, and its likelihood the cube. */
INLINE float closeness(float chi2)
{
    return 4.0f / (4.0f + chi2);
}

INLINE float cube(float value)
{
    return value * value * value;
}

/* Sums CHUNK parts, from part `first` on, of the normal equations of one seed. */
INLINE void sum_parts(const Parameters *a, const float *columns, uint32_t length, const Seed *seeds,
                      uint32_t n_seeds, uint32_t index, uint32_t first, float *out)
{
    const Seed *seed = &seeds[index], *low = &seeds[index - (index > 0)],
               *high = &seeds[index + (index + 1 < n_seeds)];
    /* A vertex of many tracks has many in its tails too, which must not make a small vertex beside it. */
    const float size = max_f32(seed->fitted.n_tracks, 1.0f), outlier_odds = cube(closeness(a->outlier_chi2));
    const float low_odds = low != seed ? low->fitted.n_tracks / size : 0.0f;
    const float high_odds = high != seed ? high->fitted.n_tracks / size : 0.0f;
    float sums[N_SUMS][CHUNK] = {{0.0f}};
    NO_UNROLL
    for (uint32_t start = seed->begin + first; start < seed->end; start += PARTS) {
        const float *track = columns + start;
        const int32_t n_left = (int32_t)(seed->end - start);
        FOR_EACH_IN_CHUNK (k) {
            const float x = track[COLUMN_X * length + k], y = track[COLUMN_Y * length + k],
                        z = track[COLUMN_Z * length + k];
            const float tx = track[COLUMN_TX * length + k], ty = track[COLUMN_TY * length + k];
            const float weight = track[COLUMN_WEIGHT * length + k];
            const float dx = fmaf(tx, seed->z - z, x) - seed->x, dy = fmaf(ty, seed->z - z, y) - seed->y;
            const float here = closeness(weight * norm2(dx, dy));
            const float below =
                closeness(weight * norm2(fmaf(tx, low->z - z, x) - low->x, fmaf(ty, low->z - z, y) - low->y));
            const float above = closeness(
                weight * norm2(fmaf(tx, high->z - z, x) - high->x, fmaf(ty, high->z - z, y) - high->y));
            const float all_odds =
                fmaf(low_odds, cube(below), fmaf(high_odds, cube(above), cube(here) + outlier_odds));
            const float share = (int32_t)k < n_left ? cube(here) / all_odds : 0.0f,
                        w = 1.5f * share * here * weight;
            sums[SUM_W][k] += w;
            sums[SUM_TX][k] += w * tx;
            sums[SUM_TY][k] += w * ty;
            sums[SUM_T2][k] += w * norm2(tx, ty);
            sums[SUM_DX][k] += w * dx;
            sums[SUM_DY][k] += w * dy;
            sums[SUM_DT][k] += w * fmaf(dx, tx, dy * ty);
            sums[SUM_TRACKS][k] += share;
            sums[SUM_SURE][k] += share * share;
        }
    }
    for (uint32_t sum = 0; sum < N_SUMS; sum++)
        FOR_EACH_IN_CHUNK (k)
            out[(first + k) * N_SUMS + sum] = sums[sum][k];
}

/* One step of Newton's method, with x and y eliminated. The beam line holds them loosely. */
INLINE void move_seed(const Parameters *a, const float *parts, Seed *seed)
{
    float sums[N_SUMS] = {0.0f};
    NO_UNROLL
    for (uint32_t part = 0; part < PARTS; part++)
        for (uint32_t sum = 0; sum < N_SUMS; sum++)
            sums[sum] += parts[part * N_SUMS + sum];
    const float beam_weight = 1.0f / square(a->beam_width), inverse = 1.0f / (sums[SUM_W] + beam_weight);
    const float mean_tx = sums[SUM_TX] * inverse, mean_ty = sums[SUM_TY] * inverse;
    const float pull_x = fmaf(-beam_weight, seed->x, sums[SUM_DX]),
                pull_y = fmaf(-beam_weight, seed->y, sums[SUM_DY]);
    const float zz = 1.0f / max_f32(sums[SUM_T2] - mean_tx * sums[SUM_TX] - mean_ty * sums[SUM_TY], 1e-4f);
    const float dz =
        clamp_f32(zz * (fmaf(mean_tx, pull_x, mean_ty * pull_y) - sums[SUM_DT]), -a->reach, a->reach);
    seed->x += fmaf(mean_tx, dz, pull_x * inverse);
    seed->y += fmaf(mean_ty, dz, pull_y * inverse);
    seed->z += dz;
    const float scale = square(a->error_scale);
    const Pv fitted = {seed->x + a->beam->x,
                       seed->y + a->beam->y,
                       seed->z,
                       scale * fmaf(square(mean_tx), zz, inverse),
                       scale * mean_tx * mean_ty * zz + 0.0f,
                       scale * fmaf(square(mean_ty), zz, inverse),
                       scale * mean_tx * zz + 0.0f,
                       scale * mean_ty * zz + 0.0f,
                       scale * zz,
                       sums[SUM_TRACKS]};
    seed->fitted = fitted;
    seed->n_sure_tracks = sums[SUM_SURE];
}

INLINE bool is_vertex(const Parameters *a, const Seed *seed)
{
    return seed->n_sure_tracks >= a->min_tracks && norm2(seed->x, seed->y) < square(a->max_beam_distance);
}

/* Of two that cannot be told apart, the one with more tracks stays. */
INLINE bool is_kept(const Parameters *a, const Seed *seeds, uint32_t n_seeds, uint32_t index)
{
    const Pv *pv = &seeds[index].fitted;
    bool kept = is_vertex(a, &seeds[index]);
    NO_UNROLL
    for (uint32_t j = 0; j < n_seeds; j++) {
        const Pv *other = &seeds[j].fitted;
        const bool is_larger =
            other->n_tracks > pv->n_tracks || (other->n_tracks == pv->n_tracks && j < index);
        if (is_larger && square(other->z - pv->z) < square(a->min_separation) * (other->zz + pv->zz) &&
            is_vertex(a, &seeds[j]))
            kept = false;
    }
    return kept;
}

INLINE void pv_finder(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    if (thread_index() == 0)
        shared->n_peaks = 0;
    const uint32_t length = prepare_tracks(a, event, block, shared);
    const uint32_t n_seeds = find_seeds(a, event, shared);
    if (n_seeds > CAPACITY(a->seeds, event)) {
        event_needs_room(a->events, event);
        return;
    }
    Seed *seeds = SHARE(a->seeds, event);
    float *sums = SHARE(a->sums, event);
    NO_UNROLL
    for (uint32_t iteration = 0; iteration < a->n_iterations; iteration++) {
        FOR_EACH_CHUNK (part, n_seeds * PARTS)
            sum_parts(a, SHARE(a->columns, event), length, seeds, n_seeds, part / PARTS, part % PARTS,
                      sums + part / PARTS * PARTS * N_SUMS);
        block_barrier();
        FOR_EACH_THREAD (i, 0, n_seeds)
            move_seed(a, sums + i * PARTS * N_SUMS, &seeds[i]);
        block_barrier();
    }
    uint32_t n_pvs = 0;
    FOR_EACH_ROUND (i, n_seeds) {
        const bool kept = i < n_seeds && is_kept(a, seeds, n_seeds, i);
        const uint32_t place = block_append(block, kept, &n_pvs);
        if (kept)
            SHARE(a->pvs, event)[place] = seeds[i].fitted;
    }
    if (thread_index() == 0)
        a->n_pvs[event] = n_pvs;
}
EVENT_KERNEL(pv_finder, Shared)

#if HOST_SIDE
#include "algorithms/velo/constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    if (!(a->max_z - a->min_z >= 1 && a->max_z - a->min_z <= 1e5f))
        return FAIL_USAGE(err, "max_z must be 1 to 100000 mm above min_z");
    if (a->n_iterations < 1 || a->n_iterations > 100)
        return FAIL_USAGE(err, "n_iterations must be 1 to 100");
    if (!(a->beam_width >= 1e-3f && a->error_scale > 0 && a->error_scale < 1e3f && a->reach > 0 &&
          a->outlier_chi2 > 0 && a->outlier_chi2 < 1e6f))
        return FAIL_USAGE(
            err, "beam_width, error_scale, reach and outlier_chi2 must be positive, and of a sensible size");
    return setup_beamline(setup, ARG_beam, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_like(call, ARG_sorting, ARG_velo_tracks, 3, 0);
    call_size_like(call, ARG_columns, ARG_velo_tracks, N_COLUMNS, N_COLUMNS * PARTS);
    call_size_like(call, ARG_seeds, ARG_velo_tracks, 0.02 * a->events.room, 16);
    call_size_like(call, ARG_peaks, ARG_seeds, 1, 0);
    call_size_like(call, ARG_sums, ARG_seeds, PARTS * N_SUMS, 0);
    call_size_like(call, ARG_pvs, ARG_seeds, 1, 0);
    call_size_per_event(call, ARG_n_pvs);
}

ALGORITHM(pv_finder, PARAMETERS, .description = "Finds and fits primary vertices", .prepare = prepare,
          .set_sizes = set_sizes)
#endif
