/* Finds tracks in the muon system alone, by Allen's rule, which a luminosity counter depends on. From each
 * hit in M5 it takes the nearest hit in M4 on the line to the origin, and then those in M3 and M2 on the line
 * through the last two. Of stubs that share a hit, the best stays. Lengths in mm. */
#include "algorithms/muon/hits.h"
#include "algorithms/muon/muons.h"

typedef struct {
    MuonStub stub;
    uint32_t hits[MUON_STATIONS];
} Candidate;

#define PARAMETERS(X)                                                    \
    MUON_HITS(X, DEVICE_INPUT)                                           \
    X(DEVICE_SCRATCH, Candidate, stub_candidates, "before they compete") \
    MUON_STUBS(X, DEVICE_OUTPUT)
DECLARE_PARAMETERS(PARAMETERS);

enum { LAST_STATION = MUON_STATIONS - 1, USUAL_STUBS = 48 };

/* Where a station is searched, by the region of the hit in the station behind it. */
typedef struct {
    float z, half_x[MUON_REGIONS], half_y[MUON_REGIONS];
} Window;

CONSTANT_TABLE Window WINDOWS[LAST_STATION] = {{15205, {100, 200, 300, 400}, {60, 120, 180, 240}},
                                               {16400, {100, 200, 300, 400}, {60, 120, 240, 240}},
                                               {17700, {400, 400, 400, 400}, {60, 120, 240, 480}}};

/* Fills `found` from the hit in its last station, and says whether every station had one. */
INLINE bool follow_stub(const MuonHits *hits, uint32_t *found)
{
    const uint32_t index_bits = highest_one(hits->count) + 1;
    float far_x = 0.0f, far_y = 0.0f, far_z = 0.0f;
    for (uint32_t station = LAST_STATION; station-- > 0;) {
        const uint32_t near = found[station + 1], region = bits_get(hits->tile[near], MUON_TILE_REGION);
        const float reach = (WINDOWS[station].z - hits->z[near]) / (hits->z[near] - far_z);
        const float x = fmaf(hits->x[near] - far_x, reach, hits->x[near]),
                    y = fmaf(hits->y[near] - far_y, reach, hits->y[near]);
        const float half_x = WINDOWS[station].half_x[region], half_y = WINDOWS[station].half_y[region];
        uint32_t best = NO_KEY;
        LOWEST_KEY(best, hit, muon_station_begin(hits, station), muon_station_begin(hits, station + 1),
                   score_key(norm2(hits->x[hit] - x, hits->y[hit] - y), (uint32_t)hit, index_bits) |
                       (muon_in_window(hits->x[hit] - x, half_x, hits->y[hit] - y, half_y) ? 0 : NO_KEY));
        if (best == NO_KEY)
            return false;
        found[station] = key_index(best, index_bits);
        far_x = hits->x[near];
        far_y = hits->y[near];
        far_z = hits->z[near];
    }
    return true;
}

typedef struct {
    float position, slope, chi2; /* at the first hit; over the degrees of freedom */
} StubLine;

/* In x or in y. A hit's error is its full size. */
INLINE StubLine fit_line(const float *values, const float *half_sizes, const float *z, const uint32_t *found)
{
    float weights[MUON_STATIONS], total = 0.0f, mean = 0.0f, mean_z = 0.0f, spread = 0.0f, rise = 0.0f,
                                  chi2 = 0.0f;
    for (uint32_t i = 0; i < MUON_STATIONS; i++) {
        weights[i] = 1.0f / max_f32(square(2.0f * half_sizes[found[i]]), 1.0f);
        total += weights[i];
        mean = fmaf(weights[i], values[found[i]], mean);
        mean_z = fmaf(weights[i], z[found[i]], mean_z);
    }
    mean /= total;
    mean_z /= total;
    for (uint32_t i = 0; i < MUON_STATIONS; i++) {
        spread = fmaf(weights[i], square(z[found[i]] - mean_z), spread);
        rise = fmaf(weights[i] * (z[found[i]] - mean_z), values[found[i]] - mean, rise);
    }
    const float slope = rise / max_f32(spread, 1e-9f);
    for (uint32_t i = 0; i < MUON_STATIONS; i++)
        chi2 = fmaf(weights[i], square(values[found[i]] - fmaf(slope, z[found[i]] - mean_z, mean)), chi2);
    const StubLine line = {fmaf(slope, z[found[0]] - mean_z, mean), slope, chi2 / (float)(MUON_STATIONS - 2)};
    return line;
}

