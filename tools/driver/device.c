// Builds HIP and CUDA sources for the chosen device, and links that device's runtime.
#include "steps.h"
#include "toolchain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *root;
  long major;
} hip_t;

// Returns the first of `count` folders that holds `file`. A folder may be NULL.
static const char *first_holding(const char *file, const char *const *folders, size_t count) {
  for (size_t i = 0; i < count; ++i)
    if (folders[i] && *folders[i] && file_exists(formatted("%s/%s", folders[i], file)))
      return folders[i];
  return NULL;
}

// Returns the number on the line of a header that starts with `definition`, or 0.
static long defined_number(const char *header, const char *definition) {
  FILE *file = fopen(header, "re");
  if (!file)
    return 0;
  const char *value = NULL;
  char line[256];
  while (!value && fgets(line, sizeof line, file))
    value = after_prefix(line, definition);
  fclose(file);
  return value ? strtol(value, NULL, 10) : 0;
}

static hip_t find_hip(const request_t *request) {
  const char *roots[] = {request->rocm_path, getenv("HIP_PATH"), getenv("ROCM_PATH"), "/opt/rocm",
                         "/usr"};
  const char *header = "include/hip/hip_version.h";
  hip_t hip = {first_holding(header, roots, request->rocm_path ? 1 : sizeof roots / sizeof *roots),
               0};
  if (!hip.root && has_input(request, INPUT_HIP))
    fail(
        "no HIP headers in %s; install libamdhip64-dev, or give ROCm's folder with --rocm-path=DIR",
        request->rocm_path ? request->rocm_path : "/opt/rocm or /usr");
  if (hip.root)
    hip.major = defined_number(formatted("%s/%s", hip.root, header), "#define HIP_VERSION_MAJOR ");
  return hip;
}

static int wave_size(const request_t *request) {
  const char *arch = request->offload_arch;
  return arch && after_prefix(arch, "gfx1") && !request->wave64 ? 32 : 64;
}

static void require_hip_tools(const request_t *request) {
  if (!has_input(request, INPUT_HIP) || request->stop == STOP_AT_TEXT)
    return;
  llvm_tool("lld", "lld");
  llvm_tool("clang-offload-bundler", "clang-tools");
}

static void add_hip_headers(const request_t *request, const hip_t *hip, additions_t *out) {
  if (!hip->root)
    return;
  // As hipcc does, so that plain C and C++ sources can call the HIP API.
  args_push(&out->defaults, "-D__HIP_PLATFORM_AMD__=");
  ARGS_ADD(&out->overrides, "-idirafter", formatted("%s/include", hip->root));
  if (!request->rocm_path)
    args_push(&out->defaults, formatted("--rocm-path=%s", hip->root));
  if (hip->major != 5 || !has_input(request, INPUT_HIP))
    return;
  ARGS_ADD(&out->defaults, formatted("-D__HIP5_COMPAT_WAVE_SIZE=%d", wave_size(request)),
           "-include", our_file("include/hip5_compat.h"), "-isystem", our_file("include/hip5"));
  if (request->wave64)
    args_push(&out->defaults, "-D__HIP5_COMPAT_WAVE64");
}

// Returns whether there was any. The inputs' indices mean nothing afterwards.
static bool drop_arguments(request_t *request, bool (*is_unwanted)(const char *arg)) {
  args_t kept = {0};
  for (size_t i = 0; i < request->args.count; ++i)
    if (!is_unwanted(request->args.items[i]))
      args_push(&kept, request->args.items[i]);
  bool found = kept.count < request->args.count;
  request->args = kept;
  return found;
}

static bool links_amd_runtime(const char *arg) {
  return strcmp(arg, "-lamdhip64") == 0 || after_prefix(basename(arg), "libamdhip64.so");
}

static bool saves_temps(const char *arg) {
  return after_prefix(arg, "-save-temps") || after_prefix(arg, "--save-temps");
}

