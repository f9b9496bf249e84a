// Finds the exact binary that a profiled process had loaded.
#include "profile_io/binary.h"

#include "model/frame.h"
#include "support/message.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void append_build_id(GString *hex, Elf_Data *notes) {
  GElf_Nhdr note;
  size_t name_at, bytes_at;
  for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name_at, &bytes_at));) {
    const unsigned char *data = notes->d_buf;
    if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
        memcmp(data + name_at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0)
      continue;
    for (size_t i = 0; i < note.n_descsz; i++)
      g_string_append_printf(hex, "%02x", data[bytes_at + i]);
    return;
  }
}

static bool has_build_id(const char *path, const char *build_id) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  g_autoptr(GString) hex = g_string_new(NULL);
  for (Elf_Scn *section = NULL; !hex->len && (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
      append_build_id(hex, elf_getdata(section, NULL));
  }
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

bool binary_locate(const struct binary_identity *identity, char **substitutes, const char **found,
                   GError **error) {
  const char *path = identity->path;
  for (; substitutes && *substitutes; substitutes++) {
    if (is_copy_of(identity, *substitutes)) {
      *found = *substitutes;
      return true;
    }
  }
  *found = is_unchanged(identity) ? path : NULL;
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
