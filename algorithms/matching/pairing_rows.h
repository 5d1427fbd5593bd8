/* The `run` of a sampler that writes a row for each pairing: its features, any more columns, and whether it
 * is a ghost. Include it after DECLARE_PARAMETERS. */
#pragma once

#include "algorithms/validation/matching.h"

#define AS_COLUMN(name) #name " "

static void add_more_columns(const Parameters *a, uint32_t event, uint32_t pairing, Bytes *rows);

static void add_rows(const Parameters *a, uint32_t event, Matcher *matcher, Bytes *rows)
{
    for (uint32_t i = 0; i < SEED_PAIRINGS * a->n_seeds[event]; i++) {
        const Pairing *pairing = SHARE(a->pairings, event) + i;
        if (pairing->velo_track == NO_INDEX)
            continue;
        uint32_t ids[MAX_TRACK_IDS];
        Match matches[MAX_MATCHES];
        const uint32_t n_ids = append_layer_ids(SHARE(a->seeds, event)[i / SEED_PAIRINGS].ids, SCIFI_LAYERS,
                                                ids, VELO_IDS_OF(a, event, pairing->velo_track, ids));
        bytes_append(rows, pairing->features, sizeof pairing->features);
        add_more_columns(a, event, i, rows);
        BYTES_PUT(rows, float, matcher_match(matcher, ids, n_ids, matches) == 0);
    }
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Matcher matcher = {0};
    Bytes rows = {0};
    Status status = STATUS_OK;
    FOR_EACH_EVENT (event, a->events) {
        bool has_truth = false;
        if (status == STATUS_OK)
            status = matcher_load(&matcher, SHARE(a->truth_particle_banks, event), a->events, event,
                                  &has_truth, err);
        if (status == STATUS_OK && has_truth)
            add_rows(a, event, &matcher, &rows);
    }
    if (status == STATUS_OK)
        status = samples_write(a->sample_path, &rows, err);
    matcher_free(&matcher);
    bytes_free(&rows);
    return status;
}
