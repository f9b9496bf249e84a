// The calls that the device lacks. They are defined so that a program that only refers to one
// links and runs; one that is made fails, and says so by name.
#include "api/hip.h"

#include <stdatomic.h>
#include <stdio.h>

hipError_t report_unsupported(const char *what, _Atomic bool *was_reported) {
  if (!atomic_exchange(was_reported, true))
    fprintf(stderr,
            "gpu-memprof CPU device: this device lacks %s; avoid that call, or build for a GPU "
            "with -fgpu-memprof-device=%s\n",
            what, what[0] == 'c' ? "nvidia" : "amd");
  return noted(hipErrorNotSupported);
}

// The arguments are ignored, and so need not be declared.
#define UNSUPPORTED_AS(symbol, name)                                                               \
  HIP_API symbol(void) {                                                                           \
    static _Atomic bool was_reported;                                                              \
    return report_unsupported(#name, &was_reported);                                               \
  }
#define UNSUPPORTED(name) UNSUPPORTED_AS(name, name)
#include "api/unsupported.def"
#include "cuda/unsupported.def"

// These do not return an error code. The first is called by the constructor of a texture.
EXPORT hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, int kind) {
  return (hipChannelFormatDesc){x, y, z, w, kind};
}

EXPORT const char *hipApiName(UNUSED uint32_t id) {
  static _Atomic bool was_reported;
  report_unsupported("hipApiName", &was_reported);
  return "unknown";
}

EXPORT const char *hiprtcGetErrorString(UNUSED int code) {
  return "the CPU device has no hipRTC";
}
