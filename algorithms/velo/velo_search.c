/* Finds VELO tracks, in one sweep over the stations from the last to the first, and fits them.
 *
 * At each stop every lead takes the hit nearest to the line through its last two. Then the hits that no lead
 * has claimed are paired with those of the stop before that are near in azimuth, to make new leads. A track
 * from the beam line keeps its azimuth; one from an interaction in material does not, and most of those end
 * downstream, where there are few hits and the pairing can be generous. Lengths in mm. */
#define KERNEL_REGISTERS 40
#include "algorithms/velo/leads.h"
#include "backend/dialect/prefetch.h"

/* The sweep stops at each station that is not missing, in descending z. */
typedef struct {
    uint32_t station;
    float z, pair_angle;
    uint32_t station_before;
    float z_before; /* of its further module */
} Stop;

typedef struct {
    Stop stops[VELO_STATIONS];
    uint32_t n_stops, station_stops[VELO_STATIONS];
    Beamline beam;
    float half_depth; /* of a station, whose two modules are apart in z */
} Stations;

#define PARAMETERS(X)                                                                                        \
    VELO_HIT_IDS(X, DEVICE_INPUT)                                                                            \
    VELO_HITS(X, DEVICE_INPUT)                                                                               \
    X(CONSTANT, Stations, stations, "where they are")                                                        \
    X(DEVICE_SCRATCH, uint32_t, claims, "0 for a free hit")                                                  \
    X(DEVICE_SCRATCH, uint32_t, free_hits, "those to pair at this stop")                                     \
    X(DEVICE_SCRATCH, Lead, leads, "two lists, for this stop and the next")                                  \
    X(DEVICE_SCRATCH, Lead, ended, "leads that may be tracks")                                               \
    X(DEVICE_SCRATCH, Link, links, "the hits of all leads")                                                  \
    X(DEVICE_SCRATCH, uint32_t, lists, "for choosing among the ended leads")                                 \
    VELO_TRACKS(X, DEVICE_OUTPUT)                                                                            \
    VELO_TRACK_HITS(X, DEVICE_OUTPUT)                                                                        \
    X(PROPERTY, float, pair_angle, "the greatest step in azimuth of a straight pair, rad", 0.016f)           \
    X(PROPERTY, float, far_pair_angle, "that of a turning pair downstream, rad", 0.35f)                      \
    X(PROPERTY, float, near_z, "up to which pair_angle holds, mm", 50.0f)                                    \
    X(PROPERTY, float, far_z, "from which far_pair_angle holds, mm", 350.0f)                                 \
    X(PROPERTY, float, max_slope, "of a straight pair", 1.0f)                                                \
    X(PROPERTY, float, max_turning_slope, "of one that turns, which must also head outwards", 0.28f)         \
    X(PROPERTY, float, hit_tolerance, "the part of a miss's tolerance due to each hit's error, mm", 0.05f)   \
    X(PROPERTY, float, step_tolerance, "the part due to scattering, for each mm of transverse step", 0.028f) \
    X(PROPERTY, float, angle_tolerance, "the part due to scattering, for each mm in z", 0.0015f)             \
    X(PROPERTY, float, softness, "how much a lead's mean chi2 so far widens its tolerance", 1.0f)            \
    X(PROPERTY, float, max_kink_chi2, "of a miss above the tolerance, which the next hit must bear out",     \
      8.0f)                                                                                                  \
    X(PROPERTY, float, max_window, "half the arc in which a lead looks, rad", 0.08f)                         \
    X(PROPERTY, float, max_miss, "mm", 0.42f)                                                                \
    X(PROPERTY, float, turn_chi2_rate, "added to a triplet for each rad^2 that it turns in azimuth", 160.0f) \
    X(PROPERTY, float, turn_chi2, "the most that this adds", 0.24f)                                          \
    X(PROPERTY, float, max_gap_turn, "of a pair that may cross a station without a hit, rad", 0.006f)        \
    X(PROPERTY, float, max_claim_chi2, "of a triplet that claims its hits before it has a fourth", 0.35f)    \
    X(PROPERTY, float, stop_chi2, "added to a triplet that heads on into a station but has no hit there",    \
      0.1f)                                                                                                  \
    X(PROPERTY, float, active_radius, "of a station, all round the beam, mm", 33.0f)                         \
    X(PROPERTY, float, max_quadruplet_chi2, "of a track of four hits", 3.0f)                                 \
    X(PROPERTY, float, max_sharing_chi2, "for each step of a track that has only two hits of its own",       \
      0.32f)                                                                                                 \
    X(PROPERTY, float, max_triplet_chi2, "of a track of three hits", 0.9f)                                   \
    X(PROPERTY, float, hit_error, "for the fit, mm", 0.0125f)                                                \
    X(PROPERTY, float, scattering, "for the fit: the angle at each hit, over the track's slope", 0.004f)     \
    X(PROPERTY, float, foil_scattering, "the same between the innermost hit and the beam", 0.004f)           \
    X(PROPERTY, float, min_slope, "for the fit: smaller slopes scatter about as much as this one", 0.07f)
