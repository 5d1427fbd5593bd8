/* Each kernel is compiled once for each level of instruction set, and registers itself at start-up. */
#pragma once

#include <stdint.h>

typedef enum { CPU_BASELINE, CPU_AVX2, CPU_AVX512 } CpuLevel;

typedef struct CpuKernel {
    const char *name;
    CpuLevel level;
    void (*entry)(const void *parameters, uint32_t n_blocks);
    struct CpuKernel *next;
} CpuKernel;

void cpu_kernel_register(CpuKernel *kernel);

/* The best that this processor runs. */
CpuLevel cpu_best_level(void);
