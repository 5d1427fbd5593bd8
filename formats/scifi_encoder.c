/* SciFi banks of versions 4 to 8. */
#include "formats/readout.h"

#include <stdlib.h>

/* Allen takes no more words from a bank. */
enum { MAX_WORDS = 256, MAX_LIGHT = 0xFFFF, MAX_CLUSTER_WORDS = SCIFI_DIE_CELLS / SCIFI_PIECE };

typedef struct {
    uint16_t header[2], words[MAX_WORDS + MAX_CLUSTER_WORDS];
    uint32_t n_words, version;
} Board;

static uint32_t add_word(Board *board, uint32_t link, uint32_t half_cells, bool wide)
{
    return board->words[board->n_words++] =
               (uint16_t)(bits_put(link, SCIFI_WORD_LINK) | bits_put(half_cells, SCIFI_WORD_HALF_CELLS) |
                          bits_put(wide, SCIFI_WORD_WIDE));
}

/* Writes a cluster of more than one piece, and gives the hits that a reader makes of it. */
static ScifiCluster add_wide(Board *board, uint32_t link, uint32_t first, uint32_t width)
{
    const uint32_t last = first + width - 1, n_before = (width - 1) / SCIFI_PIECE;
    const ScifiCluster pieces = {n_before + 1, 2 * first + SCIFI_PIECE - 1,
                                 first + n_before * SCIFI_PIECE + last};
    if (board->version < SCIFI_PAIR_VERSION) {
        for (uint32_t k = 0; k < pieces.n_hits; k++)
            add_word(board, link, scifi_cluster_hit(pieces, k), true);
        return pieces;
    }
    const bool as_edges = board->version > SCIFI_PAIR_VERSION;
    const uint32_t opening =
        add_word(board, link,
                 as_edges ? 2 * (first + 1) + scifi_opening_fraction(board->version) : pieces.first, true);
    const uint32_t closing = add_word(board, link, as_edges ? 2 * last : pieces.last, true);
    return scifi_pair_cluster(board->version, opening, closing);
}

/* Writes the run of neighbouring cells that starts at `begin`, and gives its end. */
static const Readout *add_run(Board *board, const Readout *begin)
{
    const uint32_t first = begin->address % SCIFI_SIPM_CELLS;
    const uint32_t link = begin->address / SCIFI_SIPM_CELLS % SCIFI_LINKS, n_words_before = board->n_words;
    const Readout *end = begin;
    uint32_t width = 0, moment = 0, light = 0;
    do {
        const uint32_t value = readout_take_sum(&end, MAX_LIGHT);
        moment += width++ * value;
        light += value;
    } while (end->address == begin->address + width && end->address % SCIFI_DIE_CELLS != 0);

    ScifiCluster cluster = {.n_hits = 1, .last = 2 * first + (4 * moment + light) / (2 * light)};
    if (width > SCIFI_PIECE)
        cluster = add_wide(board, link, first, width);
    else
        add_word(board, link, cluster.last, false);
    if (board->n_words > MAX_WORDS) {
        board->n_words = n_words_before;
        return end;
    }
    for (const Readout *entry = begin; entry < end; entry++) {
        const uint32_t hit = min_u32((entry->address - begin->address) / SCIFI_PIECE, cluster.n_hits - 1);
        entry->fired->lhcb_id = scifi_id(begin->fired->channel - first + scifi_cluster_hit(cluster, hit) / 2);
    }
    return end;
}

void scifi_encode(Bytes *body, const ScifiGeometry *geometry, uint32_t version, FiredChannel *cells,
                  size_t count)
{
    Readout *entries = readout_allocate(count, body);
    if (!entries)
        return;
    size_t n_entries = 0;
    for (FiredChannel *cell = cells; cell < cells + count; cell++) {
        cell->lhcb_id = 0;
        if (!scifi_channel_exists(cell->channel) || cell->value == 0)
            continue;
        const uint32_t link = geometry->sipm_links[(cell->channel - SCIFI_FIRST_CHANNEL) / SCIFI_SIPM_CELLS];
        if (link != SCIFI_NOT_CONNECTED)
            entries[n_entries++] =
                (Readout){link * SCIFI_SIPM_CELLS + cell->channel % SCIFI_SIPM_CELLS, cell};
    }
    readout_sort(entries, n_entries);

    const Readout *next = entries;
    for (uint32_t row = 0; row < geometry->n_banks; row++) {
        Board board = {.version = version};
        while (next->address / (SCIFI_LINKS * SCIFI_SIPM_CELLS) == row)
            next = add_run(&board, next);
        board.words[board.n_words] = 0;
        bank_append(body, BANK_SCIFI, (uint8_t)version, (uint16_t)geometry->sources[row], &board,
                    sizeof board.header + pad4(2 * board.n_words));
    }
    free(entries);
}
