/* What the host needs for an event's selection report. Usable in kernels. */
#pragma once

#include "algorithms/lines/selected.h"
#include "algorithms/reports/messages.h"
#include "algorithms/validation/track_ids.h"

enum { TRACK_NUMBERS = 8 };

/* The message is this, then the candidates as Selected, then their tracks by ascending index. */
typedef struct {
    uint32_t n_candidates, n_tracks;
} SelectionHeader;

typedef struct {
    uint32_t index;
    float numbers[TRACK_NUMBERS]; /* as the bank has them */
    uint32_t n_ids, ids[MAX_TRACK_IDS];
} SelectedTrack;
