/* Reads Allen's model files. A key with "weight" or "bias" in it belongs to the layer whose number is its
 * last field but one, as in "sigmanet.nn.2.bias"; the layers follow in the order of their numbers. */
#include "algorithms/vertices/two_track_network.h"

#include <cJSON.h>
#include <stdlib.h>

/* -1 if it is no such key. */
static long layer_number(const cJSON *item, const char *word)
{
    const char *end = strrchr(item->string, '.'), *field = end;
    if (!end || !strstr(item->string, word))
        return -1;
    while (field > item->string && field[-1] != '.')
        field--;
    char *after;
    const long number = strtol(field, &after, 10);
    return after == end && after != field ? number : -1;
}

/* That of the lowest layer after `previous`, or NULL. */
static const cJSON *next_item(const cJSON *document, const char *word, long previous)
{
    const cJSON *item, *best = NULL;
    cJSON_ArrayForEach (item, document)
        if (layer_number(item, word) > previous &&
            (!best || layer_number(item, word) < layer_number(best, word)))
            best = item;
    return best;
}

static bool read_number(const cJSON *item, float *out)
{
    const bool is_sound = cJSON_IsNumber(item) && fabs(item->valuedouble) < 1e6;
    *out = is_sound ? (float)item->valuedouble : 0;
    return is_sound;
}

static bool read_row(const cJSON *bias, const cJSON *row, uint32_t n_inputs, Bytes *weights)
{
    float value;
    bool is_sound =
        read_number(bias, &value) && cJSON_IsArray(row) && cJSON_GetArraySize(row) == (int)n_inputs;
    BYTES_PUT(weights, float, value);
    for (const cJSON *item = is_sound ? row->child : NULL; item; item = item->next) {
        is_sound &= read_number(item, &value);
        BYTES_PUT(weights, float, value);
    }
    return is_sound;
}

static Status read_layer(const cJSON *rows, const cJSON *biases, TwoTrackNetwork *network, Bytes *weights,
                         Error *err)
{
    const int width = cJSON_IsArray(rows) ? cJSON_GetArraySize(rows) : 0;
    const uint32_t n_inputs = network->n_layers ? network->widths[network->n_layers - 1] : TWO_TRACK_INPUTS;
    if (width < 1 || width > TWO_TRACK_MAX_WIDTH || network->n_layers == TWO_TRACK_MAX_LAYERS)
        return FAIL(err, "expected 1 to %d rows, in one of at most %d layers", TWO_TRACK_MAX_WIDTH,
                    TWO_TRACK_MAX_LAYERS);
    if (!cJSON_IsArray(biases) || layer_number(biases, "bias") != layer_number(rows, "weight") ||
        cJSON_GetArraySize(biases) != width)
        return FAIL(err, "the layer needs a \"bias\" of %d numbers", width);
    for (int i = 0; i < width; i++)
        if (!read_row(cJSON_GetArrayItem(biases, i), cJSON_GetArrayItem(rows, i), n_inputs, weights))
            return FAIL(err, "row %d: expected %u weights and a bias, all numbers below 1e6", i + 1,
                        n_inputs);
    network->widths[network->n_layers++] = (uint32_t)width;
    return weights->failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}

static Status read_document(const cJSON *document, TwoTrackNetwork *network, Bytes *weights, Error *err)
{
    if (!cJSON_IsObject(document))
        return FAIL(err, "not a JSON object");
    long layer = -1;
    for (const cJSON *rows; (rows = next_item(document, "weight", layer));
         layer = layer_number(rows, "weight"))
        TRY_AT(read_layer(rows, next_item(document, "bias", layer), network, weights, err), err, "%.200s",
               rows->string);
    if (network->n_layers == 0 || network->widths[network->n_layers - 1] != 1)
        return FAIL(err, "expected layers such as \"sigmanet.nn.0.weight_orig\", the last with one row");
    if (!read_number(cJSON_GetArrayItem(cJSON_GetObjectItem(document, "sigmanet.sigma"), 0), &network->slope))
        return FAIL(err, "expected \"sigmanet.sigma\": [NUMBER]");
    if (!read_number(cJSON_GetObjectItem(document, "nominal_cut"), &network->threshold))
        return FAIL(err, "expected the model's threshold, \"nominal_cut\": NUMBER");
    return STATUS_OK;
}

Status two_track_network_read(const Bytes *file, TwoTrackNetwork *network, Bytes *weights, Error *err)
{
    cJSON *document = cJSON_ParseWithLength((const char *)file->data, file->size);
    *network = (TwoTrackNetwork){0};
    const Status status = read_document(document, network, weights, err);
    cJSON_Delete(document);
    return status;
}
