/* Fits the VELO hits of each long track again, now that its momentum says how much it scatters: a Kalman
 * filter from the last hit to the closest approach to the beam line. The later detectors lie behind too much
 * matter to improve on that. Lengths in mm, momenta in MeV, thicknesses in radiation lengths. */
#include "algorithms/tracks/fitted_tracks.h"
#include "algorithms/tracks/long_tracks.h"
#include "algorithms/velo/fit.h"

#define PARAMETERS(X)                                                                                  \
    VELO_HITS(X, DEVICE_INPUT)                                                                         \
    VELO_TRACKS(X, DEVICE_INPUT)                                                                       \
    VELO_TRACK_HITS(X, DEVICE_INPUT)                                                                   \
    LONG_TRACKS(X, DEVICE_INPUT)                                                                       \
    X(CONSTANT, Beamline, beam, "where it is")                                                         \
    FITTED_TRACKS(X, DEVICE_OUTPUT)                                                                    \
    X(PROPERTY, float, hit_error, "in x and in y, mm", 0.012f)                                         \
    X(PROPERTY, float, hit_thickness, "of the module at each hit, in radiation lengths", 0.0095f)      \
    X(PROPERTY, float, gap_thickness, "of the RF foil between hits, for each mm in z", 0.00016f)       \
    X(PROPERTY, float, foil_thickness, "of the RF foil before the first hit, times the track's slope", \
      0.0014f)                                                                                         \
    X(PROPERTY, float, foil_distance, "how far that lies before the first hit, mm", 12.0f)
DECLARE_PARAMETERS(PARAMETERS);

/* A particle scatters by this, over its momentum, in one radiation length. It is Highland's 13.6 with the
 * logarithm of a layer of 1.5 %: the width of the core, which the cuts on chi2 are made for. */
#define SCATTERING_MEV 11.4f
/* The foil is folded, so a track that runs along it meets no more than one of this slope. */
#define GRAZING_SLOPE 0.015f

/* What the filter keeps of each track of a chunk, beside its state. */
typedef struct {
    uint32_t last[CHUNK], n_hits[CHUNK], most_hits;
    float scattering[CHUNK]; /* the variance that one radiation length adds to a slope */
} Fitting;

INLINE void start_fits(const Parameters *a, uint32_t event, const LongTrack *tracks, uint32_t count,
                       FitStates *states, Fitting *fitting)
{
    const VeloHits hits = VELO_HITS_OF(a, event);
    fitting->most_hits = 0;
    for (uint32_t k = 0; k < CHUNK; k++) {
        const LongTrack *track = &tracks[k < count ? k : 0];
        const VeloTrack *velo = SHARE(a->velo_tracks, event) + track->velo_track;
        fitting->n_hits[k] = velo->n_hits;
        fitting->last[k] = velo->first_hit + velo->n_hits - 1;
        fitting->most_hits = max_u32(fitting->most_hits, velo->n_hits);
        fitting->scattering[k] = square(SCATTERING_MEV * track->q_over_p);
        const uint32_t hit = SHARE(a->velo_track_hits, event)[fitting->last[k]];
        states->x[k] = hits.x[hit];
        states->y[k] = hits.y[hit];
        states->z[k] = hits.z[hit];
        states->tx[k] = velo->tx;
        states->ty[k] = velo->ty;
    }
    FOR_EACH_IN_CHUNK (k) {
        /* An oblique track meets more matter, and an angle changes its slopes by more. */
        fitting->scattering[k] *= square(1.0f + norm2(states->tx[k], states->ty[k]));
        states->position_variance[k] = square(a->hit_error);
        states->covariance[k] = states->chi2[k] = 0.0f;
        states->slope_variance[k] = 1e-3f; /* the first guess counts for nothing */
    }
}

