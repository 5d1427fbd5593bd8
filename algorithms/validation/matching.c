#include "algorithms/validation/matching.h"

#include "formats/velo.h"

typedef struct {
    uint32_t id, particle; /* an id of 0 marks a free slot */
} Slot;

static uint32_t slot_mask(const Matcher *matcher)
{
    return (uint32_t)(matcher->table.size / sizeof(Slot)) - 1;
}

/* Retina and superpixel decoding give one VELO cluster different flag bits. */
static uint32_t plain_id(uint32_t id)
{
    const uint32_t flags = bits_put(1, VELO_ID_COLUMN_FRACTION) | bits_put(1, VELO_ID_ROW_FRACTION);
    return bits_get(id, LHCB_ID_DETECTOR) == LHCB_ID_VELO ? id & ~flags : id;
}

static uint32_t first_slot(const Matcher *matcher, uint32_t id)
{
    return (uint32_t)(plain_id(id) * UINT64_C(0x9E3779B97F4A7C15) >> 32) & slot_mask(matcher);
}

static void insert(Matcher *matcher, uint32_t id, uint32_t particle)
{
    Slot *slots = (Slot *)matcher->table.data;
    uint32_t i = first_slot(matcher, id);
    while (slots[i].id && (slots[i].id != id || slots[i].particle != particle))
        i = (i + 1) & slot_mask(matcher);
    slots[i] = (Slot){id, particle};
}

Status matcher_load(Matcher *matcher, const uint32_t *banks, Events events, uint32_t event, bool *has_truth,
                    Error *err)
{
    *has_truth = false;
    if (event_banks_count(banks) == 0)
        return STATUS_OK;
    const Status status = truth_read_particles(&matcher->truth, banks, err);
    if (status == STATUS_FAILED) {
        event_mark(events, event, fault_mark(DETECTOR_TRUTH, FAULT_LENGTH));
        return STATUS_OK;
    }
    TRY(status);
    matcher->particles = (const TruthParticle *)matcher->truth.particles.data;
    matcher->n_particles = (uint32_t)(matcher->truth.particles.size / sizeof(TruthParticle));
    const uint32_t *ids = (const uint32_t *)matcher->truth.hit_ids.data;
    const uint32_t n_ids = (uint32_t)(matcher->truth.hit_ids.size / sizeof *ids);
    matcher->table.size = matcher->touched.size = 0;
    bytes_append_zeros(&matcher->table, ((size_t)4 << highest_one(n_ids | 1)) * sizeof(Slot));
    if (!bytes_extend(&matcher->touched, matcher->n_particles * sizeof(Match)) || matcher->table.failed)
        return FAIL_NO_MEMORY(err);
    for (uint32_t p = 0; p < matcher->n_particles; p++)
        for (int detector = 0; detector < N_TRUTH_DETECTORS; detector++)
            for (uint32_t i = 0; i < matcher->particles[p].n_hits[detector]; i++)
                insert(matcher, ids[matcher->particles[p].first_hit[detector] + i], p);
    *has_truth = true;
    return STATUS_OK;
}

static TruthDetector detector_of(uint32_t id)
{
    const uint32_t detector = bits_get(id, LHCB_ID_DETECTOR);
    return detector == LHCB_ID_VELO ? TRUTH_VELO : detector == LHCB_ID_UT ? TRUTH_UT : TRUTH_SCIFI;
}

/* Adds the particles that hold `id` to those touched so far, and says whether there were any. */
static bool count_id(Matcher *matcher, uint32_t id, bool exact, uint32_t *n_touched)
{
    const Slot *slots = (const Slot *)matcher->table.data;
    Match *touched = (Match *)matcher->touched.data;
    bool is_known = false;
    for (uint32_t i = first_slot(matcher, id); slots[i].id; i = (i + 1) & slot_mask(matcher)) {
        if ((exact ? slots[i].id : plain_id(slots[i].id)) != id)
            continue;
        uint32_t k = 0;
        while (k < *n_touched && touched[k].particle != slots[i].particle)
            k++;
        if (k == *n_touched)
            touched[(*n_touched)++] = (Match){slots[i].particle};
        touched[k].n_shared[detector_of(id)]++;
        is_known = true;
    }
    return is_known;
}

/* The truth lists one decoding's hits. The other's are in the same pixel or, where the mean was rounded or a
 * large cluster split, in the next; and no other cluster can be that close. */
static void count_other_decoding(Matcher *matcher, uint32_t id, uint32_t *n_touched)
{
    static const int steps[][2] = {{0, 0},  {1, 0},   {0, 1},  {1, 1}, {-1, 0},
                                   {0, -1}, {-1, -1}, {1, -1}, {-1, 1}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const uint32_t column = bits_get(id, VELO_ID_COLUMN) + (uint32_t)steps[i][0];
        const uint32_t row = bits_get(id, VELO_ID_ROW) + (uint32_t)steps[i][1];
        if (column < VELO_COLUMNS && row < VELO_ROWS &&
            count_id(matcher, velo_id(bits_get(id, VELO_ID_SENSOR), column, row), false, n_touched))
            return;
    }
}

/* A track through a decay or an interaction in flight has the mother's VELO hits and the daughter's after. */
static void join_mothers(const Matcher *matcher, Match *touched, uint32_t n_touched,
                         const uint32_t *n_on_track)
{
    for (Match *daughter = touched; daughter < touched + n_touched; daughter++) {
        for (Match *mother = touched; mother < touched + n_touched && daughter->n_shared[TRUTH_SCIFI];
             mother++) {
            if (mother == daughter || !mother->n_shared[TRUTH_VELO] ||
                matcher->particles[mother->particle].key != matcher->particles[daughter->particle].mother_key)
                continue;
            for (int d = 0; d < N_TRUTH_DETECTORS; d++)
                mother->n_shared[d] = daughter->n_shared[d] =
                    min_u32(mother->n_shared[d] + daughter->n_shared[d], n_on_track[d]);
        }
    }
}

static bool shares_most(uint32_t n_shared, uint32_t n_on_track)
{
    return n_on_track <= 2 || (float)n_shared / (float)n_on_track >= 0.7f;
}

uint32_t matcher_match(Matcher *matcher, const uint32_t *ids, uint32_t n_ids, Match *matches)
{
    uint32_t n_on_track[N_TRUTH_DETECTORS] = {0}, n_touched = 0, n_matches = 0;
    for (uint32_t i = 0; i < n_ids; i++) {
        n_on_track[detector_of(ids[i])]++;
        if (!count_id(matcher, ids[i], true, &n_touched) && detector_of(ids[i]) == TRUTH_VELO)
            count_other_decoding(matcher, ids[i], &n_touched);
    }
    Match *touched = (Match *)matcher->touched.data;
    const bool is_long = n_on_track[TRUTH_VELO] > 2 && n_on_track[TRUTH_SCIFI] > 2;
    if (is_long)
        join_mothers(matcher, touched, n_touched, n_on_track);
    for (const Match *match = touched; match < touched + n_touched && n_matches < MAX_MATCHES; match++)
        if (shares_most(match->n_shared[TRUTH_VELO], n_on_track[TRUTH_VELO]) &&
            shares_most(match->n_shared[TRUTH_SCIFI], n_on_track[TRUTH_SCIFI]) &&
            (is_long || match->n_shared[TRUTH_UT] + 1 >= n_on_track[TRUTH_UT]))
            matches[n_matches++] = *match;
    return n_matches;
}

void matcher_free(Matcher *matcher)
{
    truth_free(&matcher->truth);
    bytes_free(&matcher->table);
    bytes_free(&matcher->touched);
}
