// The HIP calls that choose devices and set them up.
#include "api/memory.h"
#include "api/stream.h"
#include "graph/capture.h"
#include "settings.h"

#include <dlfcn.h>
#include <stdatomic.h>

enum { OLDEST_HIP_VERSION = 50200000 };
static _Atomic int hip_version = OLDEST_HIP_VERSION;

static _Thread_local int chosen_device;
static _Atomic unsigned device_flags[MAX_DEVICES];
static _Atomic bool has_peer_access[MAX_DEVICES][MAX_DEVICES];
static _Atomic size_t limits[] = {1024, 1 << 20, 8 << 20}; // Stack, printf and heap, by hipLimit_t.

int current_device(void) {
  return chosen_device;
}

bool is_device(int device) {
  return device >= 0 && device < settings()->devices;
}

// Each source that includes the driver's hip/hip_version.h calls it.
EXPORT void __cpu_device_set_hip_version(int version) {
  hip_version = version;
}

int program_hip_version(void) {
  return hip_version;
}

HIP_API hipInit(unsigned flags) {
  return noted(flags ? hipErrorInvalidValue : hipSuccess);
}

HIP_API hipRuntimeGetVersion(int *version) {
  return ANSWER(version, program_hip_version());
}

HIP_API hipDriverGetVersion(int *version) {
  return ANSWER(version, program_hip_version());
}

HIP_API hipGetDeviceCount(int *count) {
  return ANSWER(count, settings()->devices);
}

HIP_API hipGetDevice(int *device) {
  return ANSWER(device, chosen_device);
}

HIP_API hipSetDevice(int device) {
  REQUIRE_DEVICE(device);
  chosen_device = device;
  return hipSuccess;
}

HIP_API hipDeviceGet(int *device, int ordinal) {
  REQUIRE_DEVICE(ordinal);
  return ANSWER(device, ordinal);
}

// All devices are alike, so the layout of `wanted` does not matter.
HIP_API hipChooseDevice(int *device, const void *wanted) {
  REQUIRE(wanted, hipErrorInvalidValue);
  return ANSWER(device, 0);
}
HIP_API hipChooseDeviceR0000(int *, const void *) __attribute__((alias("hipChooseDevice")));
HIP_API hipChooseDeviceR0600(int *, const void *) __attribute__((alias("hipChooseDevice")));

HIP_API hipDeviceSynchronize(void) {
  TRY(require_no_capture(hipErrorStreamCaptureUnsupported));
  synchronize_device(chosen_device);
  return hipSuccess;
}

HIP_API hipDeviceReset(void) {
  synchronize_device(chosen_device);
  free_all_blocks(chosen_device);
  return hipSuccess;
}

HIP_API hipSetDeviceFlags(unsigned flags) {
  device_flags[chosen_device] = flags;
  return hipSuccess;
}

HIP_API hipGetDeviceFlags(unsigned *flags) {
  return ANSWER(flags, device_flags[chosen_device]);
}

HIP_API hipDeviceGetLimit(size_t *value, int limit) {
  REQUIRE((size_t)limit < COUNT_OF(limits), hipErrorUnsupportedLimit);
  return ANSWER(value, limits[limit]);
}

HIP_API hipDeviceSetLimit(int limit, size_t value) {
  REQUIRE((size_t)limit < COUNT_OF(limits), hipErrorUnsupportedLimit);
  limits[limit] = value;
  return hipSuccess;
}

// As on AMD's GPUs, caches and banks cannot be changed, and asking is no error.
HIP_API hipDeviceSetCacheConfig(UNUSED int choice) {
  return hipSuccess;
}

HIP_API hipDeviceGetCacheConfig(int *choice) {
  return ANSWER(choice, hipFuncCachePreferNone);
}

HIP_API hipDeviceSetSharedMemConfig(UNUSED int choice) {
  return hipSuccess;
}

HIP_API hipDeviceGetSharedMemConfig(int *choice) {
  return ANSWER(choice, hipSharedMemBankSizeFourByte);
}

HIP_API hipDeviceCanAccessPeer(int *can, int device, int peer) {
  REQUIRE_DEVICE(device);
  REQUIRE_DEVICE(peer);
  return ANSWER(can, device != peer);
}

HIP_API hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  REQUIRE(is_device(peer) && peer != chosen_device, hipErrorInvalidDevice);
  REQUIRE(!flags, hipErrorInvalidValue);
  REQUIRE(!atomic_exchange(&has_peer_access[chosen_device][peer], true),
          hipErrorPeerAccessAlreadyEnabled);
  return hipSuccess;
}

HIP_API hipDeviceDisablePeerAccess(int peer) {
  REQUIRE_DEVICE(peer);
  REQUIRE(atomic_exchange(&has_peer_access[chosen_device][peer], false),
          hipErrorPeerAccessNotEnabled);
  return hipSuccess;
}

// As in ROCm, these are the library's own functions, even where a tool has put its own in front.
HIP_API hipGetProcAddress(const char *name, void **function, int version, UNUSED uint64_t flags,
                          int *result) {
  enum { RENAMED_SINCE = 600 };
  Dl_info self;
  REQUIRE(name && function && dladdr(limits, &self), hipErrorInvalidValue);
  if (version >= RENAMED_SINCE && same_text(name, "hipGetDeviceProperties"))
    name = "hipGetDevicePropertiesR0600";
  void *library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  REQUIRE(library, hipErrorInvalidValue);
  *function = dlsym(library, name);
  dlclose(library);
  if (result)
    *result = *function ? HIP_GET_PROC_ADDRESS_SUCCESS : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return noted(*function ? hipSuccess : hipErrorInvalidValue);
}
