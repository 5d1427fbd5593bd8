/* Fits a chunk of paths to SciFi hits: x to the x layers, and then y to the stereo layers.
 *
 * The layers lean by 3.6 mrad. The fits work in a frame that leans with them, where each layer has one z. */
#pragma once

#include "algorithms/scifi/hits.h"
#include "algorithms/seeding/seeds.h"

enum { VIEW_LAYERS = SCIFI_LAYERS / 2 }; /* x layers; and as many stereo layers */

typedef struct {
    float dz[SCIFI_LAYERS], bow[SCIFI_LAYERS], dxdy[SCIFI_LAYERS], dydx[SCIFI_LAYERS];
    float dzdy;
} SeedLayers;

/* 0, 3, 4, 7, 8, 11 */
INLINE uint32_t x_layer(uint32_t i)
{
    return 2 * i + i % 2;
}

/* 1, 2, 5, 6, 9, 10 */
INLINE uint32_t stereo_layer(uint32_t i)
{
    return 2 * i + 1 - i % 2;
}

INLINE uint32_t view_layer(bool stereo, uint32_t i)
{
    return stereo ? stereo_layer(i) : x_layer(i);
}

INLINE float path_x_in(const SeedLayers *layers, SeedPath path, uint32_t layer)
{
    return fmaf(path.curvature, layers->bow[layer], fmaf(path.tx, layers->dz[layer], path.x));
}

/* What a hit on the path would have for its x at y = 0. */
INLINE float path_hit_x(const SeedLayers *layers, SeedPath path, uint32_t layer)
{
    return fmaf(-layers->dxdy[layer], fmaf(path.ty, layers->dz[layer], path.y),
                path_x_in(layers, path, layer));
}

/* Paths that are roughly right, and their hits in the x layers or in the stereo layers. */
typedef struct {
    float x[CHUNK], tx[CHUNK], curvature[CHUNK], y[CHUNK], ty[CHUNK];
    uint32_t hits[VIEW_LAYERS][CHUNK]; /* or NO_INDEX */
    float misses[VIEW_LAYERS][CHUNK];  /* the hit's x less the path's; 0 without a hit */
    float squares[CHUNK];              /* the sum of the squared misses that the fit leaves */
    uint32_t n_missing[CHUNK];
} PathFits;

INLINE SeedPath fit_path(const PathFits *fits, size_t k)
{
    const SeedPath path = {fits->x[k], fits->tx[k], fits->curvature[k], fits->y[k], fits->ty[k]};
    return path;
}

INLINE void fit_set_path(PathFits *fits, size_t k, SeedPath path)
{
    fits->x[k] = path.x, fits->tx[k] = path.tx, fits->curvature[k] = path.curvature;
    fits->y[k] = path.y, fits->ty[k] = path.ty;
}

/* Works out the misses. A mat may stand a little before or behind the rest of its layer. */
INLINE void fit_measure(const SeedLayers *layers, ScifiHits hits, bool stereo, PathFits *fits)
{
    UNROLL
    for (uint32_t i = 0; i < VIEW_LAYERS; i++) {
        const uint32_t layer = view_layer(stereo, i);
        float x[CHUNK], z[CHUNK];
        for (uint32_t k = 0; k < CHUNK; k++) {
            const uint32_t hit = min_u32(fits->hits[i][k], hits.count - 1);
            x[k] = hits.x[hit], z[k] = hits.z[hit];
        }
        FOR_EACH_IN_CHUNK (k) {
            const float miss = fmaf(fits->tx[k], SEED_Z + layers->dz[layer] - z[k], x[k]) -
                               path_hit_x(layers, fit_path(fits, k), layer);
            fits->misses[i][k] = fits->hits[i][k] == NO_INDEX ? 0.0f : miss;
        }
    }
}

/* Needs a hit in each station. In the sums, z is a layer's dz, b its bow and m its miss. */
INLINE void fit_x(const SeedLayers *layers, PathFits *fits)
{
    FOR_EACH_IN_CHUNK (k) {
        float n = 0, z = 0, b = 0, m = 0, zz = 0, zb = 0, bb = 0, zm = 0, bm = 0, mm = 0;
        UNROLL
        for (uint32_t i = 0; i < VIEW_LAYERS; i++) {
            const float weight = fits->hits[i][k] == NO_INDEX ? 0.0f : 1.0f, miss = fits->misses[i][k];
            const float dz = weight * layers->dz[x_layer(i)], bow = weight * layers->bow[x_layer(i)];
            n += weight, z += dz, b += bow, m += miss;
            zz = fmaf(dz, dz, zz), zb = fmaf(dz, bow, zb), bb = fmaf(bow, bow, bb);
            zm = fmaf(dz, miss, zm), bm = fmaf(bow, miss, bm), mm = fmaf(miss, miss, mm);
        }
        const float share = 1.0f / n, mean_z = z * share, mean_b = b * share, mean_m = m * share;
        zz -= z * mean_z, zb -= z * mean_b, bb -= b * mean_b, zm -= z * mean_m, bm -= b * mean_m;
        const float inverse = 1.0f / max_f32(zz * bb - zb * zb, 1.0f);
        const float tx = (zm * bb - bm * zb) * inverse, curvature = (bm * zz - zm * zb) * inverse;
        fits->x[k] += mean_m - tx * mean_z - curvature * mean_b;
        fits->tx[k] += tx;
        fits->curvature[k] += curvature;
        fits->squares[k] = max_f32(mm - m * mean_m - tx * zm - curvature * bm, 0.0f);
        fits->n_missing[k] = VIEW_LAYERS - (uint32_t)(int32_t)n;
    }
}

/* Needs two hits. In the sums, s and z are what y and ty add to a hit's x. */
INLINE void fit_y(const SeedLayers *layers, PathFits *fits)
{
    FOR_EACH_IN_CHUNK (k) {
        float n = 0, ss = 0, sz = 0, zz = 0, sm = 0, zm = 0, mm = 0;
        UNROLL
        for (uint32_t i = 0; i < VIEW_LAYERS; i++) {
            const float weight = fits->hits[i][k] == NO_INDEX ? 0.0f : 1.0f, miss = fits->misses[i][k];
            const float s = -weight * layers->dxdy[stereo_layer(i)], z = s * layers->dz[stereo_layer(i)];
            n += weight, ss = fmaf(s, s, ss), sz = fmaf(s, z, sz), zz = fmaf(z, z, zz);
            sm = fmaf(s, miss, sm), zm = fmaf(z, miss, zm), mm = fmaf(miss, miss, mm);
        }
        const float inverse = 1.0f / max_f32(ss * zz - sz * sz, 0.01f);
        const float y = (sm * zz - zm * sz) * inverse, ty = (zm * ss - sm * sz) * inverse;
        fits->y[k] += y;
        fits->ty[k] += ty;
        fits->squares[k] = max_f32(mm - y * sm - ty * zm, 0.0f);
        fits->n_missing[k] = VIEW_LAYERS - (uint32_t)(int32_t)n;
    }
}

/* From the leaning frame to LHCb's. */
INLINE SeedPath path_upright(const SeedLayers *layers, SeedPath path)
{
    const float behind = layers->dzdy * path.y, stretch = fmaf(-layers->dzdy, path.ty, 1.0f);
    const SeedPath upright = {fmaf(-path.tx, behind, path.x), seed_tx_at(path, -behind) * stretch,
                              path.curvature, fmaf(-path.ty, behind, path.y), path.ty * stretch};
    return upright;
}
