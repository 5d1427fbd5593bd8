/* The muon system's hits, as columns, by zone: station, then region, then quarter. Each column has
 * VECTOR_SLACK spare elements. */
#pragma once

#include "formats/muon.h"
#include "framework/events.h"

/* A pad where two strips cross, a strip that crosses none, or a pad that is read directly. */
typedef enum { MUON_CROSSING, MUON_LONE_X_STRIP, MUON_LONE_Y_STRIP, MUON_DIRECT_PAD } MuonHitKind;

/* Times are in sixteenths of a bunch crossing. A crossing has that of its x strip, and then that of its y
 * strip, which is 0 for the other kinds. */
enum { MUON_INFO_KIND = BITS(9, 8), MUON_INFO_Y_TIME = BITS(7, 4), MUON_INFO_TIME = BITS(3, 0) };

#define MUON_HITS(X, KIND)                                                      \
    X(KIND, uint32_t, n_muon_hits, "hits in each event")                        \
    X(KIND, uint32_t, muon_hit_zones, "first hit of each zone, then the count") \
    X(KIND, uint32_t, muon_hit_tiles, "tile word; muon_id makes it an LHCbID")  \
    X(KIND, float, muon_hit_x, "x of the tile's centre")                        \
    X(KIND, float, muon_hit_y, "y of its centre")                               \
    X(KIND, float, muon_hit_z, "z of its centre")                               \
    X(KIND, float, muon_hit_dx, "its half width")                               \
    X(KIND, float, muon_hit_dy, "its half height")                              \
    X(KIND, uint16_t, muon_hit_info, "kind and times")

typedef struct {
    uint32_t count;
    const uint32_t *zones, *tile;
    const float *x, *y, *z, *dx, *dy;
    const uint16_t *info;
} MuonHits;

/* To initialise a MuonHits from parameters that list MUON_HITS. */
#define MUON_HITS_OF(a, event)                                                                               \
    {                                                                                                        \
        (a)->n_muon_hits[event], SHARE((a)->muon_hit_zones, event), SHARE((a)->muon_hit_tiles, event),       \
            SHARE((a)->muon_hit_x, event), SHARE((a)->muon_hit_y, event), SHARE((a)->muon_hit_z, event),     \
            SHARE((a)->muon_hit_dx, event), SHARE((a)->muon_hit_dy, event), SHARE((a)->muon_hit_info, event) \
    }

/* For station 4, the count. */
INLINE uint32_t muon_station_begin(const MuonHits *hits, uint32_t station)
{
    return hits->zones[muon_zone(station, 0, 0)];
}

/* 1 or 0, without a branch. */
INLINE uint32_t muon_in_window(float miss_x, float half_x, float miss_y, float half_y)
{
    return (uint32_t)(fabsf(miss_x) < half_x) & (uint32_t)(fabsf(miss_y) < half_y);
}

INLINE MuonTable muon_kind_table(MuonHitKind kind)
{
    return kind == MUON_LONE_X_STRIP ? MUON_X_STRIPS : kind == MUON_LONE_Y_STRIP ? MUON_Y_STRIPS : MUON_PADS;
}
