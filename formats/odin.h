/* ODIN, the bank that gives an event its identity: versions 6 and 7. The struct is usable in kernels. */
#pragma once

#include "formats/bits.h"

enum { ODIN_WORDS = 10 };
enum { ODIN_NO_BIAS = 0x4, ODIN_LUMI = 0x8 }; /* bits of event_type */
enum { CROSSING_NO_BEAM, CROSSING_BEAM_1, CROSSING_BEAM_2, CROSSING_BOTH };

typedef struct {
    uint32_t valid; /* 0 if the event has no sound ODIN bank; then so is all the rest */
    uint32_t run, event_low, event_high;
    uint32_t time_low, time_high; /* GPS, microseconds */
    uint32_t orbit, bunch, tck;
    uint32_t event_type, crossing_type, trigger_type;
    uint32_t time_alignment; /* not 0 within a group of consecutive crossings */
} Odin;

#if HOST_SIDE
#include "base/bytes.h"

/* From the first sound ODIN bank of a record's body. */
Odin odin_find(Cursor body);
/* Both are false for an unknown version. */
bool odin_decode(const uint32_t words[ODIN_WORDS], uint32_t version, Odin *odin);
bool odin_encode(const Odin *odin, uint32_t version, uint32_t words[ODIN_WORDS]);
#endif
