/* For encoders: puts fired channels in the order in which the boards send them. */
#pragma once

#include "formats/encoders.h"

enum { READOUT_ADDRESS_BITS = 22 };

typedef struct {
    uint32_t address; /* where the channel is in the detector's readout */
    FiredChannel *fired;
} Readout;

/* Room for `count` entries, and for sorting them; to free. On failure NULL, and the body has failed. */
Readout *readout_allocate(size_t count, Bytes *body);
/* By address, and ends them with one at NO_INDEX. */
void readout_sort(Readout *entries, size_t count);
/* The sum of the values at `(*next)->address`, up to `limit`. Moves `next` to the following address. */
uint32_t readout_take_sum(const Readout **next, uint32_t limit);