// -Wp is the one way to the compiler proper that -Xarch_device lets through, and it is passed only
// to a step that preprocesses. With -save-temps, LTO would leave the kernels unoptimised.
static void stop_kernels_at_bitcode(request_t *request, additions_t *out) {
  if (drop_arguments(request, saves_temps) && !request->quiet)
    diagnose("warning", "-save-temps is ignored for the CPU device; to see a GPU's code, use "
                        "-fgpu-memprof-device=amd");
  if (request->has_preprocessed_hip)
    args_push(&out->overrides, "-foffload-lto");
  else
    ARGS_ADD(&out->overrides, "-Xarch_device", "-Wp,-emit-llvm-bc");
}

// clang builds as for a real card, up to bitcode. Where it looks for lld to make a code object of
// that, -B leads it to our linker, which makes one for the CPU.
static void add_cpu_flags(request_t *request, additions_t *out) {
  hip_t hip = find_hip(request);
  add_hip_headers(request, &hip, out);
  // One architecture is enough, and the host side must agree with it about the wave size.
  const char *arch = request->offload_arch;
  ARGS_ADD(&out->overrides, "--no-offload-arch=all",
           formatted("--offload-arch=%s", arch && after_prefix(arch, "gfx") ? arch : "gfx90a"));
  require_hip_tools(request);
  our_file("cpu-device/lld");
  ARGS_ADD(&out->defaults, formatted("-B%s", our_file("cpu-device")), "-nogpulib", "-no-hip-rt");
  args_push(&out->overrides, "--no-offload-new-driver");
  args_push(&out->overrides, "--no-offload-compress");
  if (request->stop != STOP_AT_TEXT && has_input(request, INPUT_HIP))
    stop_kernels_at_bitcode(request, out);
  if (links(request)) {
    drop_arguments(request, links_amd_runtime);
    link_our_library(&out->overrides, "libgpu-memprof-cpu-device.so");
  }
}

// ROCm has its device libraries where clang looks; Debian does not.
static void add_amd_device_libraries(const request_t *request, const hip_t *hip, additions_t *out) {
  const char *folder = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode";
  if (request->device_lib_path || getenv("HIP_DEVICE_LIB_PATH") || !hip->root ||
      strcmp(hip->root, "/usr") != 0)
    return;
  if (!file_exists(folder)) {
    if (hip->major == 5)
      fail("%s is missing; install rocm-device-libs, or pass --rocm-device-lib-path=DIR", folder);
    return;
  }
  const char *arch = request->offload_arch ? after_prefix(request->offload_arch, "gfx") : NULL;
  int length = arch ? (int)strcspn(arch, ":,") : 0;
  if (arch && !file_exists(formatted("%s/oclc_isa_version_%.*s.bc", folder, length, arch)))
    fail("the device libraries in %s do not know gfx%.*s; pass newer ones with "
         "--rocm-device-lib-path=DIR, or use -fgpu-memprof-device=cpu",
         folder, length, arch);
  args_push(&out->defaults, formatted("--rocm-device-lib-path=%s", folder));
}

static void add_amd_flags(const request_t *request, additions_t *out) {
  hip_t hip = find_hip(request);
  add_hip_headers(request, &hip, out);
  if (has_input(request, INPUT_HIP)) {
    require_hip_tools(request);
    add_amd_device_libraries(request, &hip, out);
    if (!request->offload_arch)
      args_push(&out->defaults,
                gpu_present() == DEVICE_AMD ? "--offload-arch=native" : "--offload-arch=gfx90a");
  }
  if (hip.major == 5 && !request->code_object_version)
    args_push(&out->defaults, "-mcode-object-version=5");
  if (!links(request))
    return;
  if (hip.root && strcmp(hip.root, "/usr") != 0)
    ARGS_ADD(&out->overrides, formatted("-L%s/lib", hip.root), "-Xlinker", "-rpath", "-Xlinker",
             formatted("%s/lib", hip.root));
  // The profiler defines the same names, so the linker would think the library unused.
  args_push(&out->overrides, "-Wl,--push-state,--no-as-needed,-lamdhip64,--pop-state");
}

