#include "formats/event_banks.h"
#include "formats/faults.h"
#include "formats/odin.h"
#include "framework/algorithm.h"

#define PARAMETERS(X)                                   \
    X(HOST_INPUT, uint32_t, odin_banks, "the raw bank") \
    X(HOST_OUTPUT, Odin, odin, "each event's identity")
DECLARE_PARAMETERS(PARAMETERS);

static Fault decode(const uint32_t *banks, Odin *odin)
{
    *odin = (Odin){0};
    if (event_banks_count(banks) != 1)
        return event_banks_count(banks) ? FAULT_DUPLICATE : FAULT_MISSING;
    const EventBank bank = event_bank(banks, 0);
    if (bank.n_bytes != ODIN_WORDS * sizeof(uint32_t))
        return FAULT_LENGTH;
    return odin_decode(bank.words, bank.version, odin) ? N_FAULTS : FAULT_VERSION;
}

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_per_event(call, ARG_odin);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const Fault fault = decode(SHARE(a->odin_banks, event), &a->odin[event]);
        if (fault != N_FAULTS)
            event_mark(a->events, event, fault_mark(DETECTOR_ODIN, fault));
    }
    return STATUS_OK;
}

ALGORITHM(odin_decode, PARAMETERS, .description = "Reads each event's identity", .set_sizes = set_sizes,
          .run = run)
