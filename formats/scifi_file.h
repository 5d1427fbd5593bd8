/* What the reader and the writer of scifi_geometry.bin share. */
#pragma once

#include "formats/scifi.h"

/* The file opens with these counts. */
enum { SCIFI_HEADER_WORDS = 5 + SCIFI_QUARTERS + 2 };
void scifi_file_header(uint32_t words[SCIFI_HEADER_WORDS]);

/* In the link map of versions 1 and 3. */
enum { SCIFI_FILE_NO_LINK = 0x3800 };

/* It has an array of each of these, by mat slot. */
enum {
    SCIFI_MIRROR_X,
    SCIFI_MIRROR_Y,
    SCIFI_MIRROR_Z,
    SCIFI_ACROSS_X,
    SCIFI_ACROSS_Y,
    SCIFI_ACROSS_Z,
    SCIFI_FIRST_U,
    SCIFI_HALF_PITCH,
    SCIFI_DIE_GAP,
    SCIFI_SIPM_PITCH,
    SCIFI_DXDY,
    SCIFI_DZDY,
    SCIFI_LENGTH_Y,
    SCIFI_COLUMNS,
};
