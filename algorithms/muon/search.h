/* Looks for a long track's hits in the muon stations, in two ways: within Allen's fields of interest, which
 * decide isMuon, and as a trail that a muon could have left, which gives the score its inputs.
 * Lengths in mm, momenta in MeV. */
#pragma once

#include "algorithms/muon/hits.h"
#include "algorithms/tracks/long_tracks.h"

enum { M2, M3, M4, M5 };

/* A field's half size is a + b exp(-c p / GeV), in units of the hit's own. As in Allen's file: by station,
 * then a, b and c, then the regions in x and those in y. */
typedef struct {
    float terms[MUON_STATIONS][3][2 * MUON_REGIONS];
} FieldsOfInterest;

INLINE float muon_miss_x(const LongTrack *track, const MuonHits *hits, size_t hit)
{
    return hits->x[hit] - fmaf(track->tx, hits->z[hit] - LONG_STATE_Z, track->x);
}

INLINE float muon_miss_y(const LongTrack *track, const MuonHits *hits, size_t hit)
{
    return hits->y[hit] - fmaf(track->ty, hits->z[hit] - LONG_STATE_Z, track->y);
}

INLINE float for_region(const float *values, uint32_t region)
{
    const float first = values[0], second = values[1], third = values[2], fourth = values[3];
    const float inner = region == 0 ? first : second, outer = region == 2 ? third : fourth;
    return region < 2 ? inner : outer;
}

INLINE uint32_t is_in_field(const float *sizes, const LongTrack *track, const MuonHits *hits, size_t hit)
{
    const uint32_t region = bits_get(hits->tile[hit], MUON_TILE_REGION);
    return muon_in_window(muon_miss_x(track, hits, hit), hits->dx[hit] * for_region(sizes, region),
                          muon_miss_y(track, hits, hit),
                          hits->dy[hit] * for_region(sizes + MUON_REGIONS, region));
}

INLINE bool muon_field_has_hit(const FieldsOfInterest *fields, float scale, const LongTrack *track,
                               const MuonHits *hits, uint32_t station)
{
    const float gev = 1e-3f * long_track_momentum(track);
    float sizes[2 * MUON_REGIONS];
    for (uint32_t i = 0; i < 2 * MUON_REGIONS; i++)
        sizes[i] = scale * fmaf(fields->terms[station][1][i], exp_f32(-fields->terms[station][2][i] * gev),
                                fields->terms[station][0][i]);
    uint32_t found = NO_KEY;
    LOWEST_KEY(found, hit, muon_station_begin(hits, station), muon_station_begin(hits, station + 1),
               is_in_field(sizes, track, hits, hit) ? (uint32_t)hit : NO_KEY);
    return found != NO_KEY;
}

/* The matter before each station as one scatterer: the calorimeters, and then walls of iron. `kick` is the
 * angle times the momentum. */
typedef struct {
    float z, length, kick, energy_loss;
} Absorber;

CONSTANT_TABLE Absorber ABSORBERS[MUON_STATIONS] = {
    {13600, 2000, 138, 1900}, {15870, 800, 103, 1000}, {17060, 800, 103, 1000}, {18270, 800, 103, 1000}};
/* In the order of search: the emptiest first, so that a chance hit seldom misleads. */
CONSTANT_TABLE uint32_t TRAIL_STATIONS[MUON_STATIONS] = {M4, M5, M3, M2};
CONSTANT_TABLE float TRAIL_Z[MUON_STATIONS] = {17660, 18870, 16470, 15260};

/* RICH2 scatters, and the last of the magnet's field bends in x. */
#define RICH2_Z 10700.0f
#define RICH2_KICK_X 20.0f
#define RICH2_KICK_Y 8.0f
#define SLOPE_ERROR_X 2e-4f
#define SLOPE_ERROR_Y 1e-3f
#define SLOWEST_MUON 700.0f
/* Muons nearly always fire both strips, so a lone one has this added to its chi2. */
#define LONE_STRIP_CHI2 6.0f
/* A worse hit counts as missing. */
#define MAX_HIT_CHI2 30.0f
/* Hits within this many standard deviations of the track measure the crowd around it. */
#define CROWD_WIDTHS 5.0f

/* In x or in y: how far from the straight line a muon is expected in each station, with the covariance. */
typedef struct {
    float shift[MUON_STATIONS], covariance[MUON_STATIONS][MUON_STATIONS];
} Expectation;

INLINE void expect_scattering(float p, Expectation *x, Expectation *y)
{
    float angle_variance[MUON_STATIONS], left = p;
    for (uint32_t s = 0; s < MUON_STATIONS; s++) {
        const float before = left;
        left = max_f32(left - ABSORBERS[s].energy_loss, SLOWEST_MUON);
        angle_variance[s] = square(ABSORBERS[s].kick) / (before * left);
    }
    const float early_x = norm2(RICH2_KICK_X / p, SLOPE_ERROR_X),
                early_y = norm2(RICH2_KICK_Y / p, SLOPE_ERROR_Y);
    for (uint32_t i = 0; i < MUON_STATIONS; i++) {
        x->shift[i] = y->shift[i] = 0.0f;
        for (uint32_t j = 0; j < MUON_STATIONS; j++) {
            float sum = 0.0f;
            for (uint32_t s = 0; s <= min_u32(TRAIL_STATIONS[i], TRAIL_STATIONS[j]); s++)
                sum = fmaf(angle_variance[s],
                           (TRAIL_Z[i] - ABSORBERS[s].z) * (TRAIL_Z[j] - ABSORBERS[s].z) +
                               square(ABSORBERS[s].length) / 12.0f,
                           sum);
            const float levers = (TRAIL_Z[i] - RICH2_Z) * (TRAIL_Z[j] - RICH2_Z);
            x->covariance[i][j] = fmaf(early_x, levers, sum);
            y->covariance[i][j] = fmaf(early_y, levers, sum);
        }
    }
}

