// Reads the objects and libraries of a link, to learn which device they were built for. It goes by
// the names of symbols and sections, which are plain text in ELF, in bitcode and in offload bundles.
#include "link_inputs.h"
#include "mapped.h"
#include "toolchain.h"

#include <ar.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#define THIN_ARCHIVE_MAGIC "!<thin>\n"
#define BITCODE_MAGIC "BC\xc0\xde"
#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_BUNDLE_MAGIC "CCOB"
#define DEVICE_BUNDLE_NAME "hip-amdgcn-amd-amdhsa-"

// Archives in thin archives may name each other.
enum { MAX_ARCHIVE_DEPTH = 8 };

static void examine_file(const char *path, struct link_inputs *found, int depth);

// In an ELF object, a bundle's entry is a section, whose name ends in NUL. In a binary bundle, the
// name's length comes before it.
static size_t entry_name_bytes(struct mapped_file object, const char *name) {
  uint64_t room = object.data + object.size - name, bytes;
  if (!starts_with(object, BUNDLE_MAGIC))
    return strnlen(name, room);
  memcpy(&bytes, name - sizeof bytes, sizeof bytes);
  return bytes <= room ? bytes : 0;
}

// An entry is named like hip-amdgcn-amd-amdhsa--gfx90a:xnack-. Linked code is in hipv4-...
static void note_unlinked_archs(struct mapped_file object, struct link_inputs *found) {
  const size_t prefix_bytes = strlen(DEVICE_BUNDLE_NAME);
  const char *end = object.data + object.size;
  const char *name = memmem(object.data, object.size, DEVICE_BUNDLE_NAME, prefix_bytes);
  while (name) {
    const char *arch = strstr(formatted("%.*s", (int)entry_name_bytes(object, name), name), "gfx");
    if (arch && !args_contain(&found->unlinked_archs, arch))
      args_push(&found->unlinked_archs, arch);
    name = memmem(name + 1, end - name - 1, DEVICE_BUNDLE_NAME, prefix_bytes);
  }
}

// OpenMP keeps its device code in the same section.
static bool has_unlinked_cuda(struct mapped_file object) {
  return contains(object, ".llvm.offloading") && contains(object, "nvptx64-nvidia-cuda") &&
         !contains(object, "__omp_offloading");
}

static void examine_for_cuda(struct mapped_file object, struct link_inputs *found) {
  bool is_unlinked = has_unlinked_cuda(object);
  if (!is_unlinked && !contains(object, "__cudaRegisterFatBinary"))
    return;
  found->has_unlinked_kernels |= is_unlinked;
  if (contains(object, "__cpu_device_set_cuda_version"))
    found->has_cpu_kernels = found->has_cuda_for_cpu = true;
  else
    found->has_cuda_kernels = true;
}

static void examine_object(const char *path, struct mapped_file object, struct link_inputs *found) {
  // Code for the CPU device is never compressed.
  if (starts_with(object, COMPRESSED_BUNDLE_MAGIC)) {
    found->has_hip_objects = found->has_amd_kernels = found->has_unlinked_kernels = true;
    found->compressed_file = path;
    return;
  }
  found->has_bitcode |= starts_with(object, BITCODE_MAGIC);
  examine_for_cuda(object, found);
  bool is_unlinked = (starts_with(object, BUNDLE_MAGIC) && contains(object, DEVICE_BUNDLE_NAME)) ||
                     contains(object, BUNDLE_MAGIC DEVICE_BUNDLE_NAME);
  bool has_kernels = is_unlinked || contains(object, "__hipRegisterFatBinary");
  if (!has_kernels && !contains(object, "__hip_cuid_"))
    return;
  bool is_for_cpu =
      contains(object, "__cpu_device_object") || contains(object, "__cpu_device_module");
  found->has_hip_objects = true;
  found->has_cpu_kernels |= has_kernels && is_for_cpu;
  found->has_amd_kernels |= has_kernels && !is_for_cpu;
  found->likely_device = is_for_cpu ? DEVICE_CPU : DEVICE_AMD;
  found->has_unlinked_kernels |= is_unlinked;
  if (is_unlinked)
    note_unlinked_archs(object, found);
}

// A HIP runtime defines __hipRegisterFatBinary, and so has that name without having kernels.
static bool is_hip_runtime(const char *path) {
  return strstr(path, "libamdhip64.so") || strstr(path, "libgpu-memprof");
}

bool is_cuda_runtime(const char *path) {
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  return IS_ONE_OF(name, "libcudart_static.a", "libcudadevrt.a") ||
         after_prefix(name, "libcudart.so");
}

