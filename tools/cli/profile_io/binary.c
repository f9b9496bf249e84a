// Finds the exact binary that a profiled process had loaded.
#include "profile_io/binary.h"

#include "model/frame.h"
#include "support/message.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// From a module's path to the file that was found for it, or to "" if there were several.
static GHashTable *located;

static bool has_build_id(const char *path, const char *build_id) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  g_autoptr(GString) hex = g_string_new(NULL);
  const void *id = NULL;
  ssize_t id_bytes = dwelf_elf_gnu_build_id(elf, &id);
  for (ssize_t i = 0; i < id_bytes; i++)
    g_string_append_printf(hex, "%02x", ((const uint8_t *)id)[i]);
  elf_end(elf);
  close(descriptor);
  return g_ascii_strcasecmp(hex->str, build_id) == 0;
}

// Without a build ID, only the size can be compared: a copy has a modification time of its own.
static bool is_copy_of(const struct binary_identity *identity, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  if (*identity->build_id)
    return has_build_id(path, identity->build_id);
  return (uint64_t)status.st_size == identity->file_bytes;
}

static uint64_t mtime_ns_of(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
}

static bool is_unchanged(const struct binary_identity *identity) {
  return is_copy_of(identity, identity->path) &&
         (*identity->build_id || mtime_ns_of(identity->path) == identity->mtime_ns);
}

static void note_located(const char *path, const char *file) {
  if (!located)
    located = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  const char *known = g_hash_table_lookup(located, path);
  g_hash_table_insert(located, g_strdup(path),
                      g_strdup(known && !g_str_equal(known, file) ? "" : file));
}

bool binary_code_segment(const char *path, struct raw_segment *segment) {
  const char *file = located ? g_hash_table_lookup(located, path) : NULL;
  int descriptor = file ? open(file, O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return false;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  *segment = (struct raw_segment){0};
  GElf_Phdr header;
  for (int i = 0; !segment->end && gelf_getphdr(elf, i, &header); i++)
    if (header.p_type == PT_LOAD && header.p_flags & PF_X)
      *segment =
          (struct raw_segment){.start = header.p_vaddr, .end = header.p_vaddr + header.p_memsz};
  const void *id = NULL;
  ssize_t id_bytes = dwelf_elf_gnu_build_id(elf, &id);
  if (id_bytes > 0) {
    segment->build_id_bytes = MIN((size_t)id_bytes, sizeof segment->build_id);
    memcpy(segment->build_id, id, segment->build_id_bytes);
  }
  elf_end(elf);
  close(descriptor);
  return segment->end;
}

bool binary_locate(const struct binary_identity *identity, char **substitutes, const char **found,
                   GError **error) {
  const char *path = identity->path;
  for (; substitutes && *substitutes; substitutes++) {
    if (is_copy_of(identity, *substitutes)) {
      *found = *substitutes;
      note_located(path, *found);
      return true;
    }
  }
  *found = is_unchanged(identity) ? path : NULL;
  if (*found)
    note_located(path, path);
  if (*found || *path != '/') // The kernel's vDSO has a name but no file.
    return true;
  if (access(path, R_OK) != 0)
    warn("%s is gone, so its frames have no names; pass --binary COPY", path);
  else if (is_system_module(path))
    warn("%s has changed since the run, so its frames have no names; pass --binary OLD", path);
  else
    return set_error(error,
                     "%s was rebuilt after this run (%s); run it again, or pass --binary OLD", path,
                     *identity->build_id ? "build ID differs" : "size or time differs");
  return true;
}