/* A pad's error is its size over the root of 12, and a little more for the neighbours that fire with it. */
INLINE float miss_variance(const Expectation *e, uint32_t step, float half_size)
{
    return fmaf(0.4f * half_size, half_size, e->covariance[step][step]);
}

/* What a hit at one step says of the later ones. */
INLINE void learn_from_hit(Expectation *e, uint32_t step, float miss, float half_size)
{
    const float inverse = 1.0f / miss_variance(e, step, half_size);
    for (uint32_t i = step + 1; i < MUON_STATIONS; i++) {
        const float gain = e->covariance[i][step] * inverse;
        e->shift[i] = fmaf(gain, miss - e->shift[step], e->shift[i]);
        for (uint32_t j = step + 1; j < MUON_STATIONS; j++)
            e->covariance[i][j] = fmaf(-gain, e->covariance[step][j], e->covariance[i][j]);
    }
}

INLINE float trail_chi2(const LongTrack *track, const MuonHits *hits, size_t hit, const Expectation *x,
                        const Expectation *y, uint32_t step)
{
    const float in_x = square(muon_miss_x(track, hits, hit) - x->shift[step]),
                in_y = square(muon_miss_y(track, hits, hit) - y->shift[step]);
    const float of_x = miss_variance(x, step, hits->dx[hit]), of_y = miss_variance(y, step, hits->dy[hit]);
    const uint32_t kind = bits_get(hits->info[hit], MUON_INFO_KIND);
    return fabsf(fmaf(in_x, of_y, in_y * of_x) / (of_x * of_y)) +
           (kind - MUON_LONE_X_STRIP < 2 ? LONE_STRIP_CHI2 : 0.0f);
}

/* The score's inputs, as the sampler names them. */
#define MUON_INPUT_NAMES "m4 m5 m3 m2 crowd_m4 crowd_m5 crowd_m3 crowd_m2 log_p log_radius"
enum {
    INPUT_CHI2,
    INPUT_CROWD = MUON_STATIONS,
    INPUT_LOG_P = 2 * MUON_STATIONS,
    INPUT_LOG_RADIUS,
    N_MUON_INPUTS
};

INLINE float crowd_around(const LongTrack *track, const MuonHits *hits, uint32_t station, float variance)
{
    const float reach = CROWD_WIDTHS * sqrtf(variance);
    uint32_t count = 0;
    for (size_t hit = muon_station_begin(hits, station), end = muon_station_begin(hits, station + 1);
         hit < end; hit++)
        count += muon_in_window(muon_miss_x(track, hits, hit), reach + hits->dx[hit],
                                muon_miss_y(track, hits, hit), reach + hits->dy[hit]);
    return log_f32((float)(count + 1));
}

/* Takes the best hit in each station in turn, given those taken before: scattering makes the misses of a
 * muon go together, and those of chance hits do not. Fills item `k` of `inputs`. */
INLINE void muon_follow_trail(const LongTrack *track, const MuonHits *hits,
                              float inputs[N_MUON_INPUTS][CHUNK], uint32_t k)
{
    const float p = clamp_f32(long_track_momentum(track), 2e3f, 3e5f);
    const uint32_t index_bits = highest_one(hits->count | 1) + 1;
    Expectation x, y;
    expect_scattering(p, &x, &y);
    for (uint32_t step = 0; step < MUON_STATIONS; step++)
        inputs[INPUT_CROWD + step][k] =
            crowd_around(track, hits, TRAIL_STATIONS[step], x.covariance[step][step]);
    for (uint32_t step = 0; step < MUON_STATIONS; step++) {
        const uint32_t station = TRAIL_STATIONS[step];
        uint32_t best = NO_KEY;
        LOWEST_KEY(best, hit, muon_station_begin(hits, station), muon_station_begin(hits, station + 1),
                   score_key(trail_chi2(track, hits, hit, &x, &y, step), (uint32_t)hit, index_bits));
        const float chi2 = min_f32(key_score(best, index_bits), MAX_HIT_CHI2);
        inputs[INPUT_CHI2 + step][k] = sqrtf(chi2);
        if (chi2 < MAX_HIT_CHI2) {
            const uint32_t hit = key_index(best, index_bits);
            learn_from_hit(&x, step, muon_miss_x(track, hits, hit), hits->dx[hit]);
            learn_from_hit(&y, step, muon_miss_y(track, hits, hit), hits->dy[hit]);
        }
    }
    const float dz = TRAIL_Z[MUON_STATIONS - 1] - LONG_STATE_Z;
    inputs[INPUT_LOG_P][k] = log_f32(p);
    inputs[INPUT_LOG_RADIUS][k] =
        0.5f *
        log_f32(clamp_f32(norm2(fmaf(track->tx, dz, track->x), fmaf(track->ty, dz, track->y)), 4e4f, 4e7f));
}
