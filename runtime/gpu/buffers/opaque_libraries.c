// Notices libraries that use device memory without any call that the runtime can see.
#include "gpu/buffers/opaque_libraries.h"

#include "base/prefix.h"
#include "base/reentrancy.h"

#include <link.h>
#include <string.h>

atomic_bool libraries_launch_unseen, libraries_send_unseen;

// NVIDIA's libraries each hold a private copy of the CUDA runtime. AMD's call HIP like any program.
static const char *const launchers[] = {"libcublas",   "libcudnn",     "libcufft",  "libcurand",
                                        "libcusolver", "libcusparse",  "libcudss",  "libcutensor",
                                        "libnccl",     "libnpp",       "libnvjpeg", "libnvshmem",
                                        "libnvinfer",  "libomptarget", NULL};
static const char *const senders[] = {"libmpi",    "libucp",     "libfabric", "libibverbs",
                                      "libcufile", "libhipfile", NULL};

static int check_library(struct dl_phdr_info *library, size_t size, void *is_first) {
  (void)size;
  static unsigned long long loads_seen; // The loader's lock guards it.
  if (*(bool *)is_first && library->dlpi_adds == loads_seen)
    return 1;
  *(bool *)is_first = false;
  loads_seen = library->dlpi_adds;
  const char *name = basename(library->dlpi_name);
  if (starts_with_any(name, launchers))
    libraries_launch_unseen = true;
  if (starts_with_any(name, senders))
    libraries_send_unseen = true;
  return 0;
}

void libraries_check(void) {
  bool is_first = true;
  bool was_own_work = own_work_begin();
  dl_iterate_phdr(check_library, &is_first);
  own_work_end(was_own_work);
}
