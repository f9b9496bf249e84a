// Loads a code object with dlopen, so that debuggers and profilers see its functions.
#include "api/image.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct span {
  const char *start;
  uint64_t bytes;
};

static bool starts_with(struct span span, const char *prefix) {
  for (uint64_t i = 0; prefix[i]; ++i)
    if (i == span.bytes || span.start[i] != prefix[i])
      return false;
  return true;
}

static bool read_at(struct span span, uint64_t offset, void *value, size_t bytes) {
  return offset <= span.bytes && bytes <= span.bytes - offset &&
         copy_bytes(value, span.start + offset, bytes);
}

// The linker puts the section headers last.
static hipError_t measure_code(struct span *code) {
  Elf64_Ehdr header;
  if (!starts_with(*code, ELFMAG) || !read_at(*code, 0, &header, sizeof header))
    return hipErrorInvalidImage;
  uint64_t bytes = header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize;
  if (bytes > code->bytes)
    return hipErrorInvalidImage;
  code->bytes = bytes;
  return header.e_machine == EM_X86_64 ? hipSuccess : hipErrorNoBinaryForGpu;
}

static hipError_t find_code(struct span image, struct span *code) {
  static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";
  *code = image;
  uint64_t offset = sizeof magic - 1, count;
  if (!starts_with(image, magic) || !read_at(image, offset, &count, sizeof count))
    return measure_code(code);
  struct {
    uint64_t offset, bytes, name_bytes;
  } entry;
  for (offset += sizeof count; count--; offset += sizeof entry + entry.name_bytes) {
    if (!read_at(image, offset, &entry, sizeof entry) || entry.offset > image.bytes ||
        entry.bytes > image.bytes - entry.offset || entry.name_bytes > image.bytes)
      return hipErrorInvalidImage;
    *code = (struct span){image.start + entry.offset, entry.bytes};
    if (measure_code(code) == hipSuccess)
      return hipSuccess;
  }
  return hipErrorNoBinaryForGpu;
}

static int copy_to_file(struct span code) {
  int fd = memfd_create("kernels", MFD_CLOEXEC);
  while (code.bytes) {
    long written = fd < 0 ? -1 : syscall(SYS_write, fd, code.start, code.bytes);
    if (written <= 0)
      fatal("cannot copy kernels to a file in memory: %s", strerror(errno));
    code.start += written;
    code.bytes -= written;
  }
  return fd;
}

// dlopen knows libraries by name, and descriptors are reused: so each path spells a serial number
// in binary, with "./" for a one and "/" for a zero. A debugger cannot follow /proc/self.
static void *open_library(int fd) {
  static _Atomic uint32_t serial;
  char path[128], self[16] = {0};
  if (readlink("/proc/self", self, sizeof self - 1) < 0)
    fatal("cannot load kernels without /proc; mount it");
  int length = snprintf(path, sizeof path, "/proc/%s/fd/", self);
  for (uint32_t rest = serial++; rest; rest /= 2)
    length += snprintf(path + length, sizeof path - length, rest % 2 ? "./" : "/");
  snprintf(path + length, sizeof path - length, "%d", fd);
  return dlopen(path, RTLD_NOW);
}

hipError_t load_image(struct instance *instance, const char *image, uint64_t most_bytes) {
  struct span code;
  TRY(find_code((struct span){image, most_bytes}, &code));
  int fd = copy_to_file(code);
  void *library = open_library(fd);
  close(fd);
  if (!library)
    fatal("cannot load kernels (%s); build the program again with this gpu-memprof", dlerror());
  const struct cpu_module *module = dlsym(library, CPU_MODULE_NAME);
  if (!module) {
    dlclose(library);
    return noted(hipErrorInvalidImage);
  }
  if (module->abi_version != CPU_ABI_VERSION)
    fatal("these kernels were built by another version of gpu-memprof; build the program again");
  if (module->needs_avx2 && !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")))
    fatal("these kernels were built for a CPU with AVX2; build the program on this machine");
  *instance = (struct instance){library, module};
  return hipSuccess;
}

void unload_image(const struct instance *instance) {
  if (instance->library)
    dlclose(instance->library);
}
