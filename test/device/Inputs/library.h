// Kernels that tests in C can launch, so that few tests need a slow HIP compile.
#pragma once

#include "../../Inputs/check.h"

#ifdef __cplusplus
extern "C" {
#endif

// Each takes (int *a, int *b, int n), and work-item i < n does what the comment says.
enum kernel {
  COPY,    // b[i] = a[i]
  FILL,    // a[i] = i
  BUMP,    // a[i] += 1
  STRIDED, // b[i] = a[32 * i]
};
enum { GROUP_ITEMS = 64 };

const void *kernel_handle(enum kernel kernel);

// In groups of GROUP_ITEMS. Ends the program if that fails.
void launch_on(void *stream, enum kernel kernel, void *a, void *b, int n);
void launch(enum kernel kernel, void *a, void *b, int n);

#ifdef __cplusplus
}
#endif

#define OK(call) REQUIRE((call) == 0)
