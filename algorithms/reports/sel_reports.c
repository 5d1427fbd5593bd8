/* Gives each accepted event its HltSelReports. The candidates arrive in no particular order, and are sorted
 * here so that the bytes are always the same. */
#include "formats/sel_reports.h"
#include "algorithms/reports/selection_message.h"

#include <stdlib.h>

#define PARAMETERS(X) PACKED_MESSAGES(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

typedef struct {
    Bytes candidates; /* of Selected: those of accepting lines, by line */
    Bytes objects;    /* of Selected: they and their parts, each once, in the bank's order */
    uint32_t n_selections;
    SelReport report;
} Writer;

/* Pairs of vertices come first, then vertices, then tracks. */
static int compare_objects(const void *first, const void *second)
{
    const Selected *one = first, *other = second;
    if (one->n_tracks != other->n_tracks)
        return one->n_tracks > other->n_tracks ? -1 : 1;
    for (uint32_t i = 0; i < one->n_tracks; i++)
        if (one->tracks[i] != other->tracks[i])
            return one->tracks[i] < other->tracks[i] ? -1 : 1;
    return 0;
}

static int compare_candidates(const void *first, const void *second)
{
    const Selected *one = first, *other = second;
    return one->line != other->line ? (one->line < other->line ? -1 : 1) : compare_objects(one, other);
}

static Selected child_of(const Selected *parent, uint32_t which)
{
    Selected child = {.n_tracks = parent->n_tracks / 2};
    memcpy(child.tracks, parent->tracks + which * child.n_tracks, child.n_tracks * sizeof(uint32_t));
    memcpy(child.vertices[0], parent->vertices[which], sizeof child.vertices[0]);
    return child;
}

static void add_with_parts(Bytes *objects, Selected object)
{
    bytes_append(objects, &object, sizeof object);
    for (uint32_t which = 0; which < 2 && object.n_tracks > 1; which++)
        add_with_parts(objects, child_of(&object, which));
}

static void sort_and_drop_repeats(Bytes *list, int (*compare)(const void *, const void *))
{
    Selected *items = (Selected *)list->data;
    const size_t count = list->size / sizeof *items;
    size_t n_kept = count > 0;
    if (count > 1)
        qsort(items, count, sizeof *items, compare);
    for (size_t i = 1; i < count; i++)
        if (compare(&items[n_kept - 1], &items[i]) != 0)
            items[n_kept++] = items[i];
    list->size = n_kept * sizeof *items;
}

static void link_to(Writer *writer, Selected object)
{
    const Selected *objects = (const Selected *)writer->objects.data;
    const Selected *found =
        bsearch(&object, objects, writer->objects.size / sizeof object, sizeof object, compare_objects);
    sel_report_add_links(&writer->report, &(uint32_t){writer->n_selections + (uint32_t)(found - objects)}, 1);
}

static void fill_report(Writer *writer, Events events, uint32_t event, const SelectedTrack *tracks)
{
    const Selected *candidates = (const Selected *)writer->candidates.data;
    const size_t count = candidates ? writer->candidates.size / sizeof *candidates : 0;
    size_t next = 0;
    sel_report_clear(&writer->report);
    FOR_EACH_ACCEPTING_LINE (line, events, event) {
        sel_report_add_object(&writer->report, CLASS_SELECTION, &(float){(float)(line + 1)}, 1);
        for (; next < count && candidates[next].line == line; next++)
            link_to(writer, candidates[next]);
    }
    for (size_t i = 0; tracks && i < writer->objects.size / sizeof(Selected); i++) {
        const Selected *object = (const Selected *)writer->objects.data + i;
        if (object->n_tracks > 1) {
            static const float unfitted[VERTEX_NUMBERS];
            sel_report_add_object(&writer->report, CLASS_VERTEX,
                                  object->n_tracks == 2 ? object->vertices[0] : unfitted, VERTEX_NUMBERS);
            link_to(writer, child_of(object, 0));
            link_to(writer, child_of(object, 1));
            continue;
        }
        while (tracks->index != object->tracks[0])
            tracks++;
        sel_report_add_object(&writer->report, CLASS_TRACK, tracks->numbers, TRACK_NUMBERS);
        sel_report_add_links(&writer->report, tracks->ids, tracks->n_ids);
    }
}

/* False if the bank cannot hold it. Without a message the selections have no candidates. */
static bool write_report(Writer *writer, Events events, uint32_t event, const uint32_t *message, Bytes *out)
{
    const SelectedTrack *tracks = NULL;
    writer->candidates.size = writer->objects.size = 0;
    if (message) {
        const SelectionHeader *header = (const SelectionHeader *)message;
        const Selected *candidates = (const Selected *)(header + 1);
        tracks = (const SelectedTrack *)(candidates + header->n_candidates);
        for (uint32_t c = 0; c < header->n_candidates; c++) {
            if (event_is_accepted(events, event, candidates[c].line)) {
                bytes_append(&writer->candidates, &candidates[c], sizeof *candidates);
                add_with_parts(&writer->objects, candidates[c]);
            }
        }
    }
    sort_and_drop_repeats(&writer->candidates, compare_candidates);
    sort_and_drop_repeats(&writer->objects, compare_objects);
    out->failed |= writer->candidates.failed || writer->objects.failed;
    if (!out->failed)
        fill_report(writer, events, event, tracks);
    out->failed |= writer->report.objects.failed || writer->report.links.failed;
    return out->failed || sel_report_append(&writer->report, out);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Writer writer = {0};
    bool failed = false;
    FOR_EACH_EVENT (event, a->events) {
        Bytes *out = call_attachment(call, event);
        writer.n_selections = event_count_lines(a->events, event);
        if (writer.n_selections > 0 &&
            !write_report(&writer, a->events, event, message_of(a->packed_messages, event), out)) {
            event_mark(a->events, event, MARK_REPORT_CUT);
            write_report(&writer, a->events, event, NULL, out);
        }
        failed |= out->failed;
    }
    bytes_free(&writer.candidates);
    bytes_free(&writer.objects);
    sel_report_free(&writer.report);
    return failed ? FAIL(err, "out of host memory") : STATUS_OK;
}

ALGORITHM(sel_reports, PARAMETERS, .description = "Writes HltSelReports for each accepted event",
          .role = ROLE_REPORT, .run = run)
