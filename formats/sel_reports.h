/* HltSelReports: which candidates each accepting line selected, as numbered objects that point to others. */
#pragma once

#include "formats/banks.h"

enum { CLASS_SELECTION = 1, CLASS_CLUSTER = 2003, CLASS_TRACK = 10010, CLASS_VERTEX = 10030 };
enum { MAX_OBJECT_NUMBERS = 8 };

/* A selection has its line's ID as its number; a vertex x, y, z and chi2; a track z, x, y, tx, ty, q/p,
 * chi2/ndof and ndof. A track's links are LHCbIDs, and the others' are object numbers. */
typedef struct {
    uint32_t class_id;
    uint32_t first_link, n_links;
    uint32_t n_numbers;
    float numbers[MAX_OBJECT_NUMBERS];
} ReportObject;

/* Start zeroed, and reuse for every event. Objects of one class are next to each other. */
typedef struct {
    Bytes objects; /* of ReportObject */
    Bytes links;   /* of uint32_t */
} SelReport;

static inline uint32_t sel_report_count(const SelReport *report)
{
    return (uint32_t)(report->objects.size / sizeof(ReportObject));
}

static inline const ReportObject *sel_report_object(const SelReport *report, uint32_t number)
{
    return (const ReportObject *)report->objects.data + number;
}

static inline uint32_t sel_report_link(const SelReport *report, const ReportObject *object, uint32_t index)
{
    return ((const uint32_t *)report->links.data)[object->first_link + index];
}

void sel_report_clear(SelReport *report);
void sel_report_add_object(SelReport *report, uint32_t class_id, const float *numbers, uint32_t n_numbers);
/* To the last object. */
void sel_report_add_links(SelReport *report, const uint32_t *links, uint32_t count);
/* False, with nothing added, if the report is too long for a bank. */
bool sel_report_append(const SelReport *report, Bytes *body);
/* Every link of a report that was read is valid. Numbers beyond MAX_OBJECT_NUMBERS are left out. */
Status sel_report_read(SelReport *report, const Bank *bank, Error *err);
void sel_report_free(SelReport *report);
