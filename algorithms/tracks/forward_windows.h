/* The first sieve of forward tracking. A VELO-UT track's rough momentum opens a window in each x layer of the
 * SciFi's middle station. Any hit in it would fix the track's kick, and so its place in every other layer: a
 * hit becomes a lead only if the other layers have hits near those places. Lengths in mm. */
#pragma once

#include "algorithms/tracks/scifi_occupancy.h"
#include "algorithms/tracks/ut_tracks.h"

enum { X_LAYERS = 6, STEREO_LAYERS = 6 };
/* Of the x layers, in the order of z. */
enum { MIDDLE_FIRST = 2, MIDDLE_LAST = 3 };

INLINE uint32_t x_layer(uint32_t i)
{
    return 4 * (i / 2) + 3 * (i % 2);
}

/* Of the x layers other than a window's own, the one in its station. */
enum { PARTNER = 2 };

INLINE uint32_t other_zone(uint32_t zone, uint32_t i)
{
    const uint32_t partner = x_layer(MIDDLE_FIRST) + x_layer(MIDDLE_LAST) - zone / 2;
    return 2 * (i == PARTNER ? partner : x_layer(i + (i > PARTNER))) + zone % 2;
}

INLINE uint32_t stereo_layer(uint32_t i)
{
    return 4 * (i / 2) + 1 + i % 2;
}

typedef struct {
    float max_bend, bend_errors;
    float tolerance; /* mm between stations, for a bend of 1 */
} Sieve;

/* What the hits' errors add to the tolerance, and the share of it that is left within a station. */
#define SIEVE_HIT_TOLERANCE 0.4f
#define SIEVE_STATION_SHARE 0.25f
/* The true bend is likelier to be above the UT's than below, because its error grows with it. */
#define WINDOW_SKEW 0.25f
/* Within this of y = 0, mm, a stereo layer's hit can be in either half. */
#define STEREO_OVERLAP 25.0f
/* Two sigmas of the scattering in y, mm, for a bend of 1. */
#define SCIFI_Y_SCATTER 60.0f

/* value[0] + value[1] u + value[2] u^2, where u is a hit's x less the window's middle. */
typedef struct {
    float value[3];
} Parabola;

typedef struct {
    uint32_t track;      /* in ut_tracks */
    uint32_t zone;       /* of its hits */
    uint32_t begin, end; /* its hits */
    float middle;
    Parabola kick, x[X_LAYERS - 1]; /* in the other x layers */
} Window;

typedef struct {
    uint32_t track, hit;
    uint32_t n_hits; /* of the layers that were tried, those that may have one */
    float kick;
} Lead;

INLINE float parabola_at(Parabola parabola, float u)
{
    return fmaf(u, fmaf(u, parabola.value[2], parabola.value[1]), parabola.value[0]);
}

/* Through (low, at_low), (0, at_middle) and (high, at_high). */
INLINE Parabola parabola_through(float low, float high, float at_low, float at_middle, float at_high)
{
    const float below = (at_low - at_middle) * (1.0f / low), above = (at_high - at_middle) * (1.0f / high);
    const float curvature = (above - below) * (1.0f / (high - low));
    const Parabola parabola = {{at_middle, fmaf(-curvature, high, above), curvature}};
    return parabola;
}

/* The path of a VELO-UT track, were its kick this. */
INLINE ScifiPath forward_path(const UtTrack *track, float kick)
{
    return magnet_cross(ut_track_line(track, kick * (1.0f / MAGNET_KICK)), kick);
}

/* Where a path crosses a layer, as the x at y = 0 of the fibre that it hits. */
INLINE float path_fibre_x(ScifiPath path, const ScifiGeometry *geometry, uint32_t layer)
{
    const float y = path_y(path, geometry->layer_z[layer]);
    const float shift = geometry->layer_dzdy[layer] * y;
    return fmaf(-geometry->layer_dxdy[layer], fmaf(path.y1, shift, y),
                path_x(path, geometry->layer_z[layer] + shift));
}

/* Three paths of a track: at the ends of its range of kicks, and midway. */
typedef struct {
    float kick[3], x[X_LAYERS][3];
    float y, y_tolerance;
} Fan;

