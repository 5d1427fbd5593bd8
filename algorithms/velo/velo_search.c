/* Finds VELO tracks, in one sweep over the stations from the last to the first, and fits them.
 *
 * At each station every lead takes the hit nearest to the line through its last two. Then hits that no
 * track has claimed are paired with such hits of the station before, close in azimuth, to make new leads.
 * When the sweep is over, tracks that share hits compete for them. Lengths in mm. */
#include "algorithms/velo/fit.h"

/* A track in the making. */
typedef struct {
    uint32_t last, before; /* its two newest hits */
    uint32_t link;         /* to the older ones */
    uint32_t counts;
    float chi2; /* the sum of squared misses, each over its tolerance squared */
} Lead;
enum { LEAD_HITS = 1, LEAD_GAP = 256 }; /* units of `counts` */

typedef struct {
    uint32_t hit, link;
} Link;

typedef struct {
    Beamline beam;
    float z[VELO_STATIONS], half_depth;
    uint32_t missing_stations;
} Stations;

#define PARAMETERS(X)                                                                                        \
    VELO_HITS(X, DEVICE_INPUT)                                                                               \
    X(CONSTANT, Stations, stations, "where they are")                                                        \
    X(DEVICE_SCRATCH, uint32_t, claims, "for each hit: 0 while it is free, and later its best track's rank") \
    X(DEVICE_SCRATCH, Lead, leads, "two lists, for this station and the next")                               \
    X(DEVICE_SCRATCH, Lead, ended, "leads of three hits or more")                                            \
    X(DEVICE_SCRATCH, Link, links, "the hits of all leads")                                                  \
    X(DEVICE_SCRATCH, uint32_t, sorting, "four lists, each as long as `ended`")                              \
    VELO_TRACKS(X, DEVICE_OUTPUT)                                                                            \
    VELO_TRACK_HITS(X, DEVICE_OUTPUT)                                                                        \
    X(PROPERTY, float, pair_window, "greatest step in azimuth between a track's first two hits, rad", 0.06f) \
    X(PROPERTY, float, max_slope, "of a track", 0.9f)                                                        \
    X(PROPERTY, float, hit_tolerance, "the part of the tolerance that is due to each hit's error, mm",       \
      0.05f)                                                                                                 \
    X(PROPERTY, float, scatter_tolerance, "the part due to scattering, per mm of transverse step", 0.025f)   \
    X(PROPERTY, float, angle_tolerance, "the part due to scattering, per mm in z", 0.002f)                   \
    X(PROPERTY, float, max_tolerance, "mm", 0.6f)                                                            \
    X(PROPERTY, float, loose, "", 1.0f)                                                                      \
    X(PROPERTY, float, claim_chi2, "", 0.3f)                                                                 \
    X(PROPERTY, float, twin, "", 0.3f)                                                                       \
    X(PROPERTY, float, keep_chi2, "", 0.5f)                                                                  \
    X(PROPERTY, float, keep_swerve, "", 0.5f)                                                                \
    X(PROPERTY, float, hit_error, "for the fit, mm", 0.0125f)                                                \
    X(PROPERTY, float, scattering, "for the fit: the angle at each hit, over the track's slope", 0.003f)     \
    X(PROPERTY, float, foil_scattering, "the same between the innermost hit and the beam", 0.004f)           \
    X(PROPERTY, float, min_slope, "for the fit: smaller slopes scatter about as much as this one", 0.04f)
DECLARE_PARAMETERS(PARAMETERS);

enum { HIT_BITS = 18 }; /* for a hit's place in its station */
enum { ORDER_BUCKETS = 256 };

typedef struct {
    uint32_t n_leads[3]; /* in turn: being read, being filled, being cleared */
    uint32_t n_ended, n_links, overflowed;
    uint32_t buckets[ORDER_BUCKETS + 1];
} Shared;

typedef struct {
    VeloHits hits;
    Beamline beam;
    uint32_t *claims;
    Lead *ended;
    Link *links;
    Lead *next_leads;
    uint32_t *n_next_leads;
    uint32_t max_leads;
} Search;

/* The hits of a station near an azimuth: begin .. end - 1, and where that wraps around, also the station's
 * first hits, up to wrapped_end. */
typedef struct {
    uint32_t station_begin, begin, end, wrapped_end;
} Window;

