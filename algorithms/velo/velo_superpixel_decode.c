/* Clusters the VELO's pixels: a hit is the mean of a set of pixels that touch at edges or corners.
 *
 * A superpixel is two columns wide, so its pixels fall into one or two pieces, each a run of rows. Pieces of
 * neighbouring superpixels that touch are joined by union-find, in which the lowest piece becomes the root.
 */
#include "algorithms/velo/decoding.h"

/* Sums over a cluster's pixels. */
typedef struct {
    uint32_t n_pixels, columns, rows;
} Moments;

#define PARAMETERS(X)                                                               \
    X(DEVICE_INPUT, uint32_t, velo_superpixel_banks, "the raw banks")               \
    X(DEVICE_SCRATCH, uint32_t, pieces, "each one's sensor, superpixel and pixels") \
    X(DEVICE_SCRATCH, uint32_t, parents, "a lower piece of its cluster, or itself") \
    X(DEVICE_SCRATCH, Moments, moments, "of the cluster, at its root")              \
    VELO_DECODING_PARAMETERS(X)
DECLARE_PARAMETERS(PARAMETERS);

#include "algorithms/velo/decoding_kernel.h"

/* A piece is a superpixel's word, with the sensor in place of the bits above the column. */
enum { PIECE_SENSOR = BITS(30, 23) };
/* To find neighbours, pieces are sorted into strips of superpixel columns. */
enum { STRIP_WIDTH = 24, STRIPS = VELO_COLUMNS / 2 / STRIP_WIDTH };

/* The pixels of the pattern's lowest run of rows. */
INLINE uint32_t first_piece(uint32_t pattern)
{
    const uint32_t rows = (pattern | pattern >> 4) & 0xF, run = rows & ~(rows + (rows & (0U - rows)));
    return pattern & (run | run << 4);
}

INLINE uint32_t word_fault(uint32_t word, uint32_t version)
{
    if (bits_get(word, SUPERPIXEL_COLUMN) >= VELO_COLUMNS / 2)
        return FAULT_CHANNEL;
    const bool is_sound = bits_get(word, SUPERPIXEL_RESERVED) == 0 &&
                          bits_get(word, SUPERPIXEL_PATTERN) != 0 &&
                          (version == VELO_PAIRED_VERSION || !bits_get(word, SUPERPIXEL_SENSOR));
    return is_sound ? (uint32_t)N_FAULTS : (uint32_t)FAULT_WORD;
}

/* Counts the bank's pieces, and stores them if there is somewhere to. */
INLINE uint32_t split_bank(const Parameters *a, uint32_t event, const uint32_t *banks, VeloBank bank,
                           uint32_t *pieces)
{
    uint32_t count = 0;
    NO_UNROLL
    for (uint32_t i = bank.begin; i < bank.end; i++) {
        const uint32_t word = banks[i], fault = word_fault(word, bank.version);
        if (fault != N_FAULTS) {
            mark_velo(a, event, fault);
            continue;
        }
        const uint32_t pattern = bits_get(word, SUPERPIXEL_PATTERN), first = first_piece(pattern);
        const uint32_t place = (word - pattern) + bits_put(bank.sensor, PIECE_SENSOR);
        if (pieces)
            pieces[count] = place | first;
        if (pieces && first != pattern)
            pieces[count + 1] = place | (pattern - first);
        count += first != pattern ? 2 : 1;
    }
    return count;
}

INLINE uint32_t strip_of(uint32_t piece, uint32_t columns_on)
{
    const uint32_t column = min_u32(bits_get(piece, SUPERPIXEL_COLUMN) + columns_on, VELO_COLUMNS / 2 - 1);
    return bits_get(piece, PIECE_SENSOR) * STRIPS + column / STRIP_WIDTH;
}

