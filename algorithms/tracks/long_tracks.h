/* Long tracks: a VELO track joined to SciFi hits across the magnet, which gives its momentum. Lengths in mm,
 * momenta in MeV; tx = dx/dz and ty = dy/dz. */
#pragma once

#include "formats/scifi.h"
#include "formats/ut.h"
#include "framework/algorithm.h"

/* Just behind the SciFi's last layer. */
#define LONG_STATE_Z 9410.0f

enum { LONG_BY_FORWARD, LONG_BY_MATCHING };

/* Every member is set, and there is no padding: the digest takes its bytes. */
typedef struct {
    uint32_t velo_track; /* in velo_tracks; no two long tracks of an event have the same */
    float q_over_p;      /* 1/MeV, at the VELO; never 0 */
    float x, y, tx, ty;  /* at LONG_STATE_Z */
    float ghost_probability;
    uint32_t method;                                     /* LONG_BY_... */
    uint32_t ut_ids[UT_LAYERS], scifi_ids[SCIFI_LAYERS]; /* the LHCbID in each layer, or 0 */
} LongTrack;

#define LONG_TRACKS(X, KIND)                      \
    X(KIND, LongTrack, long_tracks, "the tracks") \
    X(KIND, uint32_t, n_long_tracks, "for each event")

INLINE float long_track_momentum(const LongTrack *track)
{
    return 1.0f / fabsf(track->q_over_p);
}

/* Adds the IDs that are not 0 to `out`, which holds `count` already, and gives the new count. */
INLINE uint32_t append_layer_ids(const uint32_t *layer_ids, uint32_t n_layers, uint32_t *out, uint32_t count)
{
    for (uint32_t layer = 0; layer < n_layers; layer++)
        if (layer_ids[layer] != 0)
            out[count++] = layer_ids[layer];
    return count;
}

/* Adds the track's UT and SciFi LHCbIDs to the `count` in `out`, and gives the new count. */
INLINE uint32_t long_track_append_ids(const LongTrack *track, uint32_t *out, uint32_t count)
{
    count = append_layer_ids(track->ut_ids, UT_LAYERS, out, count);
    return append_layer_ids(track->scifi_ids, SCIFI_LAYERS, out, count);
}
