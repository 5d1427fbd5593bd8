/* The bank is a header of ten words and five sub-banks. All but that of the hits start with a word that holds
 * their length and their count. */
#include "formats/sel_reports.h"

#include "formats/bits.h"

enum { SEL_REPORTS_VERSION = 11, SEL_REPORTS_SOURCE = 0x2000, HEADER_WORDS = 10, MAX_SUB_BANKS = 8 };
enum { SUB_HITS, SUB_TYPES, SUB_STRUCTURE, SUB_EXTRA, SUB_NUMBERS, N_SUB_BANKS };
static const uint32_t STORED_ORDER[N_SUB_BANKS] = {SUB_TYPES, SUB_STRUCTURE, SUB_EXTRA, SUB_NUMBERS,
                                                   SUB_HITS};

void sel_report_clear(SelReport *report)
{
    report->objects.size = report->links.size = 0;
}

void sel_report_add_object(SelReport *report, uint32_t class_id, const float *numbers, uint32_t n_numbers)
{
    ReportObject object = {class_id, (uint32_t)(report->links.size / sizeof(uint32_t)), 0, n_numbers};
    memcpy(object.numbers, numbers, n_numbers * sizeof(float));
    bytes_append(&report->objects, &object, sizeof object);
}

void sel_report_add_links(SelReport *report, const uint32_t *links, uint32_t count)
{
    bytes_append(&report->links, links, count * sizeof *links);
    if (!report->objects.failed && !report->links.failed)
        ((ReportObject *)report->objects.data)[sel_report_count(report) - 1].n_links += count;
}

void sel_report_free(SelReport *report)
{
    bytes_free(&report->objects);
    bytes_free(&report->links);
}

typedef struct {
    uint32_t n_classes, n_tracks;
    size_t begin[N_SUB_BANKS], length[N_SUB_BANKS], n_words;
} Layout;

static bool ends_class(const SelReport *report, uint32_t i)
{
    return i + 1 == sel_report_count(report) ||
           sel_report_object(report, i + 1)->class_id != sel_report_object(report, i)->class_id;
}

static Layout layout_of(const SelReport *report)
{
    const uint32_t count = sel_report_count(report);
    Layout layout = {.n_words = HEADER_WORDS};
    size_t n_halves = 0, n_numbers = 0, n_ids = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ReportObject *object = sel_report_object(report, i);
        const bool is_track = object->class_id == CLASS_TRACK;
        layout.n_classes += ends_class(report, i);
        layout.n_tracks += is_track;
        n_halves += 1 + (is_track ? 1 : object->n_links);
        n_ids += is_track ? object->n_links : 0;
        n_numbers += object->n_numbers;
    }
    layout.length[SUB_TYPES] = 1 + layout.n_classes;
    layout.length[SUB_STRUCTURE] = 1 + (n_halves + 1) / 2;
    layout.length[SUB_EXTRA] = 2 + count / 4;
    layout.length[SUB_NUMBERS] = 2 + count / 4 + n_numbers;
    layout.length[SUB_HITS] = 1 + layout.n_tracks / 2 + n_ids;
    for (int k = 0; k < N_SUB_BANKS; k++) {
        layout.begin[STORED_ORDER[k]] = layout.n_words;
        layout.n_words += layout.length[STORED_ORDER[k]];
    }
    return layout;
}

static void put_half(uint32_t *words, uint32_t index, uint32_t value)
{
    words[index / 2] |= value << 16 * (index % 2);
}

static void put_objects(const SelReport *report, const Layout *layout, uint32_t *words)
{
    uint32_t *types = words + layout->begin[SUB_TYPES] + 1, *hits = words + layout->begin[SUB_HITS];
    uint32_t *structure = words + layout->begin[SUB_STRUCTURE] + 1;
    uint32_t *sizes = words + layout->begin[SUB_NUMBERS] + 1,
             *numbers = sizes + 1 + sel_report_count(report) / 4;
    uint32_t n_halves = 0, n_lists = 0, hits_end = 1 + layout->n_tracks / 2;
    put_half(hits, 0, layout->n_tracks);
    for (uint32_t i = 0; i < sel_report_count(report); i++) {
        const ReportObject *object = sel_report_object(report, i);
        if (ends_class(report, i))
            *types++ = object->class_id << 16 | (i + 1);
        sizes[i / 4] |= object->n_numbers << 8 * (i % 4);
        memcpy(numbers, object->numbers, object->n_numbers * sizeof(float));
        numbers += object->n_numbers;
        if (object->class_id == CLASS_TRACK) {
            put_half(structure, n_halves++, 1 << 1 | 1);
            put_half(structure, n_halves++, n_lists++);
            for (uint32_t k = 0; k < object->n_links; k++)
                hits[hits_end++] = sel_report_link(report, object, k);
            put_half(hits, n_lists, hits_end);
        } else {
            put_half(structure, n_halves++, object->n_links << 1);
            for (uint32_t k = 0; k < object->n_links; k++)
                put_half(structure, n_halves++, sel_report_link(report, object, k));
        }
    }
}