/* Whether `other`, in the same column of superpixels or the next, touches `piece`. */
INLINE bool touches(uint32_t piece, uint32_t other)
{
    const uint32_t across = bits_get(other, SUPERPIXEL_COLUMN) - bits_get(piece, SUPERPIXEL_COLUMN);
    const uint32_t up = bits_get(other, SUPERPIXEL_ROW) + 1 - bits_get(piece, SUPERPIXEL_ROW);
    /* The rows that face each other, on a scale from the superpixel below to the one above. */
    const uint32_t mine = ((piece >> 4 | (across ? 0 : piece)) & 0xF) << 4;
    const uint32_t theirs = ((other | (across ? 0 : other >> 4)) & 0xF) << (4 * min_u32(up, 3));
    return (across <= 1) & (up <= 2) & (((mine | mine << 1 | mine >> 1) & theirs) != 0);
}

INLINE uint32_t find_root(const uint32_t *parents, uint32_t piece)
{
    for (uint32_t parent = atomic_load_u32(&parents[piece]); parent != piece;
         parent = atomic_load_u32(&parents[piece]))
        piece = parent;
    return piece;
}

/* Gives the root. Without this a very large cluster would take quadratic time. */
INLINE uint32_t shorten_path(uint32_t *parents, uint32_t piece)
{
    const uint32_t root = find_root(parents, piece);
    atomic_min_u32(&parents[piece], root);
    return root;
}

/* If another thread has linked the higher root meanwhile, its new parent is joined in turn. */
INLINE void join(uint32_t *parents, uint32_t one, uint32_t other)
{
    while (one != other) {
        one = shorten_path(parents, one);
        other = shorten_path(parents, other);
        const uint32_t lower = min_u32(one, other), higher = max_u32(one, other);
        const uint32_t before = atomic_min_u32(&parents[higher], lower);
        one = lower;
        other = before == higher ? lower : before;
    }
}

INLINE void join_neighbours(const Parameters *a, uint32_t event, uint32_t n_pieces, Block *block,
                            DecodingShared *shared)
{
    const uint32_t *pieces = SHARE(a->pieces, event);
    uint32_t *parents = SHARE(a->parents, event), *strips = SHARE(a->cluster_bins, event);
    uint32_t *order = SHARE(a->order, event), *sorted = SHARE(a->velo_hit_ids, event);
    FOR_EACH_IN_SIMD (i, 0, n_pieces) {
        parents[i] = (uint32_t)i;
        strips[i] = bits_get(pieces[i], SUPERPIXEL_ISOLATED) ? NO_INDEX : strip_of(pieces[i], 0);
    }
    const uint32_t n_sorted =
        block_bucket_sort(block, strips, n_pieces, shared->bins, VELO_SENSORS * STRIPS, order, sorted);
    FOR_EACH_THREAD (i, 0, n_sorted)
        sorted[i] = pieces[order[i]];
    block_barrier();
    FOR_EACH_THREAD (i, 0, n_sorted) {
        const uint32_t piece = sorted[i], end = shared->bins[strip_of(piece, 1) + 1];
        NO_UNROLL
        for (uint32_t j = shared->bins[strip_of(piece, 0)]; j < end; j++) {
            if (j == i || !touches(piece, sorted[j]))
                continue;
            join(parents, order[i], order[j]);
            if ((piece ^ sorted[j]) >> 8 == 0) /* the two pieces of one word never touch */
                mark_velo(a, event, FAULT_DUPLICATE);
        }
    }
}

INLINE Moments piece_moments(uint32_t piece)
{
    Moments moments;
    moments.n_pixels = count_ones(piece & 0xFF);
    moments.columns = moments.n_pixels * 2 * bits_get(piece, SUPERPIXEL_COLUMN) + count_ones(piece & 0xF0);
    moments.rows = moments.n_pixels * 4 * bits_get(piece, SUPERPIXEL_ROW) + count_ones(piece & 0xAA) +
                   2 * count_ones(piece & 0xCC);
    return moments;
}