DECLARE_PARAMETERS(PARAMETERS);

enum { HIT_BITS = 18 }; /* for a hit's place in its station */

typedef struct {
    uint32_t n_leads[2]; /* in turn: being read, being filled */
    uint32_t n_ended, n_links, n_free_hits;
    uint32_t buckets[LEAD_BUCKETS + 1];
} Shared;

typedef struct {
    VeloHits hits;
    Beamline beam;
    float half_depth;
    uint32_t *claims;
    Lead *ended;
    Link *links;
    uint32_t max_leads;

    Stop stop;
    Lead *next_leads;
    uint32_t *n_next_leads;
} Search;

/* Where the leads of a chunk expect their next hit. */
typedef struct {
    float x[CHUNK], y[CHUNK], z[CHUNK], tx[CHUNK], ty[CHUNK]; /* at the last hit */
    float tolerance2[CHUNK], reach2[CHUNK], turn2[CHUNK];
    uint32_t first_bin[CHUNK], end_bin[CHUNK];
    uint32_t hit[CHUNK]; /* the nearest */
    float miss2[CHUNK];  /* NaN if there is none */
} Predictions;

INLINE void predict(const Parameters *a, const Search *search, const Lead *leads, Predictions *out)
{
    const VeloHits hits = search->hits;
    float before_z[CHUNK], kink_chi2[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++) {
        const Lead lead = leads[k];
        out->x[k] = hits.x[lead.last];
        out->y[k] = hits.y[lead.last];
        out->z[k] = hits.z[lead.last];
        out->tx[k] = hits.x[lead.before];
        out->ty[k] = hits.y[lead.before];
        before_z[k] = hits.z[lead.before];
        const bool may_kink = !bits_get(lead.state, LEAD_AFTER_GAP) && !bits_get(lead.state, LEAD_IN_DOUBT);
        kink_chi2[k] = may_kink && lead_hits(lead) > 2 ? a->max_kink_chi2 : 1.0f;
    }
    FOR_EACH_IN_CHUNK (k) {
        const float inverse_step = 1.0f / min_f32(out->z[k] - before_z[k], -1.0f);
        const float tx = (out->x[k] - out->tx[k]) * inverse_step,
                    ty = (out->y[k] - out->ty[k]) * inverse_step;
        const float dz = search->stop.z - out->z[k], lever = dz * inverse_step;
        const float x = fmaf(tx, dz, out->x[k]) - search->beam.x,
                    y = fmaf(ty, dz, out->y[k]) - search->beam.y;
        const float scatter2 = fmaf(norm2(tx, ty), square(a->step_tolerance), square(a->angle_tolerance));
        const float tolerance2 =
            fmaf(scatter2, dz * dz, 2.0f * square(a->hit_tolerance) * fmaf(lever, lever + 1.0f, 1.0f));
        const float reach2 = min_f32(tolerance2 * kink_chi2[k], square(a->max_miss));
        /* The station's two modules are apart in z, and a track that misses the beam turns in azimuth. */
        const float inverse_radius = velo_inverse_radius(x, y),
                    sideways = fabsf(x * ty - y * tx) * inverse_radius;
        const float angle = fmaf(sideways, search->half_depth, sqrtf(reach2)) * inverse_radius;
        const VeloArc arc = velo_arc(velo_azimuth(x, y, inverse_radius), min_f32(angle, a->max_window));
        out->tx[k] = tx;
        out->ty[k] = ty;
        out->tolerance2[k] = tolerance2;
        out->reach2[k] = reach2;
        out->turn2[k] = square(sideways * dz * inverse_radius);
        out->first_bin[k] = arc.first;
        out->end_bin[k] = arc.end;
    }
}

