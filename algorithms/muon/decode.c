/* Muon banks to hits. A zone falls into patches, each one y strip wide and one x strip high, within which
 * every x strip crosses every y strip. So the fired strips are sorted by patch, x strips first, and each
 * then finds what it crosses among its neighbours in the list. A direct pad is a patch of its own. */
#include "algorithms/muon/banks.h"
#include "algorithms/muon/hits.h"
#include "backend/dialect/bins.h"

#define PARAMETERS(X)                                                                 \
    X(DEVICE_INPUT, uint32_t, muon_banks, "raw banks")                                \
    MUON_HITS(X, DEVICE_OUTPUT)                                                       \
    X(DEVICE_SCRATCH, uint32_t, muon_strips, "each fired strip's code, then its key") \
    X(DEVICE_SCRATCH, uint32_t, muon_strip_places, "its bin, then its first hit")     \
    X(DEVICE_SCRATCH, uint32_t, muon_sorting, "room to sort in")                      \
    X(CONSTANT, MuonGeometry, geometry, "cabling and tiles")                          \
    X(CONSTANT, uint32_t, address_keys, "the key of each address, or NO_KEY")
DECLARE_PARAMETERS(PARAMETERS);

enum {
    KEY_STRIP = BITS(29, 4),
    KEY_PATCH = BITS(29, 12), /* as the low bits of a tile word */
    KEY_IS_Y_STRIP = BIT(11),
    KEY_NUMBER = BITS(10, 4), /* an x strip's column, or a y strip's row */
    KEY_TIME = BITS(3, 0),
};

/* A zone's patches are spread over a few bins, to keep each short. One more is for unconnected channels. */
enum { ZONE_BINS = 8, N_BINS = MUON_ZONES * ZONE_BINS };

typedef struct {
    uint32_t n_strips, bins[N_BINS + 2];
} Shared;

typedef struct {
    const uint32_t *keys;
    uint32_t count;
} Strips;

INLINE uint32_t key_bin(uint32_t key)
{
    const uint32_t patch = bits_get(key, KEY_PATCH);
    const uint32_t spread = (bits_get(patch, MUON_TILE_NX) + 5 * bits_get(patch, MUON_TILE_NY)) % ZONE_BINS;
    return key == NO_KEY ? (uint32_t)N_BINS : bits_get(patch, MUON_TILE_ZONE) * ZONE_BINS + spread;
}

INLINE bool is_repeat(Strips strips, uint32_t i)
{
    return i > 0 && bits_get(strips.keys[i] ^ strips.keys[i - 1], KEY_STRIP) == 0;
}

INLINE bool same_patch(Strips strips, uint32_t i, uint32_t other)
{
    return other < strips.count && bits_get(strips.keys[i] ^ strips.keys[other], KEY_PATCH) == 0;
}

INLINE bool is_y_strip(Strips strips, uint32_t i)
{
    return bits_get(strips.keys[i], KEY_IS_Y_STRIP) != 0;
}

/* A crossing counts for its x strip. */
INLINE uint32_t count_hits(Strips strips, uint32_t i)
{
    uint32_t other = i, n_crossings = 0;
    if (is_y_strip(strips, i)) {
        NO_UNROLL
        while (same_patch(strips, i, other - 1))
            other--;
        return is_y_strip(strips, other);
    }
    NO_UNROLL
    while (same_patch(strips, i, ++other))
        n_crossings += is_y_strip(strips, other) && !is_repeat(strips, other);
    return max_u32(n_crossings, 1);
}

/* Gives each hit of a strip its tile and its info. */
INLINE void name_hits(const MuonGeometry *geometry, Strips strips, uint32_t i, uint32_t *tiles,
                      uint16_t *info)
{
    const uint32_t patch = bits_get(strips.keys[i], KEY_PATCH), zone = bits_get(patch, MUON_TILE_ZONE);
    const uint32_t number = bits_get(strips.keys[i], KEY_NUMBER), time = bits_get(strips.keys[i], KEY_TIME);
    const MuonRegion *region = muon_tile_region(geometry, patch);
    if (is_y_strip(strips, i)) {
        *tiles = muon_tile(zone, region->grids[MUON_Y_STRIPS], bits_get(patch, MUON_TILE_NX), number);
        *info = (uint16_t)(bits_put(MUON_LONE_Y_STRIP, MUON_INFO_KIND) | time);
        return;
    }
    /* The first crossing, if there is one, overwrites this. */
    *tiles = muon_tile(zone, region->grids[MUON_X_STRIPS], number, bits_get(patch, MUON_TILE_NY));
    *info = (uint16_t)(bits_put(region->direct ? MUON_DIRECT_PAD : MUON_LONE_X_STRIP, MUON_INFO_KIND) | time);
    NO_UNROLL
    for (uint32_t other = i + 1; same_patch(strips, i, other); other++) {
        if (!is_y_strip(strips, other) || is_repeat(strips, other))
            continue;
        *tiles++ =
            muon_tile(zone, region->grids[MUON_PADS], number, bits_get(strips.keys[other], KEY_NUMBER));
        *info++ = (uint16_t)(bits_put(MUON_CROSSING, MUON_INFO_KIND) |
                             bits_put(bits_get(strips.keys[other], KEY_TIME), MUON_INFO_Y_TIME) | time);
    }
}

