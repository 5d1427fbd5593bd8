/* Bit fields, named once for decoder and encoder: `enum { LINK = BITS(15, 9) };`. Usable in kernels. */
#pragma once

#include "backend/dialect.h"

#define BITS(high, low) (((high) - (low) + 1) << 8 | (low))
#define BIT(position) BITS(position, position)

INLINE uint32_t bits_get(uint32_t word, uint32_t field)
{
    return word >> (field & 0xFF) & (~0U >> (32 - (field >> 8)));
}

/* The value in its place, cut to the field's width. */
INLINE uint32_t bits_put(uint32_t value, uint32_t field)
{
    return (value & (~0U >> (32 - (field >> 8)))) << (field & 0xFF);
}

INLINE uint32_t pad4(uint32_t bytes)
{
    return (bytes + 3) & ~3U;
}

/* An LHCbID names a channel; the bits below these are each detector's own. */
enum { LHCB_ID_DETECTOR = BITS(31, 28) };
enum { LHCB_ID_VELO = 2, LHCB_ID_UT = 3, LHCB_ID_SCIFI = 5, LHCB_ID_CALO = 9, LHCB_ID_MUON = 10 };

/* A bank's source ID. Older simulation leaves the system 0. */
enum { SOURCE_SYSTEM = BITS(15, 11), SOURCE_BOARD = BITS(10, 0) };
enum {
    SYSTEM_ODIN = 0,
    SYSTEM_VELO_A = 2,
    SYSTEM_VELO_C = 3,
    SYSTEM_UT_A = 5,
    SYSTEM_UT_C = 6,
    SYSTEM_SCIFI_A = 7,
    SYSTEM_SCIFI_C = 8,
    SYSTEM_ECAL = 11,
    SYSTEM_HCAL = 12,
    SYSTEM_MUON_A = 13,
    SYSTEM_MUON_C = 14,
    SYSTEM_TEST = 15,
};