INLINE uint32_t first_bin(float azimuth, float half_width)
{
    return (uint32_t)(int32_t)(azimuth - half_width + (float)VELO_AZIMUTH_BINS);
}

INLINE uint32_t end_bin(float azimuth, float half_width)
{
    return (uint32_t)(int32_t)(azimuth + half_width + (float)(VELO_AZIMUTH_BINS + 1));
}

/* In bins, for an angle in rad. */
INLINE float half_width_of(float angle)
{
    return clamp_f32(angle * (0.25f * (float)VELO_AZIMUTH_BINS), 0.0f, 0.25f * (float)VELO_AZIMUTH_BINS);
}

INLINE Window window_of(const uint32_t *bins, uint32_t station, uint32_t first, uint32_t end)
{
    const uint32_t *offsets = bins + station * VELO_AZIMUTH_BINS;
    const uint32_t begin = first % VELO_AZIMUTH_BINS, beyond = begin + (end - first);
    Window window;
    window.station_begin = offsets[0];
    window.begin = offsets[begin];
    window.end = offsets[min_u32(beyond, VELO_AZIMUTH_BINS)];
    window.wrapped_end = offsets[max_u32(beyond, VELO_AZIMUTH_BINS) - VELO_AZIMUTH_BINS];
    return window;
}

/* Where the leads of a chunk expect their next hit. */
typedef struct {
    float x[CHUNK], y[CHUNK], z[CHUNK], tx[CHUNK], ty[CHUNK]; /* at the last hit */
    float inverse_tolerance2[CHUNK], swerve[CHUNK];
    uint32_t first_bin[CHUNK], end_bin[CHUNK];
} Predictions;

INLINE void predict(const Parameters *a, const Search *search, const Lead *leads, uint32_t count,
                    uint32_t station, Predictions *out)
{
    const VeloHits hits = search->hits;
    const float station_z = a->stations->z[station], half_depth = a->stations->half_depth;
    float step_z[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++) {
        const Lead *lead = &leads[k < count ? k : 0];
        out->x[k] = hits.x[lead->last];
        out->y[k] = hits.y[lead->last];
        out->z[k] = hits.z[lead->last];
        out->tx[k] = hits.x[lead->before];
        out->ty[k] = hits.y[lead->before];
        step_z[k] = hits.z[lead->before];
    }
    FOR_EACH_IN_CHUNK (k) {
        const float inverse_step = 1.0f / min_f32(out->z[k] - step_z[k], -1.0f);
        const float tx = (out->x[k] - out->tx[k]) * inverse_step,
                    ty = (out->y[k] - out->ty[k]) * inverse_step;
        const float dz = station_z - out->z[k], lever = dz * inverse_step, slope2 = norm2(tx, ty);
        const float x = fmaf(tx, dz, out->x[k]) - search->beam.x,
                    y = fmaf(ty, dz, out->y[k]) - search->beam.y;
        const float scatter2 = fmaf(slope2, square(a->scatter_tolerance), square(a->angle_tolerance));
        const float tolerance2 = min_f32(
            fmaf(scatter2, dz * dz, 2.0f * square(a->hit_tolerance) * fmaf(lever, lever + 1.0f, 1.0f)),
            square(a->max_tolerance));
        /* The station's two modules are apart in z, and a track that misses the beam turns in azimuth. */
        const float inverse_radius = velo_inverse_radius(x, y), azimuth = velo_azimuth(x, y, inverse_radius);
        const float sideways = fabsf(x * ty - y * tx) * inverse_radius;
        const float half_width =
            half_width_of(fmaf(sideways, half_depth, sqrtf(tolerance2 * a->loose)) * inverse_radius);
        out->tx[k] = tx;
        out->ty[k] = ty;
        out->inverse_tolerance2[k] = 1.0f / tolerance2;
        out->swerve[k] = square(sideways * dz * inverse_radius);
        out->first_bin[k] = first_bin(azimuth, half_width);
        out->end_bin[k] = slope2 < square(a->max_slope) ? end_bin(azimuth, half_width) : out->first_bin[k];
    }
}

INLINE float miss2(VeloHits hits, size_t hit, float x, float y, float z, float tx, float ty)
{
    const float dz = hits.z[hit] - z;
    return norm2(fmaf(tx, dz, x) - hits.x[hit], fmaf(ty, dz, y) - hits.y[hit]);
}

