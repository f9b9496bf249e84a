// Describes this process in the profile, and recognises that description.
#include "profile/process_record.h"

#include "base/clock.h"
#include "base/file_io.h"
#include "base/log.h"
#include "base/os.h"
#include "format/record.h"
#include "format/schema.h"
#include "options/options.h"
#include "options/output_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { MAX_STATUS_BYTES = 80 };

static struct array command_line;
static char suppressions[PATH_MAX];
static const char *default_suppressions;

extern const char *__lsan_default_suppressions(void) __attribute__((weak));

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
  if (__lsan_default_suppressions)
    default_suppressions = __lsan_default_suppressions();
  if (options.suppressions && !realpath(options.suppressions, suppressions)) {
    suppressions[0] = '\0';
    warn("ignoring suppressions=%s: %s; check the path", options.suppressions,
         strerrordesc_np(errno));
  }
}

bool process_record_write(int fd) {
  struct utsname system = {0};
  uname(&system);
  struct prof_process process = {getpid(), getppid(), clock_read_ns(CLOCK_REALTIME) - clock_ns(),
                                 rank_plus_one()};
  struct prof_record record = {PROF_PROCESS, PROF_FIELDS(process),
                               .strings = {system.nodename,
                                           command_line.count ? command_line.items : "",
                                           executable_path(), suppressions, default_suppressions}};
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

// A file that ends in the middle of a checkpoint is still being written.
static enum prof_ending ending_of(const uint8_t *start, size_t bytes) {
  struct prof_view view;
  struct prof_status status = {.ending = PROF_RUNNING};
  for (size_t tail = 1; tail < min_u64(bytes, MAX_STATUS_BYTES); tail++)
    if (prof_decode(start + bytes - tail, tail, &view) == PROF_OK && view.type == PROF_STATUS)
      prof_read_fields(&view, &status, sizeof status);
  return status.ending;
}

static enum profile_owner owner_of(const uint8_t *start, size_t bytes) {
  struct prof_view view;
  struct prof_process process;
  struct utsname system;
  if (prof_decode(start + PROF_HEADER_BYTES, bytes - PROF_HEADER_BYTES, &view) != PROF_OK ||
      uname(&system) != 0 || strcmp(view.strings[0], system.nodename) != 0)
    return OWNER_GONE;
  prof_read_fields(&view, &process, sizeof process);
  if (process.pid == (uint64_t)getpid())
    return ending_of(start, bytes) == PROF_EXECED ? OWNER_BEFORE_EXEC : OWNER_GONE;
  return ending_of(start, bytes) == PROF_RUNNING && getpgid((pid_t)process.pid) >= 0 ? OWNER_RUNNING
                                                                                     : OWNER_GONE;
}

enum profile_owner owner_of_profile(const char *path) {
  size_t bytes;
  uint8_t *contents = map_whole_file(path, O_NOFOLLOW | O_NONBLOCK, &bytes);
  if (!contents)
    return OWNER_GONE;
  enum profile_owner owner = bytes > PROF_HEADER_BYTES ? owner_of(contents, bytes) : OWNER_GONE;
  munmap(contents, bytes);
  return owner;
}