bool sel_report_append(const SelReport *report, Bytes *body)
{
    const Layout layout = layout_of(report);
    uint32_t words[BANK_MAX_PAYLOAD / 4];
    if (layout.n_words > COUNT_OF(words))
        return false;
    memset(words, 0, layout.n_words * sizeof *words);
    words[0] = (uint32_t)layout.n_words;
    words[1] = N_SUB_BANKS;
    for (uint32_t k = 0; k < N_SUB_BANKS; k++) {
        const uint32_t id = STORED_ORDER[k],
                       count = id == SUB_TYPES ? layout.n_classes : sel_report_count(report);
        words[1] |= id << 3 * (k + 1);
        words[2 + k] = (uint32_t)(layout.begin[id] + layout.length[id]);
        words[layout.begin[id]] = id == SUB_HITS ? 0 : (uint32_t)layout.length[id] << 16 | count;
    }
    put_objects(report, &layout, words);
    bank_append(body, BANK_SEL_REPORTS, SEL_REPORTS_VERSION, SEL_REPORTS_SOURCE, words,
                layout.n_words * sizeof *words);
    return true;
}

static bool split_sub_banks(const Bank *bank, Cursor *subs)
{
    Cursor header = cursor_over(bank->payload, bank->size);
    const size_t n_words = cursor_u32(&header);
    const uint32_t ids = cursor_u32(&header);
    size_t begin = HEADER_WORDS;
    for (uint32_t k = 0; k < (ids & 7); k++) {
        const size_t end = cursor_u32(&header);
        if (end < begin || end > n_words || 4 * n_words > bank->size)
            return false;
        subs[ids >> 3 * (k + 1) & 7] = cursor_over(bank->payload + 4 * begin, 4 * (end - begin));
        begin = end;
    }
    return !header.failed;
}

/* Lists are taken in order, as they are written: a bank that used one twice could ask for any memory. */
static bool read_hit_list(SelReport *report, Cursor hits, uint32_t list, uint32_t *n_taken)
{
    const uint32_t n_lists = cursor_u16(&hits);
    if (list >= n_lists || list < *n_taken)
        return false;
    *n_taken = list + 1;
    cursor_take(&hits, list ? list - 1 : 0, sizeof(uint16_t));
    const size_t begin = list ? cursor_u16(&hits) : 1 + n_lists / 2, end = cursor_u16(&hits);
    if (hits.failed || begin > end || 4 * end > hits.size || report->links.size > 4 * BANK_MAX_PAYLOAD)
        return false;
    hits.position = 4 * begin;
    for (size_t i = begin; i < end; i++)
        sel_report_add_links(report, &(uint32_t){cursor_u32(&hits)}, 1);
    return true;
}

static bool read_links(SelReport *report, Cursor *subs, bool is_track, uint32_t count, uint32_t *n_lists)
{
    const uint32_t head = cursor_u16(&subs[SUB_STRUCTURE]);
    for (uint32_t k = 0; k < head >> 1; k++) {
        const uint32_t entry = cursor_u16(&subs[SUB_STRUCTURE]);
        if (subs[SUB_STRUCTURE].failed || (head & 1) != is_track)
            return false;
        if (is_track ? !read_hit_list(report, subs[SUB_HITS], entry, n_lists) : entry >= count)
            return false;
        sel_report_add_links(report, &entry, !is_track);
    }
    return !subs[SUB_STRUCTURE].failed;
}

static bool read_objects(SelReport *report, Cursor *subs)
{
    const uint32_t n_classes = cursor_u32(&subs[SUB_TYPES]) & 0xFFFF;
    const uint32_t count = cursor_u32(&subs[SUB_STRUCTURE]) & 0xFFFF;
    Cursor *values = &subs[SUB_NUMBERS];
    const bool agrees = (cursor_u32(values) & 0xFFFF) == count;
    const uint8_t *sizes = cursor_take(values, 1 + count / 4, sizeof(uint32_t));
    uint32_t i = 0, n_lists = 0;
    for (uint32_t kind = 0; agrees && sizes && kind < n_classes; kind++) {
        const uint32_t word = cursor_u32(&subs[SUB_TYPES]);
        for (; i < (word & 0xFFFF) && i < count; i++) {
            float numbers[UINT8_MAX];
            cursor_read(values, numbers, sizes[i] * sizeof(float));
            sel_report_add_object(report, word >> 16, numbers, min_u32(sizes[i], MAX_OBJECT_NUMBERS));
            if (!read_links(report, subs, word >> 16 == CLASS_TRACK, count, &n_lists))
                return false;
        }
    }
    return agrees && i == count && !values->failed && !subs[SUB_TYPES].failed;
}

Status sel_report_read(SelReport *report, const Bank *bank, Error *err)
{
    Cursor subs[MAX_SUB_BANKS] = {0};
    sel_report_clear(report);
    if (!split_sub_banks(bank, subs))
        return FAIL(err, "HltSelReports: its sub-banks do not lie within it");
    if (!read_objects(report, subs))
        return FAIL(err, "HltSelReports: its objects contradict its counts");
    return report->objects.failed || report->links.failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}
