/* The counters of signal_validator, which the rate table prints. */
#pragma once

enum {
    SIGNAL_DECAYS,      /* events whose signal decay is inside the acceptance */
    SIGNAL_BY_ANY_LINE, /* those of them that were accepted */
    SIGNAL_BY_LINE,     /* likewise, for each line */
};
