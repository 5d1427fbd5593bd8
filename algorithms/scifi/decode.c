/* SciFi banks to hits. A thread reads a bank into codes, each a channel and a shape; the block then sorts
 * the codes by zone and x, and works out their columns. */
#include "algorithms/decoding.h"
#include "algorithms/scifi/hits.h"
#include "backend/dialect/bins.h"

/* A die's fibres at y = 0, from the centre of its first cell on, in steps of half a cell. */
typedef struct {
    float x, x_step, z, z_step;
} ScifiDie;

#define PARAMETERS(X)                                                              \
    X(DEVICE_INPUT, uint32_t, scifi_banks, "raw banks")                            \
    SCIFI_HITS(X, DEVICE_OUTPUT)                                                   \
    X(DEVICE_SCRATCH, uint32_t, scifi_code_bins, "each hit's bin")                 \
    X(DEVICE_SCRATCH, uint32_t, scifi_sorting, "room to sort in")                  \
    X(CONSTANT, ScifiGeometry, geometry, "links and mats")                         \
    X(CONSTANT, ScifiDie, dies, "from the first channel on")                       \
    X(CONSTANT, float, shifts, "each cell's shift in x, if the geometry has them") \
    X(PROPERTY, bool, word_by_word, "read each word of a version 5 bank as a hit, as Allen does", false)
DECLARE_PARAMETERS(PARAMETERS);

enum {
    CODE_SIPM = BITS(24, 12),
    CODE_HALF_CELLS = BITS(11, 4),
    CODE_CHANNEL = BITS(24, 5),
    CODE_IN_DIE = BITS(10, 4),
    CODE_SHAPE = BITS(4, 0),
};

typedef struct {
    uint32_t n_hits, bins[SCIFI_BINS + 1];
} Shared;

INLINE uint32_t make_code(uint32_t sipm, uint32_t half_cells, uint32_t size)
{
    return bits_put(sipm, CODE_SIPM) | bits_put(half_cells, CODE_HALF_CELLS) | size;
}

/* The bank's row of the geometry, or NO_INDEX. If no bank is missing, it is the bank's own index. */
INLINE uint32_t find_row(const ScifiGeometry *geometry, uint32_t source, uint32_t guess)
{
    if (guess < geometry->n_banks && geometry->sources[guess] == source)
        return guess;
    uint32_t row = 0;
    NO_UNROLL
    for (uint32_t stride = SCIFI_MAX_BANKS / 2; stride > 0; stride /= 2)
        row += row + stride < geometry->n_banks && geometry->sources[row + stride] <= source ? stride : 0;
    return geometry->sources[row] == source ? row : NO_INDEX;
}

/* Reads the cluster that starts with a wide word, and tells whether it takes the next word too. `next` is
 * NO_KEY if the link has no more. A cluster without hits is a fault. */
INLINE bool read_wide(uint32_t version, uint32_t word, uint32_t next, ScifiCluster *cluster, uint32_t *faults)
{
    const bool next_is_wide = bits_get(next, SCIFI_WORD_WIDE) != 0;
    const bool ascends = next != NO_KEY && bits_get(next, SCIFI_WORD_CELL) > bits_get(word, SCIFI_WORD_CELL);
    const bool takes_next = ascends && next_is_wide;
    if (version < SCIFI_PAIR_VERSION) {
        cluster->size = 0;
        return false;
    }
    if (version > SCIFI_PAIR_VERSION) {
        const bool opens = bits_get(word, SCIFI_WORD_FRACTION) == scifi_opening_fraction(version);
        if (!(takes_next && opens)) {
            /* Half a pair still counts as a hit at the end of its link, which is where a full link stops. */
            cluster->n_hits = next == NO_KEY;
            cluster->size = 0;
            *faults |= fault_bit(FAULT_WORD);
            return next != NO_KEY && (!ascends || opens);
        }
    }
    if (takes_next)
        *cluster = scifi_pair_cluster(version, word, next);
    *faults |= cluster->n_hits == 0 ? fault_bit(FAULT_WORD) : 0;
    return takes_next;
}