INLINE float fraction_of(uint32_t sum, uint32_t count)
{
    return (float)(int32_t)(sum % count) / (float)(int32_t)count;
}

/* A root's slot gets its cluster; the other slots stay empty. */
INLINE void average_clusters(const Parameters *a, uint32_t event, uint32_t n_pieces)
{
    const uint32_t *pieces = SHARE(a->pieces, event), *parents = SHARE(a->parents, event);
    Moments *moments = SHARE(a->moments, event);
    Cluster *clusters = SHARE(a->clusters, event);
    uint32_t *bins = SHARE(a->cluster_bins, event);
    FOR_EACH_THREAD (i, 0, n_pieces)
        moments[i] = piece_moments(pieces[i]);
    block_barrier();
    FOR_EACH_THREAD (i, 0, n_pieces) {
        if (parents[i] == i)
            continue;
        Moments *root = &moments[find_root(parents, i)];
        atomic_add_u32(&root->n_pixels, moments[i].n_pixels);
        atomic_add_u32(&root->columns, moments[i].columns);
        atomic_add_u32(&root->rows, moments[i].rows);
    }
    block_barrier();
    FOR_EACH_THREAD (i, 0, n_pieces) {
        const Moments sums = moments[i];
        const uint32_t id = velo_id(bits_get(pieces[i], PIECE_SENSOR), sums.columns / sums.n_pixels,
                                    sums.rows / sums.n_pixels);
        const Cluster cluster =
            cluster_at(a->geometry, parents[i] == i ? id : 0, fraction_of(sums.columns, sums.n_pixels),
                       fraction_of(sums.rows, sums.n_pixels));
        clusters[i] = cluster;
        bins[i] = cluster_bin(cluster.id, cluster.x - a->beam->x, cluster.y - a->beam->y);
    }
}

INLINE void velo_superpixel_decode(const Parameters *a, uint32_t event, Block *block, DecodingShared *shared)
{
    const uint32_t *banks = SHARE(a->velo_superpixel_banks, event);
    const uint32_t n_banks = event_banks_count(banks), capacity = CAPACITY(a->pieces, event);
    uint32_t *pieces = SHARE(a->pieces, event), n_pieces = 0;
    FOR_EACH_ROUND (i, n_banks) {
        VeloBank bank = {0, 0, 0, 0, N_FAULTS};
        if (i < n_banks)
            bank = velo_bank_open(event_bank(banks, i));
        mark_velo(a, event, bank.fault);
        const uint32_t place = block_append(block, split_bank(a, event, banks, bank, NULL), &n_pieces);
        if (n_pieces <= capacity)
            split_bank(a, event, banks, bank, pieces + place);
    }
    if (n_pieces > capacity) {
        event_needs_room(a->events, event);
        return;
    }
    block_barrier();
    join_neighbours(a, event, n_pieces, block, shared);
    average_clusters(a, event, n_pieces);
    place_hits(a, event, n_pieces, block, shared);
}
EVENT_KERNEL(velo_superpixel_decode, DecodingShared)

#if HOST_SIDE
_Static_assert(VELO_SENSORS *STRIPS <= VELO_BINS, "the strips' offsets fit where the hits' will go");

static void set_sizes(Call *call, const Parameters *a)
{
    /* Two pieces a word is the bound, but few words have two. */
    call_size_like(call, ARG_pieces, ARG_velo_superpixel_banks, a->events.room > 1 ? 2 : 1.03, 0);
    call_size_like(call, ARG_parents, ARG_pieces, 1, 0);
    call_size_like(call, ARG_moments, ARG_pieces, 1, 0);
    call_size_like(call, ARG_clusters, ARG_pieces, 1, 0);
    size_hits(call);
}

ALGORITHM(velo_superpixel_decode, PARAMETERS, .description = "Makes VELO hits by clustering superpixel banks",
          .block_dim = 256, .prepare = prepare, .set_sizes = set_sizes)
#endif
