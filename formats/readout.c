#include "formats/readout.h"

#include <stdlib.h>

enum { DIGIT_BITS = READOUT_ADDRESS_BITS / 2, N_DIGITS = 1 << DIGIT_BITS };

Readout *readout_allocate(size_t count, Bytes *body)
{
    Readout *entries = malloc((2 * count + 1) * sizeof *entries);
    body->failed |= !entries;
    return entries;
}

static void sort_by_digit(const Readout *in, Readout *out, size_t count, uint32_t shift)
{
    uint32_t places[N_DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(in[i].address >> shift) % N_DIGITS + 1]++;
    for (size_t digit = 1; digit < N_DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        out[places[(in[i].address >> shift) % N_DIGITS]++] = in[i];
}

void readout_sort(Readout *entries, size_t count)
{
    sort_by_digit(entries, entries + count, count, 0);
    sort_by_digit(entries + count, entries, count, DIGIT_BITS);
    entries[count] = (Readout){NO_INDEX, NULL};
}

uint32_t readout_take_sum(const Readout **next, uint32_t limit)
{
    uint32_t sum = 0;
    for (const uint32_t address = (*next)->address; (*next)->address == address; ++*next)
        sum += min_u32((*next)->fired->value, limit - sum);
    return sum;
}
