// Each batch of records gets a file of its own. No descriptor stays open, since the program may
// close any: a mapping of its first page keeps the file alive.
#include "profile/spill.h"

#include "base/address_space.h"
#include "base/array.h"
#include "base/file_io.h"
#include "base/fork.h"
#include "options/output_paths.h"
#include "profile/profile_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

// A quarter of the mappings that the kernel allows a process by default.
enum { MAX_BATCHES = 16384 };

struct batch {
  void *mapping;
  size_t mapped_bytes, bytes;
};

static struct {
  struct array batches;
  size_t moved_count;
} spill;
CLEAR_IN_CHILD(spill);

// Tries the directories that the profile itself would try.
static int open_unnamed_file(void) {
  static char path[PATH_MAX];
  for (unsigned attempt = 0; profile_path(attempt, path); attempt++) {
    strrchr(path, '/')[1] = '\0';
    int fd = strcmp(path, "/dev/") == 0 ? -1 : open_file(path, O_TMPFILE | O_RDWR);
    if (fd >= 0)
      return fd;
  }
  return -1;
}

bool spill_add(const uint8_t *records, size_t bytes) {
  int fd = spill.batches.count < MAX_BATCHES ? open_unnamed_file() : -1;
  if (fd < 0)
    return false;
  void *mapping = write_fully(fd, records, bytes) == bytes ? map_file(fd, PAGE_BYTES) : NULL;
  close_file(fd);
  if (!mapping)
    return false;
  struct batch *batch = array_grow(&spill.batches, sizeof *batch, 1);
  if (!batch) {
    munmap(mapping, PAGE_BYTES);
    return false;
  }
  pages_advise((uintptr_t)mapping, PAGE_BYTES, MADV_DONTFORK);
  *batch = (struct batch){mapping, PAGE_BYTES, bytes};
  return true;
}

bool spill_move_to_profile(void) {
  for (; spill.moved_count < spill.batches.count; spill.moved_count++) {
    struct batch *batch = (struct batch *)spill.batches.items + spill.moved_count;
    void *all = mremap(batch->mapping, batch->mapped_bytes, batch->bytes, MREMAP_MAYMOVE);
    if (all == MAP_FAILED)
      return false;
    batch->mapping = all;
    batch->mapped_bytes = batch->bytes;
    if (!profile_file_append(all, batch->bytes))
      return false;
    munmap(all, batch->bytes);
  }
  return true;
}
