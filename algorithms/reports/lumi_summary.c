/* Gives its HltLumiSummary to each event that a luminosity line accepts. The muon channels are counted here,
 * from the raw banks, because the decoded hits are already crossed. */
#include "algorithms/muon/banks.h"
#include "algorithms/reports/luminosity_message.h"
#include "formats/odin.h"
#include "framework/plan.h"

#define PARAMETERS(X)                                                 \
    X(HOST_INPUT, Odin, odin, "each event's identity")                \
    X(HOST_INPUT, uint32_t, muon_banks, "the raw banks")              \
    X(HOST_INPUT, uint8_t, passes_gec, "the global event cut's list") \
    PACKED_MESSAGES(X, HOST_INPUT)                                    \
    X(CONSTANT, MuonGeometry, muon, "the cabling")                    \
    X(CONSTANT, uint32_t, lumi_lines, "a bit for each line")          \
    X(PROPERTY, uint32_t, routing_bit, "the one that luminosity lines set", 1)
DECLARE_PARAMETERS(PARAMETERS);

enum { BUNCHES_PER_ORBIT = 3564, BUNCHES_PER_MILLISECOND = 40078, MAX_BANK_CHANNELS = 4096 };

static void count_time(const Odin *odin, double *counters)
{
    const uint64_t crossing = (uint64_t)BUNCHES_PER_ORBIT * odin->orbit + odin->bunch;
    const uint64_t start =
        ((uint64_t)odin->time_high << 32 | odin->time_low) - 1000 * crossing / BUNCHES_PER_MILLISECOND;
    counters[LUMI_T0Low] = (uint32_t)start;
    counters[LUMI_T0High] = (uint32_t)(start >> 32);
    counters[LUMI_BCIDLow] = (uint32_t)crossing;
    counters[LUMI_BCIDHigh] = (uint32_t)(crossing >> 32);
    counters[LUMI_BXType] = odin->crossing_type;
}

static void count_muon_channels(const MuonGeometry *geometry, const uint32_t *banks, double *counters)
{
    for (int i = LUMI_MuonHitsM2R1; i <= LUMI_MuonHitsM4R4; i++)
        counters[i] = event_banks_count(banks) ? 0 : NAN;
    for (uint32_t b = 0; b < event_banks_count(banks); b++) {
        uint32_t codes[MAX_BANK_CHANNELS], count = 0;
        muon_read_bank(geometry, event_bank(banks, b), (CodeList){codes, &count, MAX_BANK_CHANNELS});
        for (uint32_t i = 0; i < min_u32(count, MAX_BANK_CHANNELS); i++) {
            const uint32_t tile = geometry->address_tiles[bits_get(codes[i], MUON_CODE_ADDRESS)];
            const uint32_t counter = LUMI_MuonHitsM2R1 + bits_get(tile, MUON_TILE_ZONE) / MUON_QUARTERS;
            if (tile != 0 && counter <= LUMI_MuonHitsM4R4)
                counters[counter]++;
        }
    }
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        uint32_t accepted = 0;
        for (uint32_t word = RESULT_DECISIONS; word < a->events.result_words; word++)
            accepted |= event_results(a->events, event)[word] & a->lumi_lines[word - RESULT_DECISIONS];
        if (!accepted)
            continue;
        const uint32_t *message = message_of(a->packed_messages, event);
        double counters[N_LUMI_COUNTERS];
        for (uint32_t i = 0; i < N_LUMI_COUNTERS; i++)
            counters[i] = message ? (int32_t)message[i] / (double)lumi_message_scale(i) : NAN;
        count_time(&a->odin[event], counters);
        counters[LUMI_GEC] = a->passes_gec[event];
        count_muon_channels(a->muon, SHARE(a->muon_banks, event), counters);
        lumi_summary_append(counters, call_attachment(call, event));
        if (call_attachment(call, event)->failed)
            return FAIL(err, "out of host memory");
    }
    return STATUS_OK;
}

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    const Plan *plan = setup_plan(setup);
    uint32_t lines[MAX_ENTRIES / 32] = {0};
    if (a->routing_bit >= MAX_ROUTING_BITS)
        return FAIL_USAGE(err, "routing_bit must be below %d", MAX_ROUTING_BITS);
    for (uint32_t i = 0; i < plan->n_lines; i++)
        lines[i / 32] |= (plan->lines[i].routing_bits[a->routing_bit / 32] >> a->routing_bit % 32 & 1)
                         << i % 32;
    TRY(setup_constant(setup, ARG_lumi_lines, lines, COUNT_OF(lines), err));
    return setup_muon_geometry(setup, ARG_muon, err);
}

ALGORITHM(lumi_summary, PARAMETERS, .description = "Writes HltLumiSummary for each luminosity event",
          .role = ROLE_REPORT, .prepare = prepare, .run = run)