/* Gives the faults that it met. */
INLINE uint32_t read_words(EventBank bank, uint32_t version, const uint16_t *link_sipms, CodeList codes)
{
    const uint16_t *words = (const uint16_t *)bank.words;
    const uint32_t end = bank.n_bytes / 2 - (bank.n_bytes > 4 && words[bank.n_bytes / 2 - 1] == 0);
    uint32_t faults = 0, lowest_cell = 0;
    NO_UNROLL
    for (uint32_t i = 2; i < end; i++) {
        const uint32_t word = words[i], link = bits_get(word, SCIFI_WORD_LINK);
        const uint32_t sipm = link < SCIFI_LINKS ? (uint32_t)link_sipms[link] : (uint32_t)SCIFI_NOT_CONNECTED;
        if (sipm == SCIFI_NOT_CONNECTED || bits_get(word, SCIFI_WORD_LINK_CELL) < lowest_cell) {
            faults |= fault_bit(sipm == SCIFI_NOT_CONNECTED ? FAULT_CHANNEL : FAULT_WORD);
            continue;
        }
        lowest_cell = bits_get(word, SCIFI_WORD_LINK_CELL) + 1;
        const uint32_t position = bits_get(word, SCIFI_WORD_HALF_CELLS);
        ScifiCluster cluster = {1, position, position, SCIFI_PIECE};
        if (bits_get(word, SCIFI_WORD_WIDE)) {
            const uint32_t following = i + 1 < end ? words[i + 1] : NO_KEY;
            const uint32_t next = bits_get(following, SCIFI_WORD_LINK) == link ? following : NO_KEY;
            const bool takes_next = read_wide(version, word, next, &cluster, &faults);
            i += takes_next;
            if (cluster.n_hits == 0)
                continue;
            lowest_cell = takes_next ? bits_get(next, SCIFI_WORD_LINK_CELL) + 1 : lowest_cell;
            NO_UNROLL
            for (uint32_t k = 0; k + 1 < cluster.n_hits; k++)
                code_list_add(codes, make_code(sipm, scifi_cluster_hit(cluster, k), cluster.size));
        }
        code_list_add(codes, make_code(sipm, cluster.last, cluster.size));
    }
    return faults;
}

INLINE uint32_t read_bank(const Parameters *a, const uint32_t *banks, uint32_t index, CodeList codes)
{
    const EventBank bank = event_bank(banks, index);
    const uint32_t row = find_row(a->geometry, bank.source, index);
    if (!scifi_geometry_carries(a->geometry, bank.version))
        return fault_bit(FAULT_VERSION);
    if (row == NO_INDEX)
        return fault_bit(FAULT_SOURCE);
    if (bank.n_bytes % 2 != 0 || bank.n_bytes == 2)
        return fault_bit(FAULT_LENGTH);
    const bool as_pieces = a->word_by_word && bank.version == SCIFI_PAIR_VERSION;
    return read_words(bank, as_pieces ? (uint32_t)SCIFI_FIRST_VERSION : bank.version,
                      a->geometry->link_sipms + row * SCIFI_LINKS, codes);
}

INLINE const ScifiDie *code_die(const ScifiDie *dies, uint32_t code)
{
    return &dies[(int32_t)((bits_get(code, CODE_CHANNEL) - SCIFI_FIRST_CHANNEL) / SCIFI_DIE_CELLS)];
}

INLINE float code_steps(uint32_t code)
{
    return (float)(int32_t)bits_get(code, CODE_IN_DIE);
}

INLINE float code_x(const Parameters *a, bool has_shifts, uint32_t code)
{
    const ScifiDie *die = code_die(a->dies, code);
    const float x = fmaf(code_steps(code), die->x_step, die->x);
    return has_shifts ? x + a->shifts[(int32_t)(bits_get(code, CODE_CHANNEL) - SCIFI_FIRST_CHANNEL)] : x;
}