INLINE void write_hits(const Parameters *a, uint32_t event, Strips strips, const uint32_t *first_hits)
{
    uint32_t *tiles = SHARE(a->muon_hit_tiles, event);
    uint16_t *info = SHARE(a->muon_hit_info, event);
    FOR_EACH_THREAD (i, 0, strips.count)
        if (first_hits[i + 1] > first_hits[i])
            name_hits(a->geometry, strips, i, tiles + first_hits[i], info + first_hits[i]);
    block_barrier();

    float *x = SHARE(a->muon_hit_x, event), *y = SHARE(a->muon_hit_y, event),
          *z = SHARE(a->muon_hit_z, event);
    float *dx = SHARE(a->muon_hit_dx, event), *dy = SHARE(a->muon_hit_dy, event);
    FOR_EACH_THREAD (hit, 0, first_hits[strips.count]) {
        const MuonTable table = muon_kind_table((MuonHitKind)bits_get(info[hit], MUON_INFO_KIND));
        const MuonPosition position = a->geometry->positions[muon_tile_index(a->geometry, table, tiles[hit])];
        x[hit] = position.x;
        y[hit] = position.y;
        z[hit] = position.z;
        dx[hit] = position.dx;
        dy[hit] = position.dy;
    }
}

/* Gives the faults. */
INLINE uint32_t cross_strips(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const BinnedItems fired = {SHARE(a->muon_strips, event), SHARE(a->muon_strip_places, event),
                               SHARE(a->muon_sorting, event), shared->n_strips};
    FOR_EACH_IN_SIMD (i, 0, fired.count) {
        const uint32_t code = fired.values[i];
        fired.values[i] =
            a->address_keys[(int32_t)bits_get(code, MUON_CODE_ADDRESS)] | bits_get(code, MUON_CODE_TIME);
        fired.bins[i] = key_bin(fired.values[i]);
    }
    const uint32_t *keys = block_sort_in_bins(block, fired, shared->bins, N_BINS + 1);
    const Strips strips = {keys, shared->bins[N_BINS]};
    uint32_t faults = strips.count < fired.count ? fault_bit(FAULT_CHANNEL) : 0, *first_hits = fired.bins;
    FOR_EACH_THREAD (i, 0, strips.count + 1) {
        const bool repeats = i < strips.count && is_repeat(strips, i);
        faults |= repeats ? fault_bit(FAULT_DUPLICATE) : 0;
        first_hits[i] = i < strips.count && !repeats ? count_hits(strips, i) : 0;
    }
    const uint32_t n_hits = block_scan(block, first_hits, strips.count + 1);
    if (n_hits + VECTOR_SLACK > CAPACITY(a->muon_hit_tiles, event)) {
        event_needs_room(a->events, event);
        return faults;
    }
    write_hits(a, event, strips, first_hits);
    FOR_EACH_THREAD (zone, 0, MUON_ZONES + 1)
        SHARE(a->muon_hit_zones, event)[zone] = first_hits[shared->bins[zone * ZONE_BINS]];
    if (thread_index() == 0)
        a->n_muon_hits[event] = n_hits;
    return faults;
}

INLINE void muon_decode(const Parameters *a, uint32_t event, Block *block, Shared *shared)
{
    const uint32_t *banks = SHARE(a->muon_banks, event);
    const CodeList codes =
        code_list_start(SHARE(a->muon_strips, event), CAPACITY(a->muon_strips, event) - 1, &shared->n_strips);
    uint32_t faults = 0;
    FOR_EACH_THREAD (i, 0, event_banks_count(banks))
        faults |= muon_read_bank(a->geometry, event_bank(banks, i), codes);
    block_barrier();
    if (shared->n_strips > codes.capacity)
        event_needs_room(a->events, event);
    else
        faults |= cross_strips(a, event, block, shared);
    mark_faults(a->events, event, DETECTOR_MUON, faults);
}

EVENT_KERNEL(muon_decode, Shared)

#if HOST_SIDE
static uint32_t strip_key(const MuonGeometry *geometry, uint32_t tile)
{
    const MuonRegion *region = muon_tile_region(geometry, tile);
    const MuonGrid patches = {region->grids[MUON_Y_STRIPS].gx, region->grids[MUON_X_STRIPS].gy};
    const bool is_y = muon_tile_table(geometry, tile) == MUON_Y_STRIPS;
    return bits_put(muon_tile_within(tile, patches), KEY_PATCH) | bits_put(is_y, KEY_IS_Y_STRIP) |
           bits_put(bits_get(tile, is_y ? MUON_TILE_NY : MUON_TILE_NX), KEY_NUMBER);
}

static Status make_constants(Setup *setup, MuonGeometry *geometry, Error *err)
{
    uint32_t keys[MUON_ADDRESSES];
    TRY(geometry_read_muon(setup_geometry(setup), geometry, err));
    for (size_t address = 0; address < MUON_ADDRESSES; address++)
        keys[address] =
            geometry->address_tiles[address] ? strip_key(geometry, geometry->address_tiles[address]) : NO_KEY;
    TRY(setup_constant(setup, ARG_geometry, geometry, 1, err));
    return setup_constant(setup, ARG_address_keys, keys, MUON_ADDRESSES, err);
}

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    MuonGeometry *geometry = malloc(sizeof *geometry);
    const Status status = geometry ? make_constants(setup, geometry, err) : FAIL_NO_MEMORY(err);
    free(geometry);
    return status;
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_n_muon_hits);
    call_size_shares(call, ARG_muon_hit_zones, MUON_ZONES + 1);
    /* Most events have about one strip and one hit to a word. */
    for (uint32_t column = ARG_muon_hit_tiles; column <= ARG_muon_sorting; column++)
        call_size_like(call, column, ARG_muon_banks, 4.0 * a->events.room, VECTOR_SLACK);
}

ALGORITHM(muon_decode, PARAMETERS, .description = "Makes muon hits, with strips crossed into pads",
          .block_dim = 64, .prepare = prepare, .set_sizes = set_sizes)
#endif
