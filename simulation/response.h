/* How each detector turns an event's crossings into raw banks. */
#pragma once

#include "formats/bank_versions.h"
#include "formats/encoders.h"
#include "simulation/links.h"
#include "simulation/patches.h"
#include "simulation/retina.h"

/* Start zeroed, and reuse for every detector and event. */
typedef struct {
    const SimEvent *event;
    Random random;
    Bytes *body;    /* takes the banks */
    Bytes *links;   /* takes a Link for each particle in each hit, of the trackers only */
    Bytes fired;    /* of FiredChannel */
    Bytes channels; /* of Link: the fired pixels, or one for each FiredChannel */
    Bytes superpixels, finds, clusters, scratch;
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

/* The strips of a UT sector, or the cells of a SciFi die: channel first + n spans n to n + 1. */
typedef struct {
    uint32_t first, count;
    double threshold; /* in the encoder's units */
} Comb;

/* Shares `amount` evenly from `low` to `high`, and fires the channels that get enough. */
void response_spread(Response *response, Comb comb, uint32_t particle, double amount, double low,
                     double high);
/* Once an encoder has named the fired channels' hits: credits each to its particle. */
void response_link(Response *response);

/* Whether memory ran out. */
bool response_failed(const Response *response);
void response_free(Response *response);