INLINE void sort_hits(const Parameters *a, uint32_t event, Block *block, Shared *shared, bool has_shifts)
{
    uint32_t *id = SHARE(a->scifi_hit_ids, event);
    const BinnedItems hits = {id, SHARE(a->scifi_code_bins, event), SHARE(a->scifi_sorting, event),
                              shared->n_hits};
    FOR_EACH_IN_SIMD (i, 0, hits.count)
        hits.bins[i] = scifi_bin(scifi_zone(bits_get(id[i], CODE_CHANNEL)), code_x(a, has_shifts, id[i]));
    const uint32_t *codes = block_sort_in_bins(block, hits, shared->bins, SCIFI_BINS);

    float *x = SHARE(a->scifi_hit_x, event), *z = SHARE(a->scifi_hit_z, event);
    uint8_t *shape = SHARE(a->scifi_hit_shape, event);
    FOR_EACH_IN_SIMD (hit, 0, hits.count) {
        const uint32_t code = codes[hit];
        const ScifiDie *die = code_die(a->dies, code);
        const float hit_x = code_x(a, has_shifts, code), hit_z = fmaf(code_steps(code), die->z_step, die->z);
        id[hit] = scifi_id(bits_get(code, CODE_CHANNEL));
        x[hit] = hit_x;
        z[hit] = hit_z;
        shape[hit] = (uint8_t)bits_get(code, CODE_SHAPE);
    }
    copy_words(SHARE(a->scifi_hit_bins, event), shared->bins, SCIFI_BINS + 1);
}

INLINE void scifi_decode(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const uint32_t *banks = SHARE(a->scifi_banks, event);
    /* The column of IDs holds the codes until they are sorted. */
    const CodeList codes = code_list_start(SHARE(a->scifi_hit_ids, event),
                                           CAPACITY(a->scifi_hit_ids, event) - VECTOR_SLACK, &shared->n_hits);
    uint32_t faults = 0;
    FOR_EACH_THREAD (i, 0, event_banks_count(banks))
        faults |= read_bank(a, banks, i, codes);
    mark_faults(a->events, event, DETECTOR_SCIFI, faults);
    block_barrier();

    const uint32_t n_hits = shared->n_hits;
    if (n_hits > codes.capacity)
        event_needs_room(a->events, event);
    else if (a->geometry->has_shifts)
        sort_hits(a, event, block, shared, true);
    else
        sort_hits(a, event, block, shared, false);
    if (thread_index() == 0)
        a->n_scifi_hits[event] = n_hits;
}

EVENT_KERNEL(scifi_decode, Shared)

#if HOST_SIDE
enum { N_CELLS = SCIFI_MAT_SLOTS * SCIFI_MAT_CELLS, N_DIES = N_CELLS / SCIFI_DIE_CELLS };

typedef struct {
    ScifiGeometry geometry;
    ScifiDie dies[N_DIES];
    float shifts[N_CELLS];
} Constants;

static Status make_constants(Setup *setup, Constants *made, Error *err)
{
    TRY(geometry_read_scifi(setup_geometry(setup), &made->geometry, err));
    for (uint32_t die = 0; die < N_DIES; die++) {
        const uint32_t channel = SCIFI_FIRST_CHANNEL + die * SCIFI_DIE_CELLS;
        const ScifiMat *mat = &made->geometry.mats[scifi_mat_slot(channel)];
        const float u = scifi_cell_u(mat, channel, 0);
        made->dies[die] = (ScifiDie){scifi_fibre_x(mat, u), mat->half_pitch * mat->x_per_u,
                                     scifi_fibre_z(mat, u), mat->half_pitch * mat->z_per_u};
    }
    const float *shifts = geometry_scifi_shifts(setup_geometry(setup));
    for (uint32_t cell = 0; shifts && cell < N_CELLS; cell++)
        made->shifts[cell] = shifts[cell] * made->geometry.mats[cell / SCIFI_MAT_CELLS].x_per_u;
    TRY(setup_constant(setup, ARG_geometry, &made->geometry, 1, err));
    TRY(setup_constant(setup, ARG_dies, made->dies, N_DIES, err));
    return setup_constant(setup, ARG_shifts, made->shifts, shifts ? N_CELLS : 1, err);
}

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    Constants *made = calloc(1, sizeof *made);
    const Status status = made ? make_constants(setup, made, err) : FAIL_NO_MEMORY(err);
    free(made);
    return status;
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_scifi_hits);
    call_size_shares(call, ARG_scifi_hit_bins, SCIFI_BINS + 1);
    /* A hit takes half a word, except in a very wide cluster. */
    for (uint32_t column = ARG_scifi_hit_ids; column <= ARG_scifi_sorting; column++)
        call_size_like(call, column, ARG_scifi_banks, 2.0 * a->events.room, VECTOR_SLACK);
}

ALGORITHM(scifi_decode, PARAMETERS, .description = "Makes SciFi hits, by zone and x", .block_dim = 384,
          .prepare = prepare, .set_sizes = set_sizes)
#endif