INLINE Lowest nearest_hits(VeloHits hits, Window window, const Predictions *at, uint32_t k)
{
    const float x = at->x[k], y = at->y[k], z = at->z[k], tx = at->tx[k], ty = at->ty[k];
    Lowest nearest = {NO_KEY, NO_KEY};
    LOWEST_KEYS(nearest, hit, window.begin, window.end,
                score_key(miss2(hits, hit, x, y, z, tx, ty), (uint32_t)hit - window.station_begin, HIT_BITS));
    if (window.wrapped_end > window.station_begin)
        LOWEST_KEYS(
            nearest, hit, window.station_begin, window.wrapped_end,
            score_key(miss2(hits, hit, x, y, z, tx, ty), (uint32_t)hit - window.station_begin, HIT_BITS));
    return nearest;
}

INLINE void follow_lead(const Parameters *a, const Search *search, Lead lead, uint32_t station,
                        const Predictions *at, uint32_t k, Shared *shared)
{
    const Window window = window_of(search->hits.bins, station, at->first_bin[k], at->end_bin[k]);
    const Lowest nearest = nearest_hits(search->hits, window, at, k);
    const float chi2 = key_score(nearest.first, HIT_BITS) * at->inverse_tolerance2[k];
    const uint32_t n_hits = lead.counts % LEAD_GAP;
    if (chi2 < (n_hits >= 4 ? a->loose : 1.0f)) {
        const uint32_t hit = window.station_begin + key_index(nearest.first, HIT_BITS);
        const uint32_t link = atomic_add_u32(&shared->n_links, 1U);
        search->links[link].hit = lead.before;
        search->links[link].link = lead.link;
        const float score =
            chi2 + (n_hits == 2 ? at->swerve[k] * a->keep_swerve / square(a->pair_window) : 0.0f);
        if (n_hits > 2 || score < a->claim_chi2) {
            search->claims[hit] = search->claims[lead.last] = search->claims[lead.before] = 1;
            if (n_hits == 3)
                search->claims[search->links[lead.link].hit] = 1;
            if (key_score(nearest.second, HIT_BITS) * at->inverse_tolerance2[k] < a->twin)
                search->claims[window.station_begin + key_index(nearest.second, HIT_BITS)] = 1;
        }
        const Lead longer = {hit, lead.last, link, n_hits + LEAD_HITS, lead.chi2 + score};
        APPEND_IF(true, search->next_leads, search->n_next_leads, longer);
    } else if (n_hits > 2) {
        lead.counts += LEAD_GAP;
        if (lead.counts < 2 * LEAD_GAP)
            APPEND_IF(true, search->next_leads, search->n_next_leads, lead);
        else
            APPEND_IF(true, search->ended, &shared->n_ended, lead);
    }
}

INLINE void pair_with(const Search *search, uint32_t hit, uint32_t begin, uint32_t end, Shared *shared)
{
    NO_UNROLL
    for (uint32_t other = begin; other < end; other++) {
        const Lead lead = {hit, other, NO_INDEX, 2 * LEAD_HITS, 0.0f};
        if (search->claims[other] == 0) {
            const uint32_t slot = atomic_add_u32(search->n_next_leads, 1U);
            if (slot < search->max_leads)
                search->next_leads[slot] = lead;
        }
    }
}

INLINE void make_pairs(const Parameters *a, const Search *search, uint32_t station, uint32_t previous,
                       Shared *shared)
{
    const VeloHits hits = search->hits;
    const float half_width = half_width_of(a->pair_window);
    FOR_EACH_THREAD (hit, hits.bins[station * VELO_AZIMUTH_BINS],
                     hits.bins[(station + 1) * VELO_AZIMUTH_BINS]) {
        if (search->claims[hit])
            continue;
        const float x = hits.x[hit] - search->beam.x, y = hits.y[hit] - search->beam.y;
        const float azimuth = velo_azimuth(x, y, velo_inverse_radius(x, y));
        const Window window =
            window_of(hits.bins, previous, first_bin(azimuth, half_width), end_bin(azimuth, half_width));
        pair_with(search, hit, window.begin, window.end, shared);
        pair_with(search, hit, window.station_begin, window.wrapped_end, shared);
    }
}

