/* The network that tells displaced heavy-flavour vertices from the rest. Its layers sort their outputs in
 * pairs, and a term that rises with three of the inputs is added to the last: with bounded weights the
 * response then never falls as those rise (Kitouni, Nolte and Williams, arXiv:2112.00038). */
#pragma once

#include "algorithms/training/network.h"

enum { TWO_TRACK_INPUTS = 4, TWO_TRACK_MAX_LAYERS = 16, TWO_TRACK_MAX_WIDTH = 32 };

/* Its weights are an array of their own, layer after layer, as network_layer takes them. */
typedef struct {
    uint32_t n_layers, widths[TWO_TRACK_MAX_LAYERS]; /* the outputs of each */
    float slope;                                     /* of the added term */
    float threshold;                                 /* the response above which it means a vertex to pass */
} TwoTrackNetwork;

/* `sum_pt` in MeV. */
INLINE void two_track_inputs(float inputs[][CHUNK], uint32_t k, float fd_chi2, float sum_pt, float chi2,
                             float min_ip_chi2)
{
    inputs[0][k] = log_f32(fd_chi2);
    inputs[1][k] = 1e-3f * sum_pt;
    inputs[2][k] = max_f32(chi2, 1e-10f);
    inputs[3][k] = log_f32(min_ip_chi2);
}

/* `values` holds the inputs, and is used up. */
INLINE void two_track_responses(const TwoTrackNetwork *network, const float *weights,
                                float values[TWO_TRACK_MAX_WIDTH][CHUNK], float *responses)
{
    float sums[TWO_TRACK_MAX_WIDTH][CHUNK];
    FOR_EACH_IN_CHUNK (k)
        responses[k] = network->slope * (values[0][k] + values[1][k] + values[3][k]);
    uint32_t n_inputs = TWO_TRACK_INPUTS;
    NO_UNROLL
    for (uint32_t layer = 0; layer < network->n_layers; layer++) {
        const uint32_t width = network->widths[layer];
        network_layer(weights, n_inputs, width, values, sums, false);
        /* The odd one out is its own partner. */
        for (uint32_t low = 0; low < width; low += 2) {
            const uint32_t high = min_u32(low + 1, width - 1);
            FOR_EACH_IN_CHUNK (k) {
                values[low][k] = min_f32(sums[low][k], sums[high][k]);
                values[high][k] = max_f32(sums[low][k], sums[high][k]);
            }
        }
        weights += width * (n_inputs + 1);
        n_inputs = width;
    }
    FOR_EACH_IN_CHUNK (k)
        responses[k] = logistic(responses[k] + values[0][k]);
}

#if HOST_SIDE
#include "base/bytes.h"
#include "base/status.h"

/* Reads a model in Allen's JSON layout, and appends its weights as floats. */
Status two_track_network_read(const Bytes *file, TwoTrackNetwork *network, Bytes *weights, Error *err);
#endif
