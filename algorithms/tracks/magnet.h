/* What the magnet does to a track, as polynomials fitted to paths through its field.
 *
 * A track enters as a straight line. Its `kick` is the change of tx from there to SCIFI_MIDDLE_Z, and its
 * `bend` is q/p in 1/GeV, signed so that a positive one turns towards +x. In those terms both polarities are
 * alike. Lengths in mm. Everything here is free of branches, for FOR_EACH_IN_CHUNK. */
#pragma once

#include "algorithms/tracks/magnet_tables.h"
#include "formats/ut.h"

#define MAGNET_MIDDLE_Z 5203.0f
#define SCIFI_MIDDLE_Z 8520.0f
/* Near the axis, the kick over the bend. */
#define MAGNET_KICK 1.23f
/* The slopes of tracks that can enter. */
#define MAGNET_MAX_TX 0.36f
#define MAGNET_MAX_TY 0.28f

typedef struct {
    float x, y, tx, ty; /* at z = 0 */
} TrackLine;

/* A path in the SciFi: x0 + x1 dz + x2 dz^2 + x3 dz^3 and likewise y, with dz = z - SCIFI_MIDDLE_Z. */
typedef struct {
    float x0, x1, x2, x3, y0, y1, y2;
    float bend; /* as the track was made, before it lost any energy */
} ScifiPath;

INLINE float line_x(TrackLine line, float z)
{
    return fmaf(line.tx, z, line.x);
}

INLINE float line_y(TrackLine line, float z)
{
    return fmaf(line.ty, z, line.y);
}

INLINE TrackLine line_through(float x, float y, float z, float tx, float ty)
{
    const TrackLine line = {fmaf(-tx, z, x), fmaf(-ty, z, y), tx, ty};
    return line;
}

INLINE float path_x(ScifiPath path, float z)
{
    const float dz = z - SCIFI_MIDDLE_Z;
    return fmaf(dz, fmaf(dz, fmaf(dz, path.x3, path.x2), path.x1), path.x0);
}

INLINE float path_tx(ScifiPath path, float z)
{
    const float dz = z - SCIFI_MIDDLE_Z;
    return fmaf(dz, fmaf(dz, 3.0f * path.x3, 2.0f * path.x2), path.x1);
}

INLINE float path_y(ScifiPath path, float z)
{
    const float dz = z - SCIFI_MIDDLE_Z;
    return fmaf(dz, fmaf(dz, path.y2, path.y1), path.y0);
}

INLINE float path_ty(ScifiPath path, float z)
{
    return fmaf(z - SCIFI_MIDDLE_Z, 2.0f * path.y2, path.y1);
}

/* The products of powers of tx and the kick, of degree 2, 4 and 6. */
typedef struct {
    float second[3], fourth[5], sixth[7], ty2;
} MagnetTerms;

INLINE float add_terms(float sum, const float *table, const float *terms, uint32_t count)
{
    UNROLL
    for (uint32_t i = 0; i < count; i++)
        sum = fmaf(table[i], terms[i], sum);
    return sum;
}

/* The field's symmetry leaves only terms that are even in ty, and in tx and the kick together. */
INLINE float magnet_series(const float *table, const MagnetTerms *t)
{
    const float ty0 =
        add_terms(add_terms(add_terms(table[0], table + 1, t->second, 3), table + 4, t->fourth, 5), table + 9,
                  t->sixth, 7);
    const float ty2 = add_terms(add_terms(table[16], table + 17, t->second, 3), table + 20, t->fourth, 5);
    const float ty4 = add_terms(table[25], table + 26, t->second, 3);
    return fmaf(t->ty2, fmaf(t->ty2, fmaf(t->ty2, table[29], ty4), ty2), ty0);
}

/* Where a track that enters along `line` goes. Its errors are well below those from scattering. What
 * the caller does not use is not computed. */
INLINE ScifiPath magnet_cross(TrackLine line, float kick)
{
    /* The tables are for tracks from the origin: take the one that meets this one in the magnet. */
    const float tx = clamp_f32(fmaf(line.x, 1.0f / MAGNET_MIDDLE_Z, line.tx), -MAGNET_MAX_TX, MAGNET_MAX_TX);
    const float ty = clamp_f32(fmaf(line.y, 1.0f / MAGNET_MIDDLE_Z, line.ty), -MAGNET_MAX_TY, MAGNET_MAX_TY);
    const float known_kick = clamp_f32(kick, -1.2f, 1.2f);
    const float a = tx * tx, b = tx * known_kick, c = known_kick * known_kick;
    const MagnetTerms terms = {{a, b, c},
                               {a * a, a * b, a * c, b * c, c * c},
                               {a * a * a, a * a * b, a * a * c, a * b * c, a * c * c, b * c * c, c * c * c},
                               ty * ty};
    const ScifiPath path = {fmaf(kick, magnet_series(MAGNET_LEVER, &terms), line_x(line, SCIFI_MIDDLE_Z)),
                            line.tx + kick,
                            kick * magnet_series(MAGNET_X2, &terms),
                            kick * magnet_series(MAGNET_X3, &terms),
                            fmaf(ty, magnet_series(MAGNET_Y0, &terms), line_y(line, SCIFI_MIDDLE_Z)),
                            fmaf(ty, magnet_series(MAGNET_Y1, &terms), line.ty),
                            ty * magnet_series(MAGNET_Y2, &terms),
                            kick * clamp_f32(magnet_series(MAGNET_BEND, &terms), 0.3f, 1.2f)};
    return path;
}

/* The bend of a track that entered along `line`, and is seen with `x` and `tx` at SCIFI_MIDDLE_Z. Its slope
 * and its position each give one, and they suffer from different scatters, so this takes their mean. */
INLINE float magnet_bend(TrackLine line, float x, float tx)
{
    const float kick = tx - line.tx;
    const float miss = x - magnet_cross(line, kick).x0;
    return magnet_cross(line, fmaf(miss, 0.5f / (SCIFI_MIDDLE_Z - MAGNET_MIDDLE_Z), kick)).bend;
}

/* In 1/MeV, and never 0: no momentum is above 10 TeV. `polarity` is -1 for a field that points down. */
INLINE float bend_q_over_p(float bend, float polarity)
{
    return -1e-3f * polarity * (bend < 0.0f ? min_f32(bend, -1e-4f) : max_f32(bend, 1e-4f));
}

INLINE float fringe_series(const float *table, TrackLine line)
{
    const float tx2 = square(line.tx), ty2 = min_f32(square(line.ty), square(MAGNET_MAX_TY));
    return fmaf(ty2, fmaf(ty2, table[3], table[2]), fmaf(tx2, table[1], table[0]));
}

/* How far the fringe field has moved a track of bend 1 from its line, at a z in the UT. */
INLINE float fringe_shift(TrackLine line, float z)
{
    const float dz = z - UT_MIDDLE_Z;
    return fmaf(dz, fmaf(dz, fringe_series(FRINGE_X2, line), fringe_series(FRINGE_X1, line)),
                fringe_series(FRINGE_X0, line));
}

/* And by how much it has changed its tx. */
INLINE float fringe_turn(TrackLine line, float z)
{
    return fmaf(2.0f * (z - UT_MIDDLE_Z), fringe_series(FRINGE_X2, line), fringe_series(FRINGE_X1, line));
}
