/* A scaler keeps a fraction of events, by a hash of its label and the event's identity: the same events on
 * every run, and the same as in Allen. Usable in kernels. */
#pragma once

#include "formats/odin.h"

typedef struct {
    uint32_t label_hash;
    uint32_t threshold; /* accepts below it */
    uint32_t accepts_all;
} Scaler;

INLINE uint32_t scaler_absorb(uint32_t state, uint32_t word)
{
    state += word;
    state += state << 16;
    state ^= state >> 13;
    state += state << 4;
    state ^= state >> 7;
    state += state << 10;
    state ^= state >> 5;
    state += state << 8;
    return state ^ state >> 16;
}

INLINE uint32_t scaler_draw(uint32_t label_hash, const Odin *odin)
{
    const uint32_t timed = scaler_absorb(scaler_absorb(label_hash, odin->time_low), odin->time_high);
    return scaler_absorb(scaler_absorb(scaler_absorb(timed, odin->run), odin->event_low), odin->event_high);
}

INLINE bool scaler_accepts(Scaler scaler, const Odin *odin)
{
    return scaler.accepts_all || scaler_draw(scaler.label_hash, odin) < scaler.threshold;
}

#if HOST_SIDE
/* The label is hashed as words, after spaces on its left have made it a whole number of them. */
INLINE Scaler scaler_make(const char *label, float factor)
{
    const size_t length = strlen(label), padding = (4 - length % 4) % 4;
    uint32_t state = (uint32_t)length, word = 0;
    for (size_t i = 0; i < padding + length; i++) {
        word = word >> 8 | (uint32_t)(uint8_t)(i < padding ? ' ' : label[i - padding]) << 24;
        if (i % 4 == 3)
            state = scaler_absorb(state, word);
    }
    return (Scaler){state, factor >= 1 ? 0 : (uint32_t)ldexp(factor, 32), factor >= 1};
}
#endif