INLINE uint32_t miss_key(VeloHits hits, size_t hit, uint32_t station_begin, const Predictions *at, uint32_t k)
{
    const float dz = hits.z[hit] - at->z[k];
    const float miss2 =
        norm2(fmaf(at->tx[k], dz, at->x[k]) - hits.x[hit], fmaf(at->ty[k], dz, at->y[k]) - hits.y[hit]);
    return score_key(miss2, (uint32_t)hit - station_begin, HIT_BITS);
}

INLINE void find_nearest(VeloHits hits, uint32_t station, Predictions *at, uint32_t k)
{
    const VeloWindow window = velo_window(hits.bins, station, at->first_bin[k], at->end_bin[k]);
    uint32_t nearest = NO_KEY;
    LOWEST_KEY(nearest, hit, window.begin, window.end, miss_key(hits, hit, window.station_begin, at, k));
    if (window.wrapped_end > window.station_begin)
        LOWEST_KEY(nearest, hit, window.station_begin, window.wrapped_end,
                   miss_key(hits, hit, window.station_begin, at, k));
    at->hit[k] = window.station_begin + key_index(nearest, HIT_BITS);
    at->miss2[k] = key_score(nearest, HIT_BITS);
}

INLINE void claim_hits(const Search *search, Lead lead, uint32_t hit)
{
    search->claims[hit] = search->claims[lead.last] = search->claims[lead.before] = 1;
    if (lead_hits(lead) == 3)
        search->claims[search->links[lead.link].hit] = 1;
}

INLINE bool may_be_track(Lead lead)
{
    return lead_hits(lead) >= 3 + bits_get(lead.state, LEAD_IN_DOUBT);
}

INLINE void follow(const Parameters *a, const Search *search, Lead lead, const Predictions *at, uint32_t k,
                   Shared *shared)
{
    const uint32_t n_hits = lead_hits(lead),
                   flags = lead.state & (bits_put(1, LEAD_AFTER_GAP) | bits_put(1, LEAD_IN_DOUBT));
    const bool was_in_doubt = bits_get(flags, LEAD_IN_DOUBT);
    bool goes_on = true;
    if (at->miss2[k] < at->reach2[k]) {
        const float chi2 = at->miss2[k] / at->tolerance2[k], n_steps = (float)(int32_t)max_u32(n_hits - 2, 1);
        const bool is_close = chi2 * n_steps < fmaf(a->softness, lead_chi2(lead), n_steps);
        const float turn = n_hits == 2 ? min_f32(a->turn_chi2_rate * at->turn2[k], a->turn_chi2) : 0.0f;
        if (is_close && (n_hits > 2 || chi2 + turn < a->max_claim_chi2))
            claim_hits(search, lead, at->hit[k]);
        const Link older = {lead.before, lead.link};
        lead.link = atomic_add_u32(&shared->n_links, 1U);
        search->links[lead.link] = older;
        lead.before = lead.last;
        lead.last = at->hit[k];
        lead.state += bits_put(1, LEAD_HITS) + bits_put(!is_close, LEAD_IN_DOUBT) - flags +
                      lead_chi2_step(turn + (is_close ? chi2 : 0.0f) + (was_in_doubt ? 1.0f : 0.0f));
    } else {
        goes_on = (flags == 0) & ((n_hits > 2) | (at->turn2[k] < square(a->max_gap_turn)));
        lead.state |= bits_put(1, LEAD_AFTER_GAP);
    }
    APPEND_IF(goes_on, search->next_leads, search->n_next_leads, lead);
    APPEND_IF(!goes_on & may_be_track(lead), search->ended, &shared->n_ended, lead);
}

/* In stages, so that a CPU has all the look-ups under way before it branches on the first. */
INLINE void follow_chunk(const Parameters *a, const Search *search, const Lead *listed, uint32_t count,
                         Shared *shared)
{
    Lead leads[CHUNK];
    for (uint32_t k = 0; k < CHUNK; k++)
        leads[k] = listed[k < count ? k : 0];
    Predictions predictions;
    predict(a, search, leads, &predictions);
    for (uint32_t k = 0; k < count; k++)
        find_nearest(search->hits, search->stop.station, &predictions, k);
    for (uint32_t k = 0; k < count; k++)
        follow(a, search, leads[k], &predictions, k, shared);
}

