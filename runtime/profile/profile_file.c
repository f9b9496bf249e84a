// Creates, extends and rewrites the profile.
//
// No descriptor stays open, since the program may close or reuse any. A one-page mapping holds on
// to the contents instead, so they can be written anew if the file is moved or deleted.
#include "profile/profile_file.h"

#include "base/clock.h"
#include "base/file_io.h"
#include "base/fork.h"
#include "base/log.h"
#include "format/record.h"
#include "format/schema.h"
#include "options/options.h"
#include "options/output_paths.h"
#include "profile/compact.h"
#include "profile/process_record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COMPACT_MIN_BYTES = 64 << 10, NOTE_BYTES = 256, MAX_EXECS = 1000 };

static struct {
  char path[PATH_MAX], other_path[PATH_MAX + 32];
  bool exists, has_failed, must_relocate;
  dev_t device;
  ino_t inode;
  uint64_t bytes;
  _Atomic uint64_t replaceable_bytes; // Since the last rewrite.
  atomic_bool must_compact;
  void *mapping; // NULL where the file system has no mmap.
} file;
CLEAR_IN_CHILD(file);

static bool is_out_of_descriptors(void) {
  return errno == EMFILE || errno == ENFILE;
}

static bool copy_contents(int fd) {
  if (!file.mapping) {
    errno = ENOENT;
    return false;
  }
  uint8_t *all = mremap(file.mapping, PAGE_BYTES, file.bytes, MREMAP_MAYMOVE);
  if (all == MAP_FAILED)
    return false;
  bool done = write_fully(fd, all, PROF_HEADER_BYTES) == PROF_HEADER_BYTES &&
              write_compacted(fd, all + PROF_HEADER_BYTES, file.bytes - PROF_HEADER_BYTES);
  file.mapping = all;
  if (file.bytes > PAGE_BYTES)
    munmap(all + PAGE_BYTES, file.bytes - PAGE_BYTES);
  return done;
}

static void adopt(int fd) {
  struct stat status = {0};
  fstat(fd, &status);
  if (file.mapping)
    munmap(file.mapping, PAGE_BYTES);
  file.mapping = map_file(fd, PAGE_BYTES);
  file.device = status.st_dev;
  file.inode = status.st_ino;
  file.bytes = status.st_size;
  file.exists = true;
}

// Readers see the old file or the new one, and a link that was planted is never followed.
static bool replace_file(void) {
  snprintf(file.other_path, sizeof file.other_path, "%s.%d.tmp", file.path, getpid());
  unlink(file.other_path);
  int fd = open_file(file.other_path, O_RDWR | O_CREAT | O_EXCL);
  if (fd < 0 && errno == ENOENT) {
    make_parent_directories(file.path);
    fd = open_file(file.other_path, O_RDWR | O_CREAT | O_EXCL);
  }
  if (fd < 0)
    return false;
  bool done = (file.exists ? copy_contents(fd) : process_record_write(fd)) &&
              rename(file.other_path, file.path) == 0;
  int error = errno;
  if (done)
    adopt(fd);
  else
    unlink(file.other_path);
  close_file(fd);
  errno = error;
  return done;
}

static void keep_profile_before_exec(void) {
  for (int i = 1; i < MAX_EXECS; i++) {
    snprintf(file.other_path, sizeof file.other_path, "%s.before-exec%d", file.path, i);
    if (owner_of_profile(file.other_path) != OWNER_BEFORE_EXEC) {
      rename(file.path, file.other_path);
      return;
    }
  }
}

// Returns why it failed, or NULL.
static const char *try_path(void) {
  struct stat status;
  if (lstat(file.path, &status) == 0) {
    errno = EEXIST;
    if (!S_ISREG(status.st_mode))
      return S_ISLNK(status.st_mode) ? "it is a symbolic link" : "it is not a regular file";
    if (!file.exists && owner_of_profile(file.path) == OWNER_BEFORE_EXEC)
      keep_profile_before_exec();
  }
  return replace_file() ? NULL : strerrordesc_np(errno);
}

