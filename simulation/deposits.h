/* Charge or light left in a detector's channels, and by whom; and the hits that truth credits to each
 * particle. */
#pragma once

#include "simulation/event.h"

#define NO_PARTICLE UINT32_MAX

typedef struct {
    uint32_t channel;
    uint32_t particle; /* NO_PARTICLE for noise */
    float amount;
} Deposit;

/* The sum of one channel's deposits. */
typedef struct {
    uint32_t channel;
    float amount;
    uint32_t first_deposit, end_deposit;
} Signal;

typedef struct {
    uint32_t particle, lhcb_id;
} Link;

/* Start zeroed, and reuse for every detector and event. */
typedef struct {
    Bytes deposits; /* of Deposit */
    Bytes signals;  /* of Signal */
    Bytes scratch;
} Deposits;

static inline void deposits_add(Deposits *deposits, uint32_t channel, uint32_t particle, double amount)
{
    Deposit *deposit = bytes_extend(&deposits->deposits, sizeof *deposit);
    if (deposit)
        *deposit = (Deposit){channel, particle, (float)amount};
}

/* Fills the signals with the channels that reach `threshold`, in ascending order. */
void deposits_sum(Deposits *deposits, double threshold);
/* Credits a hit to each particle that left at least `least` in the signal. */
void deposits_link(const Deposits *deposits, const Signal *signal, double least, uint32_t lhcb_id,
                   Bytes *links);
bool deposits_failed(const Deposits *deposits);
void deposits_free(Deposits *deposits);