INLINE void filter_hits(const Parameters *a, uint32_t event, FitStates *states, const Fitting *fitting)
{
    const VeloHits hits = VELO_HITS_OF(a, event);
    const uint32_t *track_hits = SHARE(a->velo_track_hits, event);
    const float hit_variance = square(a->hit_error), at_hit = a->hit_thickness, in_gap = a->gap_thickness;
    NO_UNROLL
    for (uint32_t i = 1; i < fitting->most_hits; i++) {
        float x[CHUNK], y[CHUNK], z[CHUNK], counts[CHUNK]; /* 0 once the track has no more hits */
        for (uint32_t k = 0; k < CHUNK; k++) {
            const uint32_t hit = track_hits[fitting->last[k] - min_u32(i, fitting->n_hits[k] - 1)];
            x[k] = hits.x[hit];
            y[k] = hits.y[hit];
            z[k] = hits.z[hit];
            counts[k] = (float)(i < fitting->n_hits[k]);
        }
        FOR_EACH_IN_CHUNK (k) {
            const float half = counts[k] * 0.5f * (z[k] - states->z[k]),
                        thickness = at_hit * fitting->scattering[k];
            fit_transport(states, k, half, counts[k] * thickness);
            fit_transport(states, k, half, fitting->scattering[k] * in_gap * fabsf(2.0f * half));
        }
        FOR_EACH_IN_CHUNK (k)
            fit_filter(states, k, x[k], y[k], hit_variance, i < fitting->n_hits[k]);
    }
}

INLINE void go_to_beam(const Parameters *a, FitStates *states, const Fitting *fitting)
{
    const Beamline beam = *a->beam;
    FOR_EACH_IN_CHUNK (k) {
        const float dz = fit_distance_to_beam(states, k, beam),
                    to_foil = clamp_f32(dz, -a->foil_distance, 0.0f);
        const float slope = max_f32(sqrtf(norm2(states->tx[k], states->ty[k])), GRAZING_SLOPE);
        fit_transport(states, k, to_foil, fitting->scattering[k] * a->hit_thickness);
        fit_transport(states, k, dz - to_foil, fitting->scattering[k] * a->foil_thickness / slope);
    }
}

INLINE void track_fit(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const uint32_t n_tracks = a->n_long_tracks[event];
    FOR_EACH_CHUNK (first, n_tracks) {
        const LongTrack *tracks = SHARE(a->long_tracks, event) + first;
        const uint32_t count = chunk_size(first, n_tracks);
        FitStates states;
        Fitting fitting;
        start_fits(a, event, tracks, count, &states, &fitting);
        filter_hits(a, event, &states, &fitting);
        go_to_beam(a, &states, &fitting);
        for (uint32_t k = 0; k < count; k++) {
            /* Adding 0 makes every zero positive, whatever else shared the chunk. */
            const FittedTrack fitted = {states.x[k] + 0.0f,          states.y[k] + 0.0f,
                                        states.z[k] + 0.0f,          states.tx[k] + 0.0f,
                                        states.ty[k] + 0.0f,         tracks[k].q_over_p,
                                        states.position_variance[k], states.covariance[k] + 0.0f,
                                        states.slope_variance[k],    states.chi2[k],
                                        2 * fitting.n_hits[k] - 4,   tracks[k].velo_track};
            SHARE(a->fitted_tracks, event)[first + k] = fitted;
        }
    }
    if (thread_index() == 0)
        a->n_fitted_tracks[event] = n_tracks;
}

EVENT_KERNEL(track_fit, NoShared)

#if HOST_SIDE
#include "algorithms/velo/constants.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    if (!(a->hit_error >= 1e-4f && a->hit_thickness >= 0 && a->gap_thickness >= 0 && a->foil_thickness >= 0 &&
          a->foil_distance >= 0))
        return FAIL_USAGE(err,
                          "hit_error must be 0.0001 or more, and no thickness or distance may be negative");
    return setup_beamline(setup, ARG_beam, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_fitted_tracks);
    call_size_like(call, ARG_fitted_tracks, ARG_long_tracks, 1, 0);
}

ALGORITHM(track_fit, PARAMETERS, .description = "Fits long tracks to the beam line, with their momentum",
          .block_dim = 64, .prepare = prepare, .set_sizes = set_sizes)
#endif