// Only its dynamic names are read, since it may have gigabytes of kernels.
static void examine_shared_library(const char *path, struct mapped_file file,
                                   struct link_inputs *found) {
  if (found->likely_device)
    return;
  struct mapped_file names = elf_section(file, ".dynstr");
  if (contains(names, "libgpu-memprof-cpu-device.so"))
    found->likely_device = DEVICE_CPU;
  else if (contains(names, "__hipRegisterFatBinary") && !is_hip_runtime(path))
    found->likely_device = DEVICE_AMD;
}

static size_t decimal_field(const char *field, size_t width) {
  size_t value = 0;
  for (size_t i = 0; i < width && field[i] >= '0' && field[i] <= '9'; ++i)
    value = 10 * value + (field[i] - '0');
  return value;
}

// A thin archive's member is named "/N", for the path at offset N of the table, which ends in "/\n".
static const char *thin_member_path(const char *archive, const struct ar_hdr *member,
                                    struct mapped_file names) {
  size_t offset = decimal_field(member->ar_name + 1, sizeof member->ar_name - 1);
  const char *end =
      offset < names.size ? memmem(names.data + offset, names.size - offset, "/\n", 2) : NULL;
  if (!end)
    return "";
  const char *path = formatted("%.*s", (int)(end - names.data - offset), names.data + offset);
  return path[0] == '/' ? path : formatted("%s/%s", dirname(formatted("%s", archive)), path);
}

static void examine_archive(const char *path, struct mapped_file archive, struct link_inputs *found,
                            int depth) {
  bool is_thin = starts_with(archive, THIN_ARCHIVE_MAGIC);
  struct mapped_file names = {0};
  for (size_t offset = SARMAG; offset + sizeof(struct ar_hdr) <= archive.size;) {
    const struct ar_hdr *member = (const void *)(archive.data + offset);
    size_t size = decimal_field(member->ar_size, sizeof member->ar_size);
    offset += sizeof *member;
    // The index of symbols is named "/" or "/SYM64/", and the table of long names "//".
    bool is_table = member->ar_name[0] == '/' && strchr(" /S", member->ar_name[1]);
    if (is_thin && !is_table) {
      examine_file(thin_member_path(path, member, names), found, depth + 1);
      continue;
    }
    if (!is_table)
      examine_object(path, part_of(archive, offset, size), found);
    else if (member->ar_name[1] == '/')
      names = part_of(archive, offset, size);
    offset += size + size % 2;
  }
}

static void examine_file(const char *path, struct link_inputs *found, int depth) {
  if (depth > MAX_ARCHIVE_DEPTH || is_cuda_runtime(path))
    return;
  struct mapped_file file = map_file(path);
  if (starts_with(file, ARMAG) || starts_with(file, THIN_ARCHIVE_MAGIC))
    examine_archive(path, file, found, depth);
  else if (is_linked_elf(file))
    examine_shared_library(path, file, found);
  else
    examine_object(path, file, found);
  unmap_file(file);
}

// The file that the linker takes for -lNAME, or NULL.
static const char *find_library(const struct request *request, const char *name) {
  struct args folders = {0};
  args_push_all(&folders, request->library_dirs.items);
  args_push_split(&folders, environment("LIBRARY_PATH"), ':');
  ARGS_ADD(&folders, "/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib");
  for (size_t i = 0; i < folders.count; ++i) {
    const char *exact = formatted("%s/%s", folders.items[i], name + strspn(name, ":"));
    const char *shared = formatted("%s/lib%s.so", folders.items[i], name);
    const char *archive = formatted("%s/lib%s.a", folders.items[i], name);
    if (name[0] == ':' && file_exists(exact))
      return exact;
    if (file_exists(archive) && (request->prefers_archives || !file_exists(shared)))
      return archive;
    if (file_exists(shared))
      return shared;
  }
  return NULL;
}

struct args linked_files(const struct request *request) {
  struct args files = {0};
  for (size_t i = 0; i < request->input_count; ++i)
    if (request->inputs[i].kind == INPUT_LINKED)
      args_push(&files, request->args.items[request->inputs[i].index]);
  args_push_all(&files, request->linker_files.items);
  for (size_t i = 0; i < request->libraries.count; ++i) {
    const char *path = find_library(request, request->libraries.items[i]);
    if (path)
      args_push(&files, path);
  }
  return files;
}

struct link_inputs examine_link(const struct request *request) {
  struct link_inputs found = {0};
  if (!links(request))
    return found;
  struct args files = linked_files(request);
  for (size_t i = 0; i < files.count; ++i)
    examine_file(files.items[i], &found, 0);
  return found;
}
