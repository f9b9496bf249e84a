// Looks after the file that `gpu-memprof run` has the program write.
#include "commands/run_output.h"

#include "support/message.h"

#include "format/record.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum contents { UNREADABLE, EMPTY, PROFILE, OTHER };

// With UNREADABLE, errno has the cause.
static enum contents contents_of(const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0)
    return UNREADABLE;
  if (!S_ISREG(status.st_mode))
    return OTHER;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return UNREADABLE;
  char start[PROF_MAGIC_BYTES];
  ssize_t count = read(descriptor, start, sizeof start);
  int error = count < 0 ? errno : 0;
  close(descriptor);
  errno = error;
  if (count <= 0)
    return count == 0 ? EMPTY : UNREADABLE;
  return count == sizeof start && memcmp(start, PROF_MAGIC, sizeof start) == 0 ? PROFILE : OTHER;
}

void check_output(const char *name) {
  g_autofree char *path = g_canonicalize_filename(name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  if (access(folder, W_OK | X_OK) != 0)
    fail("%s: cannot write there: %s; choose another place with -o FILE", folder, strerror(errno));
  enum contents contents = contents_of(path);
  if (contents == OTHER)
    fail("%s: is there already and is not a profile; give -o another name", name);
  if (contents == UNREADABLE && errno != ENOENT)
    fail("%s: cannot tell whether it is an older profile: %s; give -o another name", name,
         strerror(errno));
}

void remove_old_profile(const char *name) {
  g_autofree char *path = g_canonicalize_filename(name, NULL);
  if (unlink(path) != 0 && errno != ENOENT)
    fail("%s: cannot replace the older profile: %s; give -o another name", name, strerror(errno));
}

size_t count_child_profiles(const char *name) {
  g_autofree char *folder = g_path_get_dirname(name);
  g_autofree char *prefix = g_strconcat(basename(name), ".", NULL);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  if (!entries)
    return 0;
  size_t count = 0;
  for (const char *entry = g_dir_read_name(entries); entry; entry = g_dir_read_name(entries)) {
    g_autofree char *path = g_build_filename(folder, entry, NULL);
    count += g_str_has_prefix(entry, prefix) && contents_of(path) == PROFILE;
  }
  return count;
}

// Whether it is an ELF file that names no dynamic loader.
static bool is_static(const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  size_t header_count = 0;
  bool is_elf = elf_getphdrnum(elf, &header_count) == 0;
  bool has_loader = false;
  for (size_t i = 0; i < header_count; i++) {
    GElf_Phdr header;
    has_loader |= gelf_getphdr(elf, i, &header) && header.p_type == PT_INTERP;
  }
  elf_end(elf);
  close(descriptor);
  return is_elf && !has_loader;
}

static bool changes_user_or_group(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
                                      ((status.st_mode & S_ISGID) && status.st_gid != getgid()));
}

// Writes a page to a new file beside `name`, as the runtime does first. Returns 0, or the errno.
static int try_to_write_beside(const char *name) {
  g_autofree char *path = g_strconcat(name, ".XXXXXX", NULL);
  int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor < 0)
    return errno;
  int error = posix_fallocate(descriptor, 0, getpagesize());
  close(descriptor);
  unlink(path);
  return error;
}

static const char *fix_for(int write_error) {
  if (write_error == ENOSPC || write_error == EDQUOT)
    return "make room, or choose another place with -o FILE";
  return write_error == EFBIG ? "raise `ulimit -f`" : "choose another place with -o FILE";
}

void explain_missing_profile(const char *name, const char *program) {
  g_autofree char *path = g_find_program_in_path(program);
  if (path && (is_static(path) || changes_user_or_group(path))) {
    warn("%s wrote no profile; a static or setuid program cannot be profiled, so link it "
         "dynamically",
         program);
    return;
  }
  int write_error = try_to_write_beside(name);
  if (write_error)
    warn("%s: the profile could not be written: %s; %s", name, strerror(write_error),
         fix_for(write_error));
  else
    warn("%s left no profile at %s, which can be written now; see any message above, and check "
         "that the program does not remove it or run out of room",
         program, name);
}
