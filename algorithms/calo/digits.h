/* The ECAL's digits: each event has an ADC count for every cell, or CALO_MISSING. calo_energy turns a count
 * into MeV. */
#pragma once

#include "formats/calo.h"
#include "framework/events.h"

#define CALO_DIGITS(X, KIND)                                                                      \
    X(KIND, uint32_t, n_ecal_cells, "CALO_CELLS, or 0 for an event outside the decoder's filter") \
    X(KIND, int16_t, ecal_adc, "each cell's ADC count, or CALO_MISSING")

/* The event's CALO_CELLS counts, from parameters that list CALO_DIGITS. */
#define CALO_DIGITS_OF(a, event) SHARE((a)->ecal_adc, event)
