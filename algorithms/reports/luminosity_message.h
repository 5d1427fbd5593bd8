/* The message of a luminosity event: a signed word for each counter, of which those from LUMI_VeloTracks to
 * LUMI_MuonTracks are filled. Usable in kernels. */
#pragma once

#include "algorithms/reports/messages.h"
#include "formats/lumi_summary.h"

/* A word is the counter's value times this. */
INLINE float lumi_message_scale(uint32_t counter)
{
    if (counter >= LUMI_VeloVertexX && counter <= LUMI_VeloVertexZ)
        return 65536.0f;
    return counter >= LUMI_ECalET && counter <= LUMI_ECalETInnerBottom ? 16.0f : 1.0f;
}
