#include "simulation/response.h"

void response_spread(Response *response, uint32_t particle, double amount, double low, double high,
                     uint32_t first, uint32_t count)
{
    const double density = amount / (high - low);
    if (!(low < count))
        return;
    for (uint32_t n = low > 0 ? (uint32_t)low : 0; n < count && n < high; n++) {
        const double overlap = (high < n + 1 ? high : n + 1) - (low > n ? low : n);
        deposits_add(&response->deposits, first + n, particle, density * overlap);
    }
}

FiredChannel *response_fire(Response *response, double threshold, double gain, size_t *count)
{
    deposits_sum(&response->deposits, threshold);
    const Signal *signals = ITEMS(Signal, response->deposits.signals);
    const uint32_t n = N_ITEMS(Signal, response->deposits.signals);
    response->fired.size = 0;
    FiredChannel *fired = bytes_extend(&response->fired, n * sizeof *fired);
    *count = fired ? n : 0;
    for (size_t i = 0; i < *count; i++)
        fired[i] = (FiredChannel){signals[i].channel, (uint32_t)(signals[i].amount * gain + 0.5)};
    return fired;
}

void response_link(Response *response, double least)
{
    const FiredChannel *fired = ITEMS(FiredChannel, response->fired);
    for (uint32_t i = 0; i < N_ITEMS(FiredChannel, response->fired); i++)
        if (fired[i].lhcb_id)
            deposits_link(&response->deposits, ITEMS(Signal, response->deposits.signals) + i, least,
                          fired[i].lhcb_id, response->links);
}

bool response_failed(const Response *response)
{
    return deposits_failed(&response->deposits) || response->fired.failed || response->superpixels.failed ||
           response->finds.failed || response->clusters.failed;
}

void response_free(Response *response)
{
    deposits_free(&response->deposits);
    bytes_free(&response->fired);
    bytes_free(&response->superpixels);
    bytes_free(&response->finds);
    bytes_free(&response->clusters);
}