INLINE void fan_open(Fan *fan, const UtTrack *track, const ScifiGeometry *geometry, Sieve sieve)
{
    const float bend = clamp_f32(track->bend, -sieve.max_bend, sieve.max_bend);
    const float reach = fmaf(sieve.bend_errors, track->bend_error, 0.002f);
    const float skew = clamp_f32(bend / reach, -1.0f, 1.0f) * WINDOW_SKEW * reach;
    const float low = max_f32(bend + skew - reach, -sieve.max_bend),
                high = min_f32(bend + skew + reach, sieve.max_bend);
    const float typical_kick = MAGNET_KICK * max_f32(fabsf(bend), 0.01f) * (bend < 0.0f ? -1.0f : 1.0f);
    const ScifiPath typical = magnet_cross(track->line, typical_kick);
    const float kick_per_bend = typical_kick / typical.bend;
    fan->y = typical.y0;
    fan->y_tolerance = fmaf(SCIFI_Y_SCATTER, fabsf(bend), 4.0f);
    UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        fan->kick[i] = kick_per_bend * fmaf(0.5f * (float)(int32_t)i, high - low, low);
        const ScifiPath path = forward_path(track, fan->kick[i]);
        UNROLL
        for (uint32_t j = 0; j < X_LAYERS; j++)
            fan->x[j][i] = path_fibre_x(path, geometry, x_layer(j));
    }
}

/* Sets all but the track. `which` is MIDDLE_FIRST or MIDDLE_LAST. */
INLINE void window_open(Window *window, const Fan *fan, ScifiHits hits, uint32_t which, uint32_t half)
{
    const float *x = fan->x[which];
    const float low = min_f32(x[0] - x[1], -1.0f), high = max_f32(x[2] - x[1], 1.0f);
    window->zone = 2 * x_layer(which) + half;
    window->begin = hits.bins[scifi_bin(window->zone, x[1] + low)];
    window->end = hits.bins[scifi_bin(window->zone, x[1] + high) + 1];
    window->middle = x[1];
    window->kick = parabola_through(low, high, fan->kick[0], fan->kick[1], fan->kick[2]);
    UNROLL
    for (uint32_t j = 0; j < X_LAYERS; j++)
        if (j != which)
            window->x[j - (j > which)] =
                parabola_through(low, high, fan->x[j][0], fan->x[j][1], fan->x[j][2]);
}

/* For the CHUNK hits from `first` on: their kicks, and how many x layers may have a hit for them, or 0 if
 * they are not needed. */
INLINE void sieve_in_x(const Window *window, ScifiHits hits, uint32_t first, const Occupancy *occupancy,
                       Sieve sieve, float *kicks, uint32_t *n_hits)
{
    const float *x = hits.x + first;
    uint32_t starts[X_LAYERS - 1][CHUNK];
    int32_t n_cells[2][CHUNK]; /* in another station, and in this one */
    FOR_EACH_IN_CHUNK (k) {
        const float u = x[k] - window->middle, kick = parabola_at(window->kick, u);
        const float scatter = fabsf(kick) * (sieve.tolerance / MAGNET_KICK);
        kicks[k] = kick;
        n_cells[0][k] = stretch_cells(scatter + SIEVE_HIT_TOLERANCE);
        n_cells[1][k] = stretch_cells(fmaf(SIEVE_STATION_SHARE, scatter, SIEVE_HIT_TOLERANCE));
    }
    UNROLL
    for (uint32_t j = 0; j < X_LAYERS - 1; j++) {
        const uint32_t zone = other_zone(window->zone, j);
        FOR_EACH_IN_CHUNK (k)
            starts[j][k] = stretch_start(zone, parabola_at(window->x[j], x[k] - window->middle),
                                         n_cells[j == PARTNER][k]);
    }
    /* A hit of the station's last layer that has a partner in its first is found from that partner. */
    const uint32_t most_partners = window->zone / 2 == x_layer(MIDDLE_FIRST);
    for (uint32_t k = 0; k < CHUNK; k++) {
        const uint32_t n_partners = stretch_has_hit(occupancy, starts[PARTNER][k], n_cells[1][k]);
        uint32_t count = 1 + n_partners;
        UNROLL
        for (uint32_t j = 0; j < X_LAYERS - 1; j++)
            count += j == PARTNER ? 0 : stretch_has_hit(occupancy, starts[j][k], n_cells[0][k]);
        n_hits[k] = n_partners <= most_partners ? count : 0;
    }
}