// Returns false if it should be tried again.
static bool choose_path(void) {
  static char wanted[PATH_MAX];
  profile_path(0, wanted);
  // A program that another one starts inherits its options, and must not take its file.
  if (!file.exists && owner_of_profile(wanted) == OWNER_RUNNING)
    paths_yield_output();
  file.has_failed = strcmp(wanted, "/dev/null") == 0;
  if (file.has_failed)
    return true;
  const char *cause = NULL;
  for (unsigned attempt = 0; profile_path(attempt, file.path); attempt++) {
    const char *failure = try_path();
    if (failure && is_out_of_descriptors())
      return false;
    if (!failure) {
      if (cause)
        warn("cannot write %s: %s; the profile goes to %s instead", wanted, cause, file.path);
      else if (options.verbosity)
        print_message("writing the profile to %s", file.path);
      file.must_relocate = false;
      return true;
    }
    cause = cause ? cause : failure;
  }
  file.has_failed = true;
  warn("cannot write %s: %s; there will be no profile; set GPU_MEMPROF_OPTIONS=output=FILE to a "
       "place that has room and may be written",
       wanted, cause);
  return true;
}

// Returns -1 if the path no longer leads to the file as it was left.
static int open_own_file(void) {
  int fd = open_file(file.path, O_RDWR | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
  struct stat status;
  if (fd < 0 || fstat(fd, &status) != 0)
    return fd;
  bool is_same = status.st_dev == file.device && status.st_ino == file.inode;
  if (is_same && (uint64_t)status.st_size >= file.bytes)
    return fd;
  if (is_same && file.mapping) { // Someone cut it, so reading the mapping would fault.
    munmap(file.mapping, PAGE_BYTES);
    file.mapping = NULL;
  }
  close_file(fd);
  errno = ENOENT;
  return -1;
}

// After a short write: cuts off the last records to make room for a note on why the rest is
// missing. No record that would mark the profile as complete is kept.
static void give_up(int fd, const uint8_t *records, size_t written, int error) {
  static uint8_t ending[2 * NOTE_BYTES];
  char text[NOTE_BYTES / 2];
  snprintf(text, sizeof text, "the rest of the run is missing: %s", strerrordesc_np(error));
  struct prof_note note = {clock_ns()};
  struct prof_status status = {.time_ns = note.time_ns};
  size_t bytes =
      prof_encode(&(struct prof_record){PROF_NOTE, PROF_FIELDS(note), .strings = {text}}, ending);

  struct prof_view view;
  size_t kept = 0;
  while (prof_decode(records + kept, written - kept, &view) == PROF_OK &&
         kept + view.encoded_bytes + bytes <= written) {
    if (view.type == PROF_STATUS)
      prof_read_fields(&view, &status, sizeof status);
    if (status.ending != PROF_RUNNING)
      break;
    kept += view.encoded_bytes;
  }
  if (ftruncate(fd, (off_t)(file.bytes + kept)) == 0 && write_fully(fd, ending, bytes) < bytes)
    (void)!ftruncate(fd, (off_t)(file.bytes + kept));
  file.has_failed = true;
  warn("cannot write %s: %s; the profile ends here; make room, or set "
       "GPU_MEMPROF_OPTIONS=output=FILE",
       file.path, strerrordesc_np(error));
}

bool profile_file_append(const uint8_t *records, size_t bytes) {
  if (file.has_failed)
    return true;
  int fd = file.exists && !file.must_relocate ? open_own_file() : -1;
  if (fd < 0) {
    if (!choose_path())
      return false;
    if (file.has_failed)
      return true;
    fd = open_own_file();
    if (fd < 0)
      return false;
  }
  size_t written = write_fully(fd, records, bytes);
  if (written < bytes)
    give_up(fd, records, written, errno);
  file.bytes += written;
  close_file(fd);
  bool is_due = file.replaceable_bytes > file.bytes / 2 + COMPACT_MIN_BYTES;
  if (!file.has_failed && (atomic_exchange(&file.must_compact, false) || is_due)) {
    file.replaceable_bytes = 0;
    replace_file();
  }
  return true;
}

void profile_file_note_replaceable(size_t bytes) {
  file.replaceable_bytes += bytes;
}

void profile_file_request_compaction(void) {
  file.must_compact = true;
}

void profile_file_relocate(void) {
  file.must_relocate = true;
}
