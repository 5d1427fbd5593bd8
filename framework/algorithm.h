/* All that an algorithm's file includes. The file has three parts:
 *
 *     #define PARAMETERS(X) X(KIND, type, name, "what it is") X(PROPERTY, type, name, "what it is", default)
 *     DECLARE_PARAMETERS(PARAMETERS);
 *
 *     INLINE void name(const Parameters *a, uint32_t event, Block *block, Shared *shared) { ... }
 *     EVENT_KERNEL(name, Shared)
 *
 *     #if HOST_SIDE
 *     static void set_sizes(Call *call, const Parameters *a) { ... }
 *     ALGORITHM(name, PARAMETERS, .description = "...", .set_sizes = set_sizes)
 *     #endif
 *
 * An input is wired to the output of the same name; the framework copies between host and device. */
#pragma once

#include "framework/events.h"

typedef struct Parameters Parameters;

#define BUFFER_MEMBERS(qualifier, type, name) \
    GLOBAL qualifier type *name;              \
    Shares name##_shares;
#define MEMBER_HOST_INPUT(type, name) BUFFER_MEMBERS(const, type, name)
#define MEMBER_DEVICE_INPUT(type, name) BUFFER_MEMBERS(const, type, name)
#define MEMBER_HOST_OUTPUT(type, name) BUFFER_MEMBERS(, type, name)
#define MEMBER_DEVICE_OUTPUT(type, name) BUFFER_MEMBERS(, type, name)
#define MEMBER_DEVICE_SCRATCH(type, name) BUFFER_MEMBERS(, type, name) /* an output that nothing may read */
#define MEMBER_CONSTANT(type, name) GLOBAL const type *name;           /* made once, by `prepare` */
#define MEMBER_PROPERTY(type, name) type name;                         /* float, int32_t, uint32_t or bool */
#define MEMBER_HOST_PROPERTY(type, name)                               /* text: see setup_text */
#define PARAMETER_MEMBER(kind, type, name, ...) MEMBER_##kind(type, name)
#define PARAMETER_INDEX(kind, type, name, ...) ARG_##name,

/* The struct that a kernel takes by value, and ARG_name, each parameter's index in the store. */
#define DECLARE_PARAMETERS(LIST)                 \
    enum { LIST(PARAMETER_INDEX) N_PARAMETERS }; \
    struct Parameters {                          \
        Events events;                           \
        LIST(PARAMETER_MEMBER)                   \
    }

#if HOST_SIDE
#include "framework/declaration.h"
#endif