/* A hit, from the beam, with how far from it the other hit of a pair may be. */
typedef struct {
    float x, y, radius2;
    float max_straight_step2, max_turning_step2;
} Pairing;

INLINE bool makes_pair(const Parameters *a, const Search *search, size_t before, Pairing hit)
{
    const float x = search->hits.x[before] - search->beam.x, y = search->hits.y[before] - search->beam.y;
    const float across = fabsf(fmaf(hit.x, y, -hit.y * x)), along = fmaf(hit.x, x, hit.y * y);
    const float step2 = norm2(x - hit.x, y - hit.y);
    const bool is_straight = (across < a->pair_angle * along) & (step2 < hit.max_straight_step2);
    const bool is_turning =
        (across < search->stop.pair_angle * along) & (along > hit.radius2) & (step2 < hit.max_turning_step2);
    return (search->claims[before] == 0) & (is_straight | is_turning);
}

/* Past the list's end it only counts. */
INLINE void pair_hit(const Parameters *a, const Search *search, uint32_t hit)
{
    const float x = search->hits.x[hit] - search->beam.x, y = search->hits.y[hit] - search->beam.y;
    const float dz = search->stop.z_before - search->hits.z[hit], inverse_radius = velo_inverse_radius(x, y);
    const Pairing pairing = {x, y, norm2(x, y), square(a->max_slope * dz), square(a->max_turning_slope * dz)};
    /* The scale of velo_azimuth is finest along the axes; the margin covers its change within the arc. */
    const float angle = search->stop.pair_angle;
    const float scale = min_f32(fmaf(pairing.radius2, square(inverse_radius), 0.5f * angle), 1.0f);
    const VeloArc arc = velo_arc(velo_azimuth(x, y, inverse_radius), angle * scale);
    const VeloWindow window = velo_window(search->hits.bins, search->stop.station_before, arc.first, arc.end);
    uint32_t begin = window.begin, end = window.end;
    NO_UNROLL
    for (uint32_t n_ranges = window.wrapped_end > window.station_begin ? 2 : 1; n_ranges > 0; n_ranges--) {
        FOR_EACH_MATCH (before, begin, end, makes_pair(a, search, before, pairing)) {
            const Lead lead = {hit, before, NO_INDEX, bits_put(2, LEAD_HITS)};
            const uint32_t slot = atomic_add_u32(search->n_next_leads, 1U);
            if (slot < search->max_leads)
                search->next_leads[slot] = lead;
        }
        begin = window.station_begin;
        end = window.wrapped_end;
    }
}

/* The next station's hits, and the bins of the one after. */
INLINE void prefetch_ahead(VeloHits hits, uint32_t station)
{
    if (station < 2)
        return;
    const uint32_t *bins = hits.bins + (station - 1) * VELO_AZIMUTH_BINS;
    const uint32_t begin = bins[0], count = bins[VELO_AZIMUTH_BINS] - begin;
    block_prefetch(hits.x + begin, count);
    block_prefetch(hits.y + begin, count);
    block_prefetch(hits.z + begin, count);
    block_prefetch(bins - VELO_AZIMUTH_BINS, VELO_AZIMUTH_BINS);
}

INLINE void make_pairs(const Parameters *a, const Search *search, uint32_t *free_hits, Shared *shared)
{
    const uint32_t *bins = search->hits.bins + search->stop.station * VELO_AZIMUTH_BINS;
    FOR_EACH_THREAD (hit, bins[0], bins[VELO_AZIMUTH_BINS])
        APPEND_IF(!search->claims[hit], free_hits, &shared->n_free_hits, hit);
    block_barrier();
    FOR_EACH_THREAD (i, 0, shared->n_free_hits)
        pair_hit(a, search, free_hits[i]);
    prefetch_ahead(search->hits, search->stop.station);
}

