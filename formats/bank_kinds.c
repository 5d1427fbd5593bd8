#include "formats/bank_kinds.h"

#include "formats/event_banks.h"

#include <stdio.h>
#include <stdlib.h>

#define AS_KIND_NAME(kind, name, detector) name,
#define AS_KIND_DETECTOR(kind, name, detector) detector,
const char *const BANK_KIND_NAMES[N_BANK_KINDS + 1] = {BANK_KINDS(AS_KIND_NAME) NULL};
static const Detector KIND_DETECTORS[] = {BANK_KINDS(AS_KIND_DETECTOR)};

void fault_mark_name(uint32_t mark, char *out, size_t size)
{
#define AS_TEXT(name, text) text,
    static const char *const detectors[] = {DETECTORS(AS_TEXT)}, *const faults[] = {FAULTS(AS_TEXT)};
    snprintf(out, size, "%s.%s", detectors[mark / N_FAULTS], faults[mark % N_FAULTS]);
}

/* N_BANK_KINDS for a bank that the trigger does not read. */
static BankKind bank_kind(const Bank *bank)
{
    switch (bank->type) {
    case BANK_ODIN:
        return KIND_ODIN;
    case BANK_VELO_RETINA:
        return KIND_VELO_RETINA;
    case BANK_VELO_SUPERPIXEL:
    case BANK_VELO_SUPERPIXEL_OLD:
        return KIND_VELO_SUPERPIXEL;
    case BANK_UT:
        return KIND_UT;
    case BANK_SCIFI:
        return KIND_SCIFI;
    case BANK_MUON:
    case BANK_MUON_ERROR:
        return KIND_MUON;
    case BANK_ECAL_PACKED:
        return KIND_ECAL;
    case BANK_CALO:
        return bits_get(bank->source, SOURCE_SYSTEM) == SYSTEM_HCAL ? N_BANK_KINDS : KIND_ECAL;
    case BANK_TRUTH_PARTICLES:
        return KIND_TRUTH_PARTICLES;
    case BANK_TRUTH_PVS:
        return KIND_TRUTH_PVS;
    default:
        return N_BANK_KINDS;
    }
}

/* The detector whose board sent this bank in place of its data; N_DETECTORS if it is no such bank. */
static Detector error_bank_detector(const Bank *bank)
{
    const uint32_t system = bits_get(bank->source, SOURCE_SYSTEM);
    const bool readout_error =
        (bank->type >= 89 && bank->type <= 96) || bank->type == 100 || bank->type == 101;
    if (bank->type == BANK_VELO_ERROR ||
        (readout_error && (system == SYSTEM_VELO_A || system == SYSTEM_VELO_C)))
        return DETECTOR_VELO;
    if (bank->type == BANK_UT_ERROR || (readout_error && (system == SYSTEM_UT_A || system == SYSTEM_UT_C)))
        return DETECTOR_UT;
    if (bank->type == BANK_SCIFI_ERROR ||
        (readout_error && (system == SYSTEM_SCIFI_A || system == SYSTEM_SCIFI_C)))
        return DETECTOR_SCIFI;
    if (readout_error && (system == SYSTEM_MUON_A || system == SYSTEM_MUON_C))
        return DETECTOR_MUON;
    if ((bank->type == BANK_CALO_ERROR && system != SYSTEM_HCAL) || (readout_error && system == SYSTEM_ECAL))
        return DETECTOR_ECAL;
    return readout_error && system == SYSTEM_ODIN ? DETECTOR_ODIN : N_DETECTORS;
}

static void mark(SortedBanks *sorted, Detector detector, Fault fault)
{
    sorted->marks |= (uint64_t)1 << fault_mark(detector, fault);
}

static void note_error_bank(SortedBanks *sorted, const Bank *bank, uint32_t wanted)
{
    const Detector detector = error_bank_detector(bank);
    for (int kind = 0; kind < N_BANK_KINDS && detector != N_DETECTORS; kind++)
        if (wanted >> kind & 1 && KIND_DETECTORS[kind] == detector)
            mark(sorted, detector, FAULT_ERROR_BANK);
}

static int by_source_then_position(const void *one, const void *other)
{
    const Bank *a = one, *b = other;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return (a->payload > b->payload) - (a->payload < b->payload);
}

