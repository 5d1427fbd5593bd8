#include "simulation/response.h"

void response_spread(Response *response, Comb comb, uint32_t particle, double amount, double low, double high)
{
    const double density = amount / (high - low), most = UINT16_MAX;
    if (!(low < comb.count))
        return;
    for (uint32_t n = low > 0 ? (uint32_t)low : 0; n < comb.count && n < high; n++) {
        const double share = density * (least(high, n + 1) - (low > n ? low : n));
        if (share < comb.threshold)
            continue;
        ITEMS_ADD(FiredChannel, response->fired,
                  (FiredChannel){comb.first + n, (uint32_t)least(share + 0.5, most)});
        ITEMS_ADD(Link, response->channels, (Link){comb.first + n, particle});
    }
}

void response_link(Response *response)
{
    const FiredChannel *fired = ITEMS(FiredChannel, response->fired);
    const Link *channels = ITEMS(Link, response->channels);
    const uint32_t n = response_failed(response) ? 0 : N_ITEMS(FiredChannel, response->fired);
    for (uint32_t i = 0; i < n; i++)
        if (fired[i].lhcb_id && channels[i].particle != NO_PARTICLE)
            links_add(response->links, fired[i].lhcb_id, channels[i].particle);
}

bool response_failed(const Response *response)
{
    return response->channels.failed || response->scratch.failed || response->fired.failed ||
           response->superpixels.failed || response->finds.failed || response->clusters.failed;
}

void response_free(Response *response)
{
    bytes_free(&response->channels);
    bytes_free(&response->scratch);
    bytes_free(&response->fired);
    bytes_free(&response->superpixels);
    bytes_free(&response->finds);
    bytes_free(&response->clusters);
}
