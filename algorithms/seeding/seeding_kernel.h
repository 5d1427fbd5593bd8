/* Finds SciFi seeds in a few passes, from stiff and complete tracks to soft and patchy ones. A pass finds
 * projections in the x layers, keeps the best of each first hit, and adds stereo hits. Its candidates then
 * compete for their hits, and the winners' hits leave the map, which makes the next pass cheaper and cleaner.
 *
 * Include it after DECLARE_PARAMETERS. */
#pragma once

#include "algorithms/seeding/stereo_search.h"

/* The lengths of a batch's lists. */
enum { PAIRS, CURVED, BEST, GUESSES, N_LENGTHS };

typedef struct {
    HitMap map;
    SeedLayers layers;
    SeedPass pass;
    uint32_t lengths[N_LENGTHS], n_candidates;
} Shared;

INLINE void take_hit(const Search *search, uint32_t hit)
{
    atomic_min_u32(&search->claims[hit], TAKEN);
    map_remove(search->map, search->hits, hit);
}

/* Takes the pairs that are listed through to candidates. False if the guesses ran out of room. */
INLINE bool make_candidates(const Parameters *a, const Search *search, uint32_t *survivors, Shared *shared)
{
    uint32_t *lengths = shared->lengths, *curved = survivors, *best = survivors + lengths[PAIRS] + 1;
    FOR_EACH_CHUNK (first, lengths[PAIRS])
        curve_pairs(a, search, first, chunk_size(first, lengths[PAIRS]), curved, &lengths[CURVED]);
    block_barrier();
    FOR_EACH_CHUNK (first, lengths[CURVED])
        project_pairs(a, search, curved + first, chunk_size(first, lengths[CURVED]));
    block_barrier();
    FOR_EACH_THREAD (i, 0, lengths[CURVED]) {
        const Projection *projection = &search->projections[curved[i]];
        const bool is_best =
            (projection->key != NO_KEY) & (projection->key == search->free.best[projection->first]);
        APPEND_IF(is_best, best, &lengths[BEST], curved[i]);
    }
    block_barrier();
    FOR_EACH_THREAD (i, 0, lengths[BEST]) {
        search->free.best[search->projections[best[i]].first] = NO_INDEX;
        guess_y(a, search, best[i], &lengths[GUESSES]);
    }
    block_barrier();
    if (lengths[GUESSES] > search->max_guesses)
        return false;
    FOR_EACH_CHUNK (first, lengths[GUESSES])
        complete_guesses(a, search, search->guesses + first, chunk_size(first, lengths[GUESSES]),
                         &shared->n_candidates);
    return true;
}

/* Goes through the first hits, as many at a time as the list of pairs allows. False if it ran out of room. */
INLINE bool find_candidates(const Parameters *a, const Search *search, uint32_t *survivors, Shared *shared)
{
    const uint32_t n_first = search->free.n_first;
    bool fits = true;
    if (thread_index() == 0)
        shared->n_candidates = 0;
    NO_UNROLL
    for (uint32_t begin = 0, batch = n_first; begin < n_first && fits;) {
        FOR_EACH_THREAD (i, 0, N_LENGTHS)
            shared->lengths[i] = 0;
        block_barrier();
        const uint32_t end = min_u32(begin + batch, n_first);
        FOR_EACH_THREAD (first, begin, end)
            find_pairs(search, search->pass, first, &shared->lengths[PAIRS]);
        block_barrier();
        const uint32_t n_pairs = shared->lengths[PAIRS];
        if (n_pairs <= search->max_projections) {
            fits = make_candidates(a, search, survivors, shared);
            begin = end;
        } else {
            fits = end - begin > 1;
            batch = max_u32((end - begin) / (n_pairs / search->max_projections + 2), 1);
        }
        block_barrier();
    }
    block_barrier();
    return fits && shared->n_candidates <= search->max_candidates;
}

/* Each hit goes to its best candidate, and those that lose too many fail. A first hit's two candidates
 * have four hits or more in common, so it has one winner at most. */
INLINE void compete(const Parameters *a, const Search *search, Candidate *candidates, uint32_t count)
{
    FOR_EACH_THREAD (i, 0, count * SCIFI_LAYERS) {
        const uint32_t hit = candidates[i / SCIFI_LAYERS].seed.ids[i % SCIFI_LAYERS];
        if (hit != NO_INDEX)
            atomic_min_u32(&search->claims[hit], candidates[i / SCIFI_LAYERS].key);
    }
    block_barrier();
    FOR_EACH_THREAD (i, 0, count) {
        Seed *seed = &candidates[i].seed;
        uint32_t n_shared = 0;
        UNROLL
        for (uint32_t layer = 0; layer < SCIFI_LAYERS; layer++) {
            const uint32_t hit = seed->ids[layer], claim = search->claims[hit == NO_INDEX ? 0 : hit];
            n_shared += (hit != NO_INDEX) & (claim != candidates[i].key);
        }
        candidates[i].seed_index = NO_INDEX;
        seed->quality.n_shared_hits = n_shared;
        if (n_shared <= a->max_shared)
            search->free.best[candidates[i].first] = i;
    }
    block_barrier();
}

