// Describes this process in the profile, and recognises that description.
#include "core/process_record.h"

#include "core/modules.h"
#include "core/options.h"
#include "core/output.h"
#include "core/paths.h"
#include "format/record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { MAX_STATUS_BYTES = 80 };

static struct array command_line;
static char suppressions[PATH_MAX];

void process_record_start(int argc, char **argv) {
  for (int i = 0; i < argc; i++) {
    size_t length = strlen(argv[i]);
    char *room = array_grow(&command_line, 1, length + 1);
    if (!room)
      break;
    if (i)
      room[-1] = ' ';
    memcpy(room, argv[i], length + 1);
  }
  if (options.suppressions && !realpath(options.suppressions, suppressions)) {
    suppressions[0] = '\0';
    warn("ignoring suppressions=%s: %s; check the path", options.suppressions,
         strerrordesc_np(errno));
  }
}

bool process_record_write(int fd) {
  struct timespec now;
  struct utsname system = {0};
  clock_gettime(CLOCK_REALTIME, &now);
  uname(&system);
  struct prof_process process = {getpid(), getppid(),
                                 now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec - clock_ns(),
                                 rank_plus_one()};
  struct prof_record record = {PROF_PROCESS, PROF_FIELDS(process),
                               .strings = {system.nodename,
                                           command_line.count ? command_line.items : "",
                                           executable_path(), suppressions}};
  size_t bound = PROF_HEADER_BYTES + prof_encoded_bound(&record);
  uint8_t *start = internal_alloc(bound);
  if (!start) {
    errno = ENOMEM;
    return false;
  }
  prof_encode_header(start);
  size_t bytes = PROF_HEADER_BYTES + prof_encode(&record, start + PROF_HEADER_BYTES);
  bool done = write_fully(fd, start, bytes) == bytes;
  internal_free(start, bound);
  return done;
}

static bool ends_in_exec(const uint8_t *start, size_t bytes) {
  struct prof_view view;
  for (size_t tail = 1; tail < min_u64(bytes, MAX_STATUS_BYTES); tail++) {
    if (prof_decode(start + bytes - tail, tail, &view) == PROF_OK && view.type == PROF_STATUS) {
      struct prof_status status;
      prof_read_fields(&view, &status, sizeof status);
      return status.ending == PROF_EXECED;
    }
  }
  return false;
}

bool is_profile_before_exec(const char *path) {
  struct array file = {0};
  struct prof_view view;
  struct prof_process process = {0};
  if (read_file(path, &file) && file.count > PROF_HEADER_BYTES &&
      prof_decode((uint8_t *)file.items + PROF_HEADER_BYTES, file.count - PROF_HEADER_BYTES,
                  &view) == PROF_OK)
    prof_read_fields(&view, &process, sizeof process);
  bool is_ours = process.pid == (uint64_t)getpid() && ends_in_exec(file.items, file.count);
  array_release(&file);
  return is_ours;
}