/* False if the lists ran out of room. */
INLINE bool sweep(const Parameters *a, uint32_t event, Search *search, Shared *shared)
{
    Lead *lists = SHARE(a->leads, event);
    const uint32_t max_links = CAPACITY(a->links, event), max_ended = CAPACITY(a->ended, event) - 1;
    uint32_t previous = NO_INDEX, round = 0, n_leads = 0;
    NO_UNROLL
    for (uint32_t station = VELO_STATIONS; station-- > 0;) {
        if (a->stations->missing_stations >> station & 1)
            continue;
        const Lead *leads = lists + (round % 2) * (search->max_leads + 1);
        search->next_leads = lists + (1 - round % 2) * (search->max_leads + 1);
        search->n_next_leads = &shared->n_leads[++round % 3];
        FOR_EACH_CHUNK (first, n_leads) {
            Predictions predictions;
            const uint32_t count = chunk_size(first, n_leads);
            predict(a, search, leads + first, count, station, &predictions);
            for (uint32_t k = 0; k < count; k++)
                follow_lead(a, search, leads[first + k], station, &predictions, k, shared);
        }
        block_barrier();
        const uint32_t n_links = shared->n_links, n_ended = shared->n_ended;
        if (thread_index() == 0)
            shared->n_leads[(round + 1) % 3] = 0;
        if (previous != NO_INDEX && station > 0)
            make_pairs(a, search, station, previous, shared);
        previous = station;
        block_barrier();
        /* Each lead adds at most one link, and ends at most once. */
        n_leads = *search->n_next_leads;
        if (n_leads > search->max_leads || n_links + n_leads > max_links || n_ended + n_leads > max_ended)
            return false;
    }
    FOR_EACH_THREAD (i, 0, n_leads)
        APPEND_IF(search->next_leads[i].counts % LEAD_GAP > 2, search->ended, &shared->n_ended,
                  search->next_leads[i]);
    block_barrier();
    return true;
}

/* Higher is better: more hits, then a lower chi2. Always above the 1 of a plain claim. */
INLINE uint32_t lead_rank(Lead lead)
{
    return (lead.counts % LEAD_GAP) << 26 | (~float_bits(lead.chi2) & 0x7FFFFFFF) >> 5;
}

/* Runs the body for each `hit` of a lead, newest first. */
#define FOR_EACH_HIT(hit, lead, links)                                                           \
    NO_UNROLL                                                                                    \
    for (uint32_t hit = (lead).last, after = (lead).before, link = (lead).link; hit != NO_INDEX; \
         hit = after, after = link == NO_INDEX ? NO_INDEX : (links)[link].hit,                   \
                  link = link == NO_INDEX ? NO_INDEX : (links)[link].link)

INLINE bool is_plausible(const Parameters *a, Lead lead)
{
    return lead.counts % LEAD_GAP > 3 || lead.chi2 < a->keep_chi2;
}