static void order_by_source(SortedBanks *sorted, BankKind kind)
{
    Bank *banks = (Bank *)sorted->banks[kind].data;
    const size_t count = banks_count(sorted, kind);
    qsort(banks, count, sizeof *banks, by_source_then_position);
    size_t n_kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (banks[i].source != banks[n_kept - 1].source) {
            banks[n_kept++] = banks[i];
        } else {
            mark(sorted, KIND_DETECTORS[kind], FAULT_DUPLICATE);
            sorted->payload_words[kind] -= pad4(banks[i].size) / 4;
        }
    }
    sorted->banks[kind].size = n_kept * sizeof *banks;
}

/* A time-alignment record holds several crossings; the trigger decides on the central one. */
static Status select_central_crossing(Cursor *body, Error *err)
{
    Cursor rest = *body;
    Bank first;
    if (!bank_next(&rest, &first) || first.type != BANK_TIME_ALIGNMENT)
        return STATUS_OK;
    Cursor crossings = cursor_over(first.payload, first.size);
    while (cursor_left(&crossings) >= 3 * sizeof(uint32_t)) {
        const uint32_t number = cursor_u32(&crossings), offset = cursor_u32(&crossings);
        const uint32_t size = cursor_u32(&crossings);
        if (number == 0 && offset <= cursor_left(&rest) && size <= cursor_left(&rest) - offset) {
            body->position = rest.position + offset;
            body->size = body->position + size;
            return STATUS_OK;
        }
    }
    return FAIL(err, "its time-alignment header has no sound central crossing");
}

Status banks_sort(SortedBanks *sorted, Cursor body, uint32_t wanted, Error *err)
{
    int last_source[N_BANK_KINDS];
    uint32_t unordered = 0;
    sorted->marks = 0;
    sorted->has_stamp = false;
    for (int kind = 0; kind < N_BANK_KINDS; kind++) {
        sorted->banks[kind].size = sorted->payload_words[kind] = 0;
        last_source[kind] = -1;
    }
    TRY(select_central_crossing(&body, err));
    for (Bank bank; bank_next(&body, &bank);) {
        const BankKind kind = bank_kind(&bank);
        if (kind == N_BANK_KINDS) {
            note_error_bank(sorted, &bank, wanted);
            sorted->has_stamp |= geometry_stamp_read(&bank, &sorted->stamp);
        } else if (wanted >> kind & 1) {
            Bank *kept = bytes_extend(&sorted->banks[kind], sizeof bank);
            if (!kept)
                return FAIL_NO_MEMORY(err);
            *kept = bank;
            sorted->payload_words[kind] += pad4(bank.size) / 4;
            unordered |= (uint32_t)(bank.source <= last_source[kind]) << kind;
            last_source[kind] = bank.source;
        }
    }
    if (body.failed)
        return FAIL(err, "no sound bank at byte %zu of its body", body.position);
    for (BankKind kind = 0; kind < N_BANK_KINDS; kind++)
        if (unordered >> kind & 1)
            order_by_source(sorted, kind);
    return STATUS_OK;
}

size_t banks_count(const SortedBanks *sorted, BankKind kind)
{
    return sorted->banks[kind].size / sizeof(Bank);
}

size_t banks_packed_words(const SortedBanks *sorted, BankKind kind)
{
    return event_banks_table_words((uint32_t)banks_count(sorted, kind)) + sorted->payload_words[kind];
}

void banks_pack(const SortedBanks *sorted, BankKind kind, uint32_t *out)
{
    const Bank *banks = (const Bank *)sorted->banks[kind].data;
    const uint32_t count = (uint32_t)banks_count(sorted, kind);
    uint32_t *ends = out + 1, *sources = ends + count + 1;
    uint32_t begin = 4 * event_banks_table_words(count);
    out[0] = count;
    ends[0] = begin;
    for (uint32_t i = 0; i < count; i++) {
        const Bank *bank = &banks[i];
        sources[i / 2] = i % 2 ? sources[i / 2] | (uint32_t)bank->source << 16 : bank->source;
        ends[i + 1] = bits_put(begin + bank->size, BANK_END_BYTES) |
                      bits_put(min_u32(bank->version, 31), BANK_END_VERSION) |
                      bits_put(bank->type == BANK_MUON_ERROR, BANK_END_FLAGGED);
        memcpy(out + begin / 4, bank->payload, pad4(bank->size));
        begin += pad4(bank->size);
    }
}

void banks_free(SortedBanks *sorted)
{
    for (int kind = 0; kind < N_BANK_KINDS; kind++)
        bytes_free(&sorted->banks[kind]);
}