/* False if the lists ran out of room. */
INLINE bool sweep(const Parameters *a, uint32_t event, Search *search, Shared *shared)
{
    Lead *leads = SHARE(a->leads, event), *spare = leads + search->max_leads + 1;
    uint32_t *free_hits = SHARE(a->free_hits, event), n_leads = 0;
    const uint32_t max_links = CAPACITY(a->links, event), max_ended = CAPACITY(a->ended, event) - 1;
    NO_UNROLL
    for (uint32_t stop = 1, n_stops = a->stations->n_stops; stop < n_stops; stop++) {
        search->stop = a->stations->stops[stop];
        search->next_leads = spare;
        search->n_next_leads = &shared->n_leads[stop % 2];
        FOR_EACH_CHUNK (first, n_leads)
            follow_chunk(a, search, leads + first, chunk_size(first, n_leads), shared);
        if (thread_index() == 0)
            shared->n_free_hits = 0;
        block_barrier();
        const uint32_t n_links = shared->n_links, n_ended = shared->n_ended;
        if (thread_index() == 0)
            shared->n_leads[1 - stop % 2] = 0;
        if (stop + 1 < n_stops)
            make_pairs(a, search, free_hits, shared);
        block_barrier();
        /* At a stop each lead adds at most one link, and ends at most once. */
        n_leads = *search->n_next_leads;
        if (n_leads > search->max_leads || n_links + n_leads > max_links || n_ended + n_leads > max_ended)
            return false;
        spare = leads;
        leads = search->next_leads;
    }
    FOR_EACH_THREAD (i, 0, n_leads)
        APPEND_IF(may_be_track(leads[i]), search->ended, &shared->n_ended, leads[i]);
    block_barrier();
    return true;
}

/* Sensors miss almost nothing, so a real triplet ends where it leaves them. */
INLINE bool stops_early(const Parameters *a, const Search *search, const uint32_t *hit_ids, Lead triplet)
{
    const VeloHits hits = search->hits;
    const uint32_t low = triplet.last, high = search->links[triplet.link].hit;
    const float low_x = hits.x[low] - search->beam.x, low_y = hits.y[low] - search->beam.y;
    const float high_x = hits.x[high] - search->beam.x, high_y = hits.y[high] - search->beam.y;
    const bool is_backward = norm2(low_x, low_y) > norm2(high_x, high_y);
    const uint32_t outer =
        bits_get(hit_ids[is_backward ? low : high], VELO_ID_SENSOR) / VELO_SENSORS_PER_STATION;
    const uint32_t stop = a->stations->station_stops[outer] + (is_backward ? 1 : NO_INDEX);
    if (stop >= a->stations->n_stops)
        return false;
    const float z = a->stations->stops[stop].z + (is_backward ? -search->half_depth : search->half_depth);
    const float reach = (z - hits.z[low]) / max_f32(hits.z[high] - hits.z[low], 1.0f);
    return norm2(fmaf(high_x - low_x, reach, low_x), fmaf(high_y - low_y, reach, low_y)) <
           square(a->active_radius);
}

/* Three or four hits may line up by chance; such a lead is left with none. */
INLINE void drop_doubtful(const Parameters *a, const Search *search, const uint32_t *hit_ids,
                          uint32_t n_ended)
{
    FOR_EACH_THREAD (i, 0, n_ended) {
        Lead lead = search->ended[i];
        if (bits_get(lead.state, LEAD_IN_DOUBT))
            lead = lead_without_last(lead, search->links);
        if (lead_hits(lead) == 3 && stops_early(a, search, hit_ids, lead))
            lead.state += lead_chi2_step(a->stop_chi2);
        if (lead_hits(lead) <= 4 &&
            !(lead_chi2(lead) < (lead_hits(lead) == 3 ? a->max_triplet_chi2 : a->max_quadruplet_chi2)))
            lead.last = NO_INDEX;
        search->ended[i] = lead;
    }
}

INLINE void make_tracks(const Parameters *a, uint32_t event, const Search *search, uint32_t n_tracks,
                        Block *block)
{
    uint32_t *chosen = SHARE(a->lists, event), *offsets = chosen + n_tracks;
    FOR_EACH_THREAD (i, 0, n_tracks)
        offsets[i] = lead_hits(search->ended[chosen[i]]);
    if (block_scan(block, offsets, n_tracks) > CAPACITY(a->velo_track_hits, event) ||
        n_tracks > CAPACITY(a->velo_tracks, event)) {
        event_needs_room(a->events, event);
        return;
    }
    VeloTrack *tracks = SHARE(a->velo_tracks, event);
    uint32_t *track_hits = SHARE(a->velo_track_hits, event);
    const VeloFitModel model = {a->hit_error, a->scattering, a->foil_scattering, a->min_slope};
    FOR_EACH_CHUNK (first, n_tracks) {
        const uint32_t count = chunk_size(first, n_tracks);
        for (uint32_t i = first; i < first + count; i++) {
            const Lead lead = search->ended[chosen[i]];
            uint32_t place = offsets[i];
            tracks[i].first_hit = place;
            tracks[i].n_hits = lead_hits(lead);
            FOR_EACH_HIT (hit, lead, search->links)
                track_hits[place++] = hit;
        }
        velo_fit_tracks(tracks + first, count, track_hits, search->hits, search->beam, model);
    }
    if (thread_index() == 0)
        a->n_velo_tracks[event] = n_tracks;
}