INLINE void velo_search(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    Search search = {VELO_HITS_OF(a, event),
                     a->stations->beam,
                     SHARE(a->claims, event),
                     SHARE(a->ended, event),
                     SHARE(a->links, event),
                     NULL,
                     NULL,
                     CAPACITY(a->leads, event) / 2 - 1};
    const uint32_t n_hits = a->n_velo_hits[event];
    FOR_EACH_IN_SIMD (hit, 0, n_hits)
        search.claims[hit] = 0;
    if (thread_index() == 0)
        shared->n_leads[0] = shared->n_leads[1] = shared->n_leads[2] = shared->n_ended = shared->n_links = 0;
    block_barrier();
    if (!sweep(a, event, &search, shared)) {
        event_needs_room(a->events, event);
        return;
    }

    const uint32_t n_ended = shared->n_ended;
    uint32_t *buckets = SHARE(a->sorting, event), *order = buckets + n_ended, *oldest = order + n_ended,
             *second = oldest + n_ended;
    FOR_EACH_THREAD (i, 0, n_ended) {
        const Lead lead = search.ended[i];
        if (is_plausible(a, lead))
            FOR_EACH_HIT (hit, lead, search.links)
                atomic_max_u32(&search.claims[hit], lead_rank(lead));
    }
    block_barrier();
    const float bucket_scale = (float)ORDER_BUCKETS / (float)(int32_t)(n_hits + 1);
    VeloTrack *tracks = SHARE(a->velo_tracks, event);
    uint32_t *track_hits = SHARE(a->velo_track_hits, event);
    FOR_EACH_THREAD (i, 0, n_ended) {
        const Lead lead = search.ended[i];
        uint32_t n_own = 0, first = 0, next = 0;
        FOR_EACH_HIT (hit, lead, search.links) {
            n_own += search.claims[hit] == lead_rank(lead);
            next = first;
            first = hit;
        }
        oldest[i] = first;
        second[i] = next;
        const bool is_kept = n_own >= 3 && 2 * n_own >= lead.counts % LEAD_GAP;
        buckets[i] = is_kept ? float_to_bin((float)(int32_t)first * bucket_scale, ORDER_BUCKETS) : NO_INDEX;
    }
    uint32_t *scratch = second + n_ended;
    const uint32_t n_tracks =
        block_bucket_sort(block, buckets, n_ended, shared->buckets, ORDER_BUCKETS, order, scratch);
    uint32_t *sorted = scratch;
    FOR_EACH_THREAD (i, 0, n_tracks) {
        const uint32_t me = order[i], bucket = buckets[me];
        uint32_t place = shared->buckets[bucket];
        NO_UNROLL
        for (uint32_t j = place; j < shared->buckets[bucket + 1]; j++)
            place += oldest[order[j]] < oldest[me] ||
                     (oldest[order[j]] == oldest[me] && second[order[j]] < second[me]);
        sorted[place] = me;
    }
    block_barrier();
    uint32_t *offsets = order;
    FOR_EACH_THREAD (i, 0, n_tracks)
        offsets[i] = search.ended[sorted[i]].counts % LEAD_GAP;
    const uint32_t n_track_hits = block_scan(block, offsets, n_tracks);
    if (n_tracks > CAPACITY(a->velo_tracks, event) || n_track_hits > CAPACITY(a->velo_track_hits, event)) {
        event_needs_room(a->events, event);
        return;
    }
    const VeloFitModel model = {a->hit_error, a->scattering, a->foil_scattering, a->min_slope};
    FOR_EACH_CHUNK (first, n_tracks) {
        const uint32_t count = chunk_size(first, n_tracks);
        for (uint32_t i = first; i < first + count; i++) {
            const Lead lead = search.ended[sorted[i]];
            uint32_t place = offsets[i];
            tracks[i].first_hit = place;
            tracks[i].n_hits = lead.counts % LEAD_GAP;
            FOR_EACH_HIT (hit, lead, search.links)
                track_hits[place++] = hit;
        }
        velo_fit_tracks(tracks + first, count, track_hits, search.hits, search.beam, model);
    }
    if (thread_index() == 0)
        a->n_velo_tracks[event] = n_tracks;
}
EVENT_KERNEL(velo_search, Shared)

#if HOST_SIDE
#include "formats/geometry.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    VeloGeometry velo;
    Stations stations = {0};
    TRY(geometry_read_velo(setup_geometry(setup), &velo, err));
    TRY(geometry_read_beamline(setup_geometry(setup), &stations.beam, err));
    for (int station = 0; station < VELO_STATIONS; station++) {
        const float one = velo.module_z[2 * station], other = velo.module_z[2 * station + 1];
        stations.z[station] = 0.5f * (one + other);
        stations.half_depth = max_f32(stations.half_depth, 0.5f * fabsf(other - one) + 0.6f);
    }
    stations.missing_stations = velo.missing_stations;
    return setup_constant(setup, ARG_stations, &stations, 1, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    const double room = a->events.room;
    call_size_like(call, ARG_claims, ARG_velo_hit_x, 1, 0);
    call_size_like(call, ARG_leads, ARG_velo_hit_x, 0.5 * room, 64);
    call_size_like(call, ARG_ended, ARG_velo_hit_x, 0.4 * room, 64);
    call_size_like(call, ARG_links, ARG_velo_hit_x, 1.1 * room, 64);
    call_size_like(call, ARG_sorting, ARG_ended, 5, 0);
    call_size_like(call, ARG_velo_tracks, ARG_velo_hit_x, 0.2 * room, 16);
    call_size_like(call, ARG_velo_track_hits, ARG_velo_hit_x, 1.0 * room, 16);
    call_size_per_event(call, ARG_n_velo_tracks);
}

ALGORITHM(velo_search, PARAMETERS, .description = "Finds and fits VELO tracks", .prepare = prepare,
          .set_sizes = set_sizes)
#endif
