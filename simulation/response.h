/* How each detector turns an event's crossings into raw banks. */
#pragma once

#include "formats/bank_versions.h"
#include "formats/encoders.h"
#include "simulation/deposits.h"
#include "simulation/patches.h"
#include "simulation/retina.h"

/* Start zeroed, and reuse for every detector and event. */
typedef struct {
    const SimEvent *event;
    Random random;
    Bytes *body;  /* takes the banks */
    Bytes *links; /* takes a Link for each particle in each hit, of the trackers only */
    Deposits deposits;
    Bytes fired; /* of FiredChannel */
    Bytes superpixels, finds, clusters;
    RetinaGrid grid;
} Response;

void velo_respond(const VeloGeometry *velo, const BankVersions *versions, bool with_superpixels,
                  Response *response);
void ut_respond(const UtGeometry *ut, const Patches *sectors, Response *response);
void scifi_respond(const ScifiGeometry *scifi, const Patches *mats, uint32_t version, Response *response);
void ecal_respond(const CaloGeometry *ecal, uint32_t version, Response *response);
void muon_respond(const MuonGeometry *muon, Response *response);

/* Fill the tables that the two take. */
void ut_list_sectors(const UtGeometry *ut, Patches *sectors);
void scifi_list_mats(const ScifiGeometry *scifi, Patches *mats);

/* For the strips of the UT and the cells of the SciFi. Shares `amount` evenly from `low` to `high`, among the
 * `count` channels from `first` on, channel first + n spanning n to n + 1. */
void response_spread(Response *response, uint32_t particle, double amount, double low, double high,
                     uint32_t first, uint32_t count);
/* Lists the channels that reach `threshold`, with their amounts times `gain`, for an encoder. */
FiredChannel *response_fire(Response *response, double threshold, double gain, size_t *count);
/* Once the encoder has named their hits: credits them to the particles that left at least `least`. */
void response_link(Response *response, double least);

/* Whether memory ran out. */
bool response_failed(const Response *response);
void response_free(Response *response);