/* Adds the winners to the seeds, in the order of their first hits, and takes their hits. False if the seeds
 * ran out of room. */
INLINE bool accept_winners(const Parameters *a, uint32_t event, const Search *search, uint32_t n_candidates,
                           uint32_t *n_seeds, Block *block)
{
    Candidate *candidates = search->candidates;
    Seed *seeds = SHARE(a->seeds, event);
    FOR_EACH_ROUND (place, search->free.n_first) {
        const uint32_t winner = place < search->free.n_first ? search->free.best[place] : NO_INDEX;
        const uint32_t index = block_append(block, winner != NO_INDEX, n_seeds);
        if (winner != NO_INDEX)
            candidates[winner].seed_index = index;
    }
    block_barrier();
    if (*n_seeds > CAPACITY(a->seeds, event))
        return false;
    FOR_EACH_THREAD (i, 0, n_candidates) {
        if (candidates[i].seed_index == NO_INDEX)
            continue;
        Seed *seed = &seeds[candidates[i].seed_index];
        seed->path = path_upright(search->layers, candidates[i].seed.path);
        seed->quality = candidates[i].seed.quality;
    }
    FOR_EACH_THREAD (i, 0, n_candidates * SCIFI_LAYERS) {
        const Candidate *candidate = &candidates[i / SCIFI_LAYERS];
        const uint32_t hit = candidate->seed.ids[i % SCIFI_LAYERS];
        if (candidate->seed_index == NO_INDEX)
            continue;
        seeds[candidate->seed_index].ids[i % SCIFI_LAYERS] = hit == NO_INDEX ? 0 : search->hits.id[hit];
        if (hit != NO_INDEX)
            take_hit(search, hit);
    }
    return true;
}

/* With every hit free. All of the block's threads call this, and then find_seeds. */
INLINE Search start_search(const Parameters *a, uint32_t event, Shared *shared)
{
    /* The guesses and the candidates have a spare element, for whatever does not fit. */
    const Search search = {
        SCIFI_HITS_OF(a, event),
        &shared->layers,
        &shared->pass,
        0,
        &shared->map,
        SHARE(a->claims, event),
        {SHARE(a->free_hits, event), NULL, SHARE(a->free_x, event), NULL, NULL, 0,
         min_u32(CAPACITY(a->free_hits, event) / 4, CAPACITY(a->free_x, event) - 2 * VECTOR_SLACK)},
        SHARE(a->projections, event),
        SHARE(a->guesses, event),
        SHARE(a->candidates, event),
        CAPACITY(a->projections, event),
        CAPACITY(a->guesses, event) - 1,
        CAPACITY(a->candidates, event) - 1};
    FOR_EACH_IN_SIMD (hit, 0, search.hits.count)
        search.claims[hit] = NO_KEY;
    if (thread_index() == 0)
        shared->layers = a->plan->layers;
    map_fill(&shared->map, search.hits);
    return search;
}

INLINE void find_seeds(const Parameters *a, uint32_t event, Search search, Block *block, Shared *shared)
{
    uint32_t n_seeds = 0;
    bool fits = true;
    NO_UNROLL
    for (uint32_t pass = 0; pass < a->plan->n_passes && fits && search.hits.count > 0; pass++) {
        if (thread_index() == 0)
            shared->pass = a->plan->passes[pass];
        block_barrier();
        search.pass_index = pass;
        fits =
            list_free_hits(&search, block) && find_candidates(a, &search, SHARE(a->survivors, event), shared);
        if (fits) {
            compete(a, &search, search.candidates, shared->n_candidates);
            fits = accept_winners(a, event, &search, shared->n_candidates, &n_seeds, block);
        }
    }
    if (!fits)
        event_needs_room(a->events, event);
    else if (thread_index() == 0)
        a->n_seeds[event] = n_seeds;
}

#if HOST_SIDE
static Status prepare_plan(Setup *setup, const Parameters *a, bool for_leftovers, Error *err)
{
    SeedPlan plan = {0};
    if (a->max_shared > 3)
        return FAIL_USAGE(err, "max_shared must be 3 at most, or a seed could be found twice");
    TRY(seed_plan_make(setup, for_leftovers, (SeedLimits){a->min_momentum, a->x_tolerance, a->max_score},
                       &plan, err));
    return setup_constant(setup, ARG_plan, &plan, 1, err);
}

static void set_sizes(Call *call, const Parameters *a)
{
    const double room = a->events.room;
    call_size_like(call, ARG_claims, ARG_scifi_hit_x, 1, 0);
    call_size_like(call, ARG_free_x, ARG_scifi_hit_x, 0.125 * room, 64);
    call_size_like(call, ARG_free_hits, ARG_free_x, 4, 0);
    call_size_like(call, ARG_projections, ARG_scifi_hit_x, 0.125 * room, 16);
    call_size_like(call, ARG_survivors, ARG_projections, 2, 4);
    call_size_like(call, ARG_guesses, ARG_scifi_hit_x, 0.06 * room, 16);
    call_size_like(call, ARG_candidates, ARG_scifi_hit_x, 0.03 * room, 16);
    call_size_like(call, ARG_seeds, ARG_scifi_hit_x, 0.035 * room, 16);
    call_size_per_event(call, ARG_n_seeds);
}
#endif