/* The paths of a chunk of leads. */
typedef struct {
    float x0[CHUNK], x1[CHUNK], x2[CHUNK], x3[CHUNK], y0[CHUNK], y1[CHUNK], y2[CHUNK], bend[CHUNK];
    uint32_t half[CHUNK];
} LeadPaths;

INLINE ScifiPath lead_path(const LeadPaths *p, size_t k)
{
    const ScifiPath path = {p->x0[k], p->x1[k], p->x2[k], p->x3[k], p->y0[k], p->y1[k], p->y2[k], p->bend[k]};
    return path;
}

INLINE bool path_is_between_halves(ScifiPath path)
{
    return fabsf(path.y0) < fmaf(SCIFI_Y_SCATTER, fabsf(path.bend), STEREO_OVERLAP);
}

/* Each path goes through its lead's hit. Past `count`, the first is repeated. */
INLINE void lead_paths(LeadPaths *out, const Lead *leads, uint32_t count, const UtTrack *tracks,
                       ScifiHits hits, const ScifiGeometry *geometry)
{
    float x[CHUNK], y[CHUNK], tx[CHUNK], ty[CHUNK], kick[CHUNK], hit_x[CHUNK], z[CHUNK], dxdy[CHUNK],
        dzdy[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++) {
        const Lead lead = leads[k < count ? k : 0];
        const TrackLine line = ut_track_line(&tracks[lead.track], lead.kick * (1.0f / MAGNET_KICK));
        const uint32_t zone = scifi_zone(bits_get(hits.id[lead.hit], SCIFI_ID_CHANNEL));
        x[k] = line.x;
        y[k] = line.y;
        tx[k] = line.tx;
        ty[k] = line.ty;
        kick[k] = lead.kick;
        hit_x[k] = hits.x[lead.hit];
        z[k] = hits.z[lead.hit];
        dxdy[k] = geometry->layer_dxdy[zone / 2];
        dzdy[k] = geometry->layer_dzdy[zone / 2];
        out->half[k] = zone % 2;
    }
    FOR_EACH_IN_CHUNK (k) {
        const TrackLine line = {x[k], y[k], tx[k], ty[k]};
        const ScifiPath path = magnet_cross(line, kick[k]);
        const float hit_y = path_y(path, z[k]);
        out->x0[k] = path.x0 + (fmaf(dxdy[k], hit_y, hit_x[k]) - path_x(path, fmaf(dzdy[k], hit_y, z[k])));
        out->x1[k] = path.x1;
        out->x2[k] = path.x2;
        out->x3[k] = path.x3;
        out->y0[k] = path.y0;
        out->y1[k] = path.y1;
        out->y2[k] = path.y2;
        out->bend[k] = path.bend;
    }
}

/* How many stereo layers may have a hit for each path. */
INLINE void sieve_in_stereo(const LeadPaths *paths, const ScifiGeometry *geometry, const Occupancy *occupancy,
                            Sieve sieve, uint32_t *n_hits)
{
    uint32_t starts[STEREO_LAYERS][CHUNK];
    int32_t n_cells[CHUNK];
    FOR_EACH_IN_CHUNK (k) {
        const ScifiPath path = lead_path(paths, k);
        n_cells[k] = stretch_cells(fmaf(fabsf(path.bend), sieve.tolerance, 2.0f * SIEVE_HIT_TOLERANCE));
        /* The other half is likely to have those that are missing there. */
        n_hits[k] = fabsf(path.y0) < STEREO_OVERLAP ? 2 : 0;
    }
    UNROLL
    for (uint32_t j = 0; j < STEREO_LAYERS; j++)
        FOR_EACH_IN_CHUNK (k)
            starts[j][k] =
                stretch_start(2 * stereo_layer(j) + paths->half[k],
                              path_fibre_x(lead_path(paths, k), geometry, stereo_layer(j)), n_cells[k]);
    for (uint32_t k = 0; k < CHUNK; k++) {
        UNROLL
        for (uint32_t j = 0; j < STEREO_LAYERS; j++)
            n_hits[k] += stretch_has_hit(occupancy, starts[j][k], n_cells[k]);
    }
}