INLINE void velo_search(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    Search search = {VELO_HITS_OF(a, event),           a->stations->beam,      a->stations->half_depth,
                     SHARE(a->claims, event),          SHARE(a->ended, event), SHARE(a->links, event),
                     CAPACITY(a->leads, event) / 2 - 1};
    const uint32_t n_hits = a->n_velo_hits[event];
    FOR_EACH_IN_SIMD (hit, 0, n_hits)
        search.claims[hit] = 0;
    if (thread_index() == 0)
        shared->n_leads[0] = shared->n_leads[1] = shared->n_ended = shared->n_links = 0;
    block_barrier();
    if (n_hits == 0 || sweep(a, event, &search, shared)) {
        drop_doubtful(a, &search, SHARE(a->velo_hit_ids, event), shared->n_ended);
        const uint32_t n_tracks =
            leads_choose(search.ended, shared->n_ended, search.links, search.claims, n_hits,
                         a->max_sharing_chi2, SHARE(a->lists, event), shared->buckets, block);
        make_tracks(a, event, &search, n_tracks, block);
    } else {
        event_needs_room(a->events, event);
    }
}
EVENT_KERNEL(velo_search, Shared)

#if HOST_SIDE
#include "formats/geometry.h"

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    if (!(a->hit_tolerance >= 1e-4f && a->hit_error >= 1e-4f))
        return FAIL_USAGE(err, "hit_tolerance and hit_error must be 0.0001 mm or more");
    VeloGeometry velo;
    Stations stations = {0};
    TRY(geometry_read_velo(setup_geometry(setup), &velo, err));
    TRY(geometry_read_beamline(setup_geometry(setup), &stations.beam, err));
    for (uint32_t station = VELO_STATIONS; station-- > 0;) {
        const float one = velo.module_z[2 * station], other = velo.module_z[2 * station + 1];
        if (velo.missing_stations >> station & 1)
            continue;
        const float z = 0.5f * (one + other),
                    farness = clamp_f32((z - a->near_z) / (a->far_z - a->near_z), 0, 1);
        const Stop before = stations.stops[max_u32(stations.n_stops, 1) - 1];
        stations.station_stops[station] = stations.n_stops;
        stations.stops[stations.n_stops++] =
            (Stop){station, z, a->pair_angle + farness * (a->far_pair_angle - a->pair_angle), before.station,
                   before.z + stations.half_depth};
        stations.half_depth = max_f32(stations.half_depth, 0.5f * fabsf(other - one));
    }
    return setup_constant(setup, ARG_stations, &stations, 1, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    const double room = a->events.room;
    call_size_like(call, ARG_claims, ARG_velo_hit_x, 1, 0);
    call_size_like(call, ARG_free_hits, ARG_velo_hit_x, 1, 0);
    call_size_like(call, ARG_leads, ARG_velo_hit_x, room, 64);
    call_size_like(call, ARG_ended, ARG_velo_hit_x, 0.7 * room, 64);
    call_size_like(call, ARG_links, ARG_velo_hit_x, 1.6 * room, 64);
    call_size_like(call, ARG_lists, ARG_ended, LEAD_LISTS, 0);
    call_size_like(call, ARG_velo_tracks, ARG_velo_hit_x, 0.2 * room, 16);
    call_size_like(call, ARG_velo_track_hits, ARG_velo_hit_x, room, 16);
    call_size_per_event(call, ARG_n_velo_tracks);
}

ALGORITHM(velo_search, PARAMETERS, .description = "Finds and fits VELO tracks", .prepare = prepare,
          .set_sizes = set_sizes)
#endif
