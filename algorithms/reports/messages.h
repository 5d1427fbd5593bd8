/* A message is some words about an event that the host needs. Few events have one, so pack_messages moves
 * them together before they cross the link. Usable in kernels. */
#pragma once

#include "framework/algorithm.h"

#define MESSAGES(X, KIND)                             \
    X(KIND, uint32_t, messages, "each event's words") \
    X(KIND, uint32_t, message_sizes, "how many they are; 0 for no message")
#define PACKED_MESSAGES(X, KIND) \
    X(KIND, uint32_t, packed_messages, "where each event's message starts, or 0; then the messages")

/* NULL if the event has none. */
INLINE const uint32_t *message_of(const uint32_t *packed, uint32_t event)
{
    return packed[event] ? packed + packed[event] : (const uint32_t *)0;
}

#define WORDS_OF(type) ((uint32_t)(sizeof(type) / sizeof(uint32_t)))