INLINE Candidate make_candidate(const MuonHits *hits, const uint32_t *found)
{
    const StubLine x = fit_line(hits->x, hits->dx, hits->z, found),
                   y = fit_line(hits->y, hits->dy, hits->z, found);
    Candidate made = {{x.position, y.position, hits->z[found[0]], x.slope, y.slope, x.chi2, y.chi2, {0}},
                      {0}};
    for (uint32_t station = 0; station < MUON_STATIONS; station++) {
        made.hits[station] = found[station];
        made.stub.hit_ids[station] = muon_id(hits->tile[found[station]]);
    }
    return made;
}

INLINE bool is_beaten(const Candidate *candidates, uint32_t count, uint32_t index)
{
    const Candidate *own = &candidates[index];
    const float chi2 = own->stub.chi2_x + own->stub.chi2_y;
    NO_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        const Candidate *other = &candidates[i];
        const float other_chi2 = other->stub.chi2_x + other->stub.chi2_y;
        bool shares = false;
        for (uint32_t station = 0; station < LAST_STATION; station++)
            shares |= other->hits[station] == own->hits[station];
        if (shares && (other_chi2 < chi2 || (other_chi2 == chi2 && i < index)))
            return true;
    }
    return false;
}

INLINE void muon_find_stubs(const Parameters *a, uint32_t event, Block *block, NoShared *shared)
{
    const MuonHits hits = MUON_HITS_OF(a, event);
    if (hits.count == 0) {
        if (thread_index() == 0)
            a->n_muon_stubs[event] = 0;
        return;
    }
    Candidate *candidates = SHARE(a->stub_candidates, event);
    const uint32_t first_seed = muon_station_begin(&hits, LAST_STATION),
                   capacity = CAPACITY(a->stub_candidates, event);
    uint32_t n_candidates = 0, n_stubs = 0;
    FOR_EACH_ROUND (seed, hits.count - first_seed) {
        uint32_t found[MUON_STATIONS] = {0, 0, 0, first_seed + seed};
        const bool is_whole = first_seed + seed < hits.count && follow_stub(&hits, found);
        const uint32_t place = block_append(block, is_whole, &n_candidates);
        if (is_whole && place < capacity)
            candidates[place] = make_candidate(&hits, found);
    }
    if (n_candidates > capacity) {
        event_needs_room(a->events, event);
        return;
    }
    block_barrier();
    FOR_EACH_ROUND (i, n_candidates) {
        const bool stays = i < n_candidates && !is_beaten(candidates, n_candidates, i);
        const uint32_t place = block_append(block, stays, &n_stubs);
        if (stays)
            SHARE(a->muon_stubs, event)[place] = candidates[i].stub;
    }
    if (thread_index() == 0)
        a->n_muon_stubs[event] = n_stubs;
}

EVENT_KERNEL(muon_find_stubs, NoShared)

#if HOST_SIDE
static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_muon_stubs);
    call_size_like(call, ARG_muon_stubs, ARG_muon_hit_x, 0.03, USUAL_STUBS * a->events.room);
    call_size_like(call, ARG_stub_candidates, ARG_muon_stubs, 1, 0);
}

ALGORITHM(muon_find_stubs, PARAMETERS, .description = "Finds tracks in the muon system alone",
          .block_dim = 32, .set_sizes = set_sizes)
#endif
