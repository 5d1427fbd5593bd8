/* The SciFi's part of the event cuts. As in Allen, its bank headers count as clusters. */
#pragma once

#include "formats/event_banks.h"

static inline bool passes_scifi(const uint32_t *banks, uint32_t limit)
{
    if (2 * event_banks_payload_words(banks) <= limit)
        return true;
    uint32_t n_bytes = 0;
    for (uint32_t i = 0; i < event_banks_count(banks); i++)
        n_bytes += event_bank(banks, i).n_bytes;
    return n_bytes / 2 <= (uint64_t)limit + 2;
}
