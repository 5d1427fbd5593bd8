/* Each line's rate, its exclusive rate and, with truth, its efficiency for signal. */
#pragma once

#include "app/ledger.h"

#include <cJSON.h>

void rates_report(const Ledger *ledger, FILE *text, cJSON *summary);