static const char *find_cuda(const request_t *request) {
  const char *roots[] = {request->cuda_path, getenv("CUDA_PATH"), getenv("CUDA_HOME"),
                         "/usr/local/cuda",  "/opt/cuda",         "/usr"};
  const char *root = first_holding("include/cuda_runtime.h", roots,
                                   request->cuda_path ? 1 : sizeof roots / sizeof *roots);
  if (!root)
    fail("no CUDA toolkit in %s; install it, or give its folder with --cuda-path=DIR",
         request->cuda_path ? request->cuda_path : "/usr/local/cuda");
  return root;
}

static void add_nvidia_flags(request_t *request, additions_t *out) {
  const char *root = find_cuda(request);
  if (LLVM_MAJOR < 21 && has_input(request, INPUT_CUDA) && !request->without_gpu_headers &&
      defined_number(formatted("%s/include/cuda.h", root), "#define CUDA_VERSION ") >= 13000)
    fail("clang %d cannot use CUDA 13; give a CUDA 12 with --cuda-path=DIR, or build gpu-memprof "
         "with LLVM 22",
         LLVM_MAJOR);
  if (!request->cuda_path && strcmp(root, "/usr") != 0)
    args_push(&out->defaults, formatted("--cuda-path=%s", root));
  ARGS_ADD(&out->defaults, "-Wno-unknown-cuda-version", "-D__HIP_PLATFORM_NVIDIA__=", "-isystem",
           our_file("include/nvidia"));
  ARGS_ADD(&out->overrides, "-idirafter", formatted("%s/include", root), "-idirafter",
           formatted("%s/include/cccl", root));
  if (!request->offload_arch)
    args_push(&out->defaults,
              gpu_present() == DEVICE_NVIDIA ? "--offload-arch=native" : "--offload-arch=sm_90");
  if (!links(request))
    return;
  drop_arguments(request, links_amd_runtime);
  const char *libraries = formatted("%s/lib64", root);
  ARGS_ADD(&out->overrides, formatted("-L%s", libraries), formatted("-L%s/stubs", libraries),
           "-Xlinker", "-rpath", "-Xlinker", libraries);
  // First, so that a later -lcudart_static adds nothing: calls into that could not be intercepted.
  args_push(&out->defaults, "-Wl,--push-state,--no-as-needed,-lcudart,--pop-state");
}

void answer_cmake(request_t *request) {
  const args_t *args = &request->args;
  bool asks_for_rocm = args->count == 2 && strcmp(args->items[0], "-v") == 0 &&
                       strcmp(args->items[1], "-print-targets") == 0;
  bool identifies = request->input_count == 1 &&
                    strcmp(args->items[request->inputs[0].index], "CMakeHIPCompilerId.hip") == 0;
  hip_t hip = asks_for_rocm || identifies ? find_hip(request) : (hip_t){0};
  if (!hip.root || (hip.major != 5 && file_exists(formatted("%s/lib/cmake/hip-lang", hip.root))))
    return;
  request->has_our_flag |= identifies;
  if (asks_for_rocm)
    fprintf(stderr, "Found HIP installation: %s, standing in for %s\n", our_file("rocm"), hip.root);
}

void add_device_flags(request_t *request, additions_t *out) {
  // As hipcc does. Without it, clang leaves the objects' device code unlinked.
  if (request->has_relocatable_kernels && links(request) &&
      (request->device == DEVICE_CPU || request->device == DEVICE_AMD))
    args_push(&out->overrides, "--hip-link");
  if (request->device == DEVICE_CPU)
    add_cpu_flags(request, out);
  else if (request->device == DEVICE_AMD)
    add_amd_flags(request, out);
  else if (request->device == DEVICE_NVIDIA)
    add_nvidia_flags(request, out);
}
