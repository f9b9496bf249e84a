// Fills in what a dispatch's record says of its kernel.
#include "gpu/launch/describe.h"

#include "gpu/common/dispatch.h"
#include "gpu/launch/state.h"

enum { MODULE_SHARED_BYTES_ATTRIBUTE = 1 };

static uint64_t static_shared_bytes(struct api *api, const struct kernel *kernel) {
  int bytes = 0;
  uint64_t attributes[64] = {0}; // Larger than any version's struct.
  if (kernel->is_loaded)
    api->calls.module_attribute(&bytes, MODULE_SHARED_BYTES_ATTRIBUTE, (void *)kernel->handle);
  else
    api->calls.kernel_attributes(attributes, kernel->handle);
  return bytes + attributes[api->shared_bytes_offset / sizeof *attributes];
}

void describe_launch(struct launch *launch, struct kernel *kernel, const char *fallback) {
  if (!kernel) {
    launch->dispatch.kernel = dispatch_kernel_id(fallback);
    return;
  }
  if (__atomic_load_n(&kernel->process_number, __ATOMIC_ACQUIRE) != gpu_process_number) {
    kernel->id = dispatch_kernel_id(kernel->name);
    kernel->lds_bytes = static_shared_bytes(launch->api, kernel);
    __atomic_store_n(&kernel->process_number, gpu_process_number, __ATOMIC_RELEASE);
  }
  launch->dispatch.kernel = kernel->id;
  launch->dispatch.lds_bytes += kernel->lds_bytes;
}
