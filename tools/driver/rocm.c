// Finds the HIP installation that a command uses, in the layouts of ROCm, Spack and Debian.
#include "rocm.h"
#include "toolchain.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_HEADER "include/hip/hip_version.h"

static bool holds_hip(const char *root) {
  return root && file_exists(formatted("%s/" VERSION_HEADER, root));
}

// The installation whose headers the command names with -I or -isystem, as CMake's hip::host does.
static const char *root_on_include_path(const struct request *request) {
  for (size_t i = 0; i < request->include_dirs.count; ++i) {
    char *folder = realpath(request->include_dirs.items[i], NULL);
    if (folder && strcmp(folder, "/usr/include") != 0 && ends_with(folder, "/include")) {
      const char *root = formatted("%s", dirname(folder));
      if (holds_hip(root)) {
        free(folder);
        return root;
      }
    }
    free(folder);
  }
  return NULL;
}

static const char *root_of_hipcc(const struct request *request) {
  char *hipcc = find_program(request->replaced_hipcc ? request->replaced_hipcc : "hipcc");
  return hipcc ? dirname(dirname(hipcc)) : NULL;
}

static const char *find_unnamed_root(const struct request *request) {
  const char *hip_path = environment("HIP_PATH"), *rocm_path = environment("ROCM_PATH");
  const char *wanted[] = {root_on_include_path(request), hip_path, rocm_path};
  const char *root = first_holding(VERSION_HEADER, wanted, COUNT_OF(wanted));
  if (root)
    return root;
  const char *usual[] = {root_of_hipcc(request), "/opt/rocm", "/usr"};
  root = first_holding(VERSION_HEADER, usual, COUNT_OF(usual));
  if (root && (hip_path || rocm_path) && has_input(request, INPUT_HIP) && !request->quiet)
    diagnose("warning", "$%s is %s, which has no " VERSION_HEADER "; using the HIP in %s",
             hip_path ? "HIP_PATH" : "ROCM_PATH", hip_path ? hip_path : rocm_path, root);
  return root;
}

struct hip find_hip(const struct request *request) {
  const char *named = request->hip_path ? request->hip_path : request->rocm_path;
  const char *root = named ? named : find_unnamed_root(request);
  if (!holds_hip(root)) {
    if (has_input(request, INPUT_HIP))
      fail("no HIP headers in %s; install libamdhip64-dev, or give ROCm's folder with "
           "--rocm-path=DIR",
           named ? named : "/opt/rocm or /usr");
    return (struct hip){0};
  }
  const char *header = formatted("%s/" VERSION_HEADER, root);
  const char *quoted_commit = defined_text(header, "HIP_VERSION_GITHASH");
  const char *commit = quoted_commit + strspn(quoted_commit, "\"");
  return (struct hip){.root = absolute_path(root),
                      .major = defined_number(header, "HIP_VERSION_MAJOR"),
                      .minor = defined_number(header, "HIP_VERSION_MINOR"),
                      .patch = defined_number(header, "HIP_VERSION_PATCH"),
                      .commit = formatted("%.*s", (int)strcspn(commit, "\"\n"), commit)};
}

bool is_system_hip(const struct hip *hip) {
  return hip->root && strcmp(hip->root, "/usr") == 0;
}

const char *find_hip_libraries(const struct hip *hip) {
  const char *folders[] = {formatted("%s/lib", hip->root), formatted("%s/lib64", hip->root),
                           formatted("%s/lib/x86_64-linux-gnu", hip->root)};
  return first_holding("libamdhip64.so", folders, COUNT_OF(folders));
}

// The LLVM that built the device libraries in `folder`, if its path tells; else 0.
static int llvm_major_of(const char *folder) {
  const char *version = strstr(absolute_path(folder), "/clang/");
  return version ? (int)strtol(version + strlen("/clang/"), NULL, 10) : 0;
}

// The LLVM that holds the device libraries in `folder`, which is PREFIX/lib/clang/VERSION/...
static const char *llvm_prefix_of(const char *folder) {
  const char *path = absolute_path(folder);
  return dirname(formatted("%.*s", (int)(strstr(path, "/clang/") - path), path));
}

// Of several sets, the newest that our LLVM can read, or else the oldest.
static const char *device_libraries_in(const char *root) {
  static const char *const patterns[] = {
      "amdgcn/bitcode",
      "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
      "llvm/lib/clang/*/lib/amdgcn/bitcode",
      "lib/llvm-*/lib/clang/*/amdgcn/bitcode",
      "lib*/clang/*/amdgcn/bitcode",
      "lib*/amdgcn/bitcode",
      "lib/x86_64-linux-gnu/amdgcn/bitcode",
  };
  const char *chosen = NULL;
  for (size_t i = 0; root && !chosen && i < COUNT_OF(patterns); ++i) {
    glob_t found;
    if (glob(formatted("%s/%s", root, patterns[i]), 0, NULL, &found) != 0)
      continue;
    for (size_t j = 0; j < found.gl_pathc; ++j)
      if (!chosen || llvm_major_of(found.gl_pathv[j]) <= LLVM_MAJOR)
        chosen = formatted("%s", found.gl_pathv[j]);
    globfree(&found);
  }
  return chosen;
}

static void require_architectures(const struct request *request, const char *folder) {
  for (size_t i = 0; i < request->offload_archs.count; ++i) {
    const char *number = after_prefix(request->offload_archs.items[i], "gfx");
    int length = number ? (int)strcspn(number, ":") : 0;
    if (number && !file_exists(formatted("%s/oclc_isa_version_%.*s.bc", folder, length, number)))
      fail("the device libraries in %s do not know gfx%.*s; pass newer ones with "
           "--rocm-device-lib-path=DIR, or use -fgpu-memprof-device=cpu",
           folder, length, number);
  }
}

const char *find_device_libraries(const struct request *request, const struct hip *hip) {
  const char *named =
      request->device_lib_path ? request->device_lib_path : environment("HIP_DEVICE_LIB_PATH");
  if (named)
    return named;
  const char *roots[] = {request->rocm_path, hip->root, environment("ROCM_PATH"), "/opt/rocm",
                         "/usr"};
  const char *folder = environment("DEVICE_LIB_PATH");
  for (size_t i = 0; !folder && i < COUNT_OF(roots); ++i)
    folder = device_libraries_in(roots[i]);
  if (!folder)
    fail("no device libraries in %s; install rocm-device-libs, or pass --rocm-device-lib-path=DIR",
         hip->root);
  if (llvm_major_of(folder) > LLVM_MAJOR)
    fail("the device libraries in %s are for LLVM %d, and gpu-memprof was built for LLVM %d; build "
         "it for this ROCm: LLVM_PREFIX=%s tools/bootstrap build",
         folder, llvm_major_of(folder), LLVM_MAJOR, llvm_prefix_of(folder));
  require_architectures(request, folder);
  return folder;
}
