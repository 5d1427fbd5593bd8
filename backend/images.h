/* A file of kernels, compiled for one kind of device and embedded in the program or plugin that has it.
 * The build writes the KERNEL_IMAGE lines. A device loads an image when one of its kernels is first used. */
#pragma once

#include <stddef.h>

typedef struct KernelImage {
    const char *kind; /* "cuda", "hip", "opencl" or "opencl_nvidia" */
    const char *source;
    const char *const *kernels; /* their names, then NULL */
    const char *begin, *end;    /* a NUL follows the end */
    struct KernelImage *next;
} KernelImage;

/* Before any thread launches a kernel: a plugin is loaded at start-up, and stays loaded. */
void kernel_image_register(KernelImage *image);

#define KERNEL_IMAGE(KIND, SOURCE, FILE, ...)                                                 \
    __asm__(".pushsection .rodata\n.balign 64\n" #KIND "_begin: .incbin \"" FILE "\"\n" #KIND \
            "_end: .byte 0\n.popsection");                                                    \
    __attribute__((visibility("hidden"))) extern const char KIND##_begin[], KIND##_end[];     \
    __attribute__((constructor)) static void KIND##_register(void)                            \
    {                                                                                         \
        static const char *const kernels[] = {__VA_ARGS__, NULL};                             \
        static KernelImage image = {#KIND, SOURCE, kernels, KIND##_begin, KIND##_end, NULL};  \
        kernel_image_register(&image);                                                        \
    }
