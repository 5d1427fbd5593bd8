/* From fired pixels to superpixels and the boards' clusters. */
#include "simulation/pixels.h"
#include "simulation/response.h"

/* Appends those of the sensor that `pixels` starts with, and gives the end of its pixels. */
static const Link *pack_superpixels(const Link *pixels, const Link *end, Bytes *superpixels)
{
    const uint32_t sensor = bits_get(pixels->id, PIXEL_SENSOR);
    while (pixels < end && bits_get(pixels->id, PIXEL_SENSOR) == sensor) {
        const uint32_t first = pixels->id;
        Superpixel superpixel = {(uint8_t)sensor, (uint8_t)bits_get(first, PIXEL_ROW),
                                 (uint16_t)bits_get(first, PIXEL_COLUMN)};
        for (; pixels < end && pixels->id / 8 == first / 8; pixels++)
            superpixel.pattern |= 1 << bits_get(pixels->id, PIXEL_BIT);
        ITEMS_ADD(Superpixel, *superpixels, superpixel);
    }
    return pixels;
}

/* The first link of a channel that the list has. */
static const Link *first_link(const Link *list, size_t count, uint32_t channel)
{
    for (; count > 1; count -= count / 2)
        list += count / 2 * (list[count / 2 - 1].id < channel);
    return list;
}

/* Superpixels reach a board in no fixed order, and the order decides how large clusters are split. */
static void shuffle(Superpixel *superpixels, uint32_t count, Random *random)
{
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t other = random_below(random, i + 1);
        const Superpixel moved = superpixels[i];
        superpixels[i] = superpixels[other];
        superpixels[other] = moved;
    }
}

/* Two parts of one large cluster can have one ID. */
static void drop_repeats(uint32_t version, Response *response)
{
    RetinaCluster *clusters = ITEMS(RetinaCluster, response->clusters);
    const uint32_t count = N_ITEMS(RetinaCluster, response->clusters);
    Bytes *ids = &response->channels; /* with a cluster's index in place of a particle's */
    ids->size = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!clusters[i].isolated)
            ITEMS_ADD(Link, *ids, (Link){velo_retina_id(&clusters[i], version), i});
    links_sort_by_id(ids, &response->scratch);
    for (uint32_t i = 1; i < N_ITEMS(Link, *ids); i++)
        if (ITEMS(Link, *ids)[i].id == ITEMS(Link, *ids)[i - 1].id)
            clusters[ITEMS(Link, *ids)[i].particle].n_pixels = 0;
    uint32_t n_kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (clusters[i].n_pixels)
            clusters[n_kept++] = clusters[i];
    response->clusters.size = n_kept * sizeof *clusters;
}

static void keep_finds(const Link *pixels, size_t n_pixels, uint32_t version, Response *response)
{
    for (uint32_t i = 0; i < N_ITEMS(RetinaFind, response->finds); i++) {
        const RetinaFind *find = ITEMS(RetinaFind, response->finds) + i;
        const uint32_t id = velo_retina_id(&find->cluster, version);

        ITEMS_ADD(RetinaCluster, response->clusters, find->cluster);
        for (uint32_t k = 0; k < find->cluster.n_pixels; k++) {
            const uint32_t channel =
                pixel_channel(find->cluster.sensor, find->pixels[k].column, find->pixels[k].row);
            for (const Link *link = first_link(pixels, n_pixels, channel);
                 link < pixels + n_pixels && link->id == channel; link++)
                links_add(response->links, id, link->particle);
        }
    }
}

void velo_respond(const VeloGeometry *velo, const BankVersions *versions, bool with_superpixels,
                  Response *response)
{
    response->channels.size = 0;
    pixels_fire(velo, response->event, &response->random, &response->channels);
    links_sort_by_id(&response->channels, &response->scratch);
    Bytes *superpixels = &response->superpixels;
    superpixels->size = response->clusters.size = 0;
    const Link *pixels = ITEMS(Link, response->channels);
    for (uint32_t done = 0, n = N_ITEMS(Link, response->channels); done < n;) {
        const uint32_t first = N_ITEMS(Superpixel, *superpixels);
        const uint32_t end = (uint32_t)(pack_superpixels(pixels + done, pixels + n, superpixels) - pixels);
        const uint32_t count = N_ITEMS(Superpixel, *superpixels) - first;
        if (superpixels->failed)
            return;
        shuffle(ITEMS(Superpixel, *superpixels) + first, count, &response->random);
        response->finds.size = 0;
        retina_find(&response->grid, ITEMS(Superpixel, *superpixels) + first, count, &response->finds);
        keep_finds(pixels + done, end - done, versions->velo_retina, response);
        done = end;
    }
    drop_repeats(versions->velo_retina, response);
    if (with_superpixels)
        velo_encode_superpixels(response->body, versions->velo_superpixel, ITEMS(Superpixel, *superpixels),
                                N_ITEMS(Superpixel, *superpixels));
    velo_encode_retina(response->body, versions->velo_retina, ITEMS(RetinaCluster, response->clusters),
                       N_ITEMS(RetinaCluster, response->clusters));
}
