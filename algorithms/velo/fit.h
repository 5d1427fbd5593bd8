/* The VELO track fit: a Kalman filter from the outermost hit to the beam line, x and y apart.
 *
 * The momentum is unknown, so each track is given a typical pT. Its momentum is then pT / slope, and the
 * angle by which it scatters is in proportion to its slope. */
#pragma once

#include "algorithms/velo/hits.h"
#include "algorithms/velo/tracks.h"

typedef struct {
    float hit_error;       /* mm */
    float scattering;      /* the angle at each hit, over the slope */
    float foil_scattering; /* the same between the innermost hit and the beam */
    float min_slope;       /* added to the slope in quadrature: momenta do not grow without bound */
} VeloFitModel;

/* One for each track of a chunk. */
typedef struct {
    float x[CHUNK], y[CHUNK], z[CHUNK], tx[CHUNK], ty[CHUNK];
    float position_variance[CHUNK], covariance[CHUNK], slope_variance[CHUNK], chi2[CHUNK];
} FitStates;

INLINE void fit_transport(FitStates *states, size_t k, float dz, float angle_variance)
{
    const float slope_variance = states->slope_variance[k] + angle_variance;
    const float covariance = fmaf(dz, slope_variance, states->covariance[k]);
    states->position_variance[k] = fmaf(dz, states->covariance[k] + covariance, states->position_variance[k]);
    states->covariance[k] = covariance;
    states->slope_variance[k] = slope_variance;
    states->x[k] = fmaf(dz, states->tx[k], states->x[k]);
    states->y[k] = fmaf(dz, states->ty[k], states->y[k]);
    states->z[k] += dz;
}

/* A hit that is not `real` changes nothing. */
INLINE void fit_filter(FitStates *states, size_t k, float x, float y, float hit_variance, bool real)
{
    /* A product, for the compiler would turn a choice into a branch. */
    const float counts = (float)(int32_t)real;
    const float inverse = 1.0f / (states->position_variance[k] + hit_variance), weight = counts * inverse;
    const float dx = x - states->x[k], dy = y - states->y[k];
    const float position_gain = states->position_variance[k] * weight,
                slope_gain = states->covariance[k] * weight;
    const float kept = fmaf(hit_variance, weight, 1.0f - counts);
    states->x[k] = fmaf(position_gain, dx, states->x[k]);
    states->y[k] = fmaf(position_gain, dy, states->y[k]);
    states->tx[k] = fmaf(slope_gain, dx, states->tx[k]);
    states->ty[k] = fmaf(slope_gain, dy, states->ty[k]);
    states->slope_variance[k] = fmaf(-slope_gain, states->covariance[k], states->slope_variance[k]);
    states->covariance[k] *= kept;
    states->position_variance[k] *= kept;
    states->chi2[k] = fmaf(norm2(dx, dy), weight, states->chi2[k]);
}

/* The step in z to the closest approach. */
INLINE float fit_distance_to_beam(const FitStates *states, size_t k, Beamline beam)
{
    const float towards = (beam.x - states->x[k]) * states->tx[k] + (beam.y - states->y[k]) * states->ty[k];
    return clamp_f32(towards / (norm2(states->tx[k], states->ty[k]) + 1e-12f), -1e4f, 1e4f);
}

/* Fits `count` tracks, at most CHUNK, whose first_hit and n_hits are set. */
INLINE void velo_fit_tracks(VeloTrack *tracks, uint32_t count, const uint32_t *track_hits, VeloHits hits,
                            Beamline beam, VeloFitModel model)
{
    FitStates states;
    uint32_t next[CHUNK], step[CHUNK], n_hits[CHUNK], most_hits = 0;
    float slope2[CHUNK];
    const float hit_variance = square(model.hit_error);
    for (uint32_t k = 0; k < CHUNK; k++) {
        const VeloTrack *track = &tracks[k < count ? k : 0];
        const uint32_t low = track_hits[track->first_hit],
                       high = track_hits[track->first_hit + track->n_hits - 1];
        const bool is_backward = norm2(hits.x[low] - beam.x, hits.y[low] - beam.y) >
                                 norm2(hits.x[high] - beam.x, hits.y[high] - beam.y);
        const uint32_t outermost = is_backward ? low : high;
        const float inverse_length = 1.0f / max_f32(hits.z[high] - hits.z[low], 1.0f);
        n_hits[k] = track->n_hits;
        most_hits = max_u32(most_hits, n_hits[k]);
        next[k] = track->first_hit + (is_backward ? 0 : n_hits[k] - 1);
        step[k] = is_backward ? 1 : NO_INDEX;
        states.x[k] = hits.x[outermost];
        states.y[k] = hits.y[outermost];
        states.z[k] = hits.z[outermost];
        states.tx[k] = (hits.x[high] - hits.x[low]) * inverse_length;
        states.ty[k] = (hits.y[high] - hits.y[low]) * inverse_length;
    }
    FOR_EACH_IN_CHUNK (k) {
        slope2[k] = norm2(states.tx[k], states.ty[k]) + square(model.min_slope);
        states.position_variance[k] = hit_variance;
        states.covariance[k] = states.chi2[k] = 0.0f;
        states.slope_variance[k] =
            1e-3f; /* far above what two hits give, and small enough to keep its digits */
    }
    NO_UNROLL
    for (uint32_t i = 1; i < most_hits; i++) {
        float x[CHUNK], y[CHUNK], z[CHUNK];
        for (uint32_t k = 0; k < CHUNK; k++) {
            next[k] += i < n_hits[k] ? step[k] : 0;
            const uint32_t hit = track_hits[next[k]];
            x[k] = hits.x[hit];
            y[k] = hits.y[hit];
            z[k] = hits.z[hit];
        }
        FOR_EACH_IN_CHUNK (k) {
            const bool real = i < n_hits[k];
            fit_transport(&states, k, real ? z[k] - states.z[k] : 0.0f,
                          real ? square(model.scattering) * slope2[k] : 0.0f);
            fit_filter(&states, k, x[k], y[k], hit_variance, real);
        }
    }
    FOR_EACH_IN_CHUNK (k) {
        fit_transport(&states, k, fit_distance_to_beam(&states, k, beam),
                      square(model.foil_scattering) * slope2[k]);
    }
    for (uint32_t k = 0; k < count; k++) {
        VeloTrack *track = &tracks[k];
        /* Adding 0 makes every zero positive, whatever else shared the chunk. */
        track->x = states.x[k] + 0.0f;
        track->y = states.y[k] + 0.0f;
        track->z = states.z[k] + 0.0f;
        track->tx = states.tx[k] + 0.0f;
        track->ty = states.ty[k] + 0.0f;
        track->position_variance = states.position_variance[k];
        track->covariance = states.covariance[k] + 0.0f;
        track->slope_variance = states.slope_variance[k];
        track->chi2 = states.chi2[k];
        track->is_backward = step[k] == 1;
    }
}
