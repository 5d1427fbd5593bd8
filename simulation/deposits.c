#include "simulation/deposits.h"

enum { DIGIT_BITS = 9, N_DIGITS = 1 << DIGIT_BITS };

/* A radix sort, which keeps the deposits of a channel in the order they were made. */
static void sort_by_channel(Deposits *deposits)
{
    const uint32_t n = N_ITEMS(Deposit, deposits->deposits);
    deposits->scratch.size = 0;
    if (!bytes_extend(&deposits->scratch, deposits->deposits.size) || deposits->deposits.failed)
        return;
    uint32_t used_bits = 0;
    for (uint32_t i = 0; i < n; i++)
        used_bits |= ITEMS(Deposit, deposits->deposits)[i].channel;
    for (uint32_t shift = 0; shift < 32 && used_bits >> shift; shift += DIGIT_BITS) {
        const Bytes unsorted = deposits->deposits;
        const Deposit *from = ITEMS(Deposit, unsorted);
        uint32_t next[N_DIGITS + 1] = {0};
        for (uint32_t i = 0; i < n; i++)
            next[1 + (from[i].channel >> shift) % N_DIGITS]++;
        for (int digit = 1; digit < N_DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (uint32_t i = 0; i < n; i++)
            ITEMS(Deposit, deposits->scratch)[next[(from[i].channel >> shift) % N_DIGITS]++] = from[i];
        deposits->deposits = deposits->scratch;
        deposits->scratch = unsorted;
    }
}

void deposits_sum(Deposits *deposits, double threshold)
{
    sort_by_channel(deposits);
    const Deposit *sorted = ITEMS(Deposit, deposits->deposits);
    const uint32_t n = deposits_failed(deposits) ? 0 : N_ITEMS(Deposit, deposits->deposits);
    deposits->signals.size = 0;
    for (uint32_t i = 0; i < n;) {
        Signal signal = {sorted[i].channel, 0, i};
        for (; i < n && sorted[i].channel == signal.channel; i++)
            signal.amount += sorted[i].amount;
        signal.end_deposit = i;
        if (signal.amount >= threshold)
            bytes_append(&deposits->signals, &signal, sizeof signal);
    }
}

void deposits_link(const Deposits *deposits, const Signal *signal, double least, uint32_t lhcb_id,
                   Bytes *links)
{
    for (uint32_t i = signal->first_deposit; i < signal->end_deposit; i++) {
        const Deposit deposit = ITEMS(Deposit, deposits->deposits)[i];
        if (deposit.particle != NO_PARTICLE && deposit.amount >= least)
            bytes_append(links, &(Link){deposit.particle, lhcb_id}, sizeof(Link));
    }
}

bool deposits_failed(const Deposits *deposits)
{
    return deposits->deposits.failed || deposits->signals.failed || deposits->scratch.failed;
}

void deposits_free(Deposits *deposits)
{
    bytes_free(&deposits->deposits);
    bytes_free(&deposits->signals);
    bytes_free(&deposits->scratch);
}
