// Builds HIP and CUDA sources for the chosen device, and links that device's runtime.
#include "link_inputs.h"
#include "llvm_version.h"
#include "rocm.h"
#include "steps.h"
#include "toolchain.h"

#include <stdio.h>
#include <string.h>

static int wave_size(const struct request *request) {
  const char *arch = offload_arch(request);
  return arch && after_prefix(arch, "gfx1") && !request->wave64 ? 32 : 64;
}

static void require_hip_tools(const struct request *request) {
  if (!has_input(request, INPUT_HIP) || request->stop == STOP_AT_TEXT)
    return;
  llvm_tool("lld", "lld");
  llvm_tool("clang-offload-bundler", "clang-tools");
}

static void add_hip_headers(const struct request *request, const struct hip *hip,
                            struct additions *out) {
  if (!hip->root)
    return;
  // As hipcc does, so that plain C and C++ sources can call the HIP API.
  if (!request->defines_hip_platform)
    args_push(&out->defaults, "-D__HIP_PLATFORM_AMD__=1");
  // clang by itself searches these headers after /usr/include, which may have another HIP.
  if (!is_system_hip(hip))
    ARGS_ADD(&out->overrides, "-isystem", formatted("%s/include", hip->root));
  ARGS_ADD(&out->defaults, formatted("--hip-path=%s", hip->root),
           formatted("--hip-version=%d.%d.%d", hip->major, hip->minor, hip->patch));
  if (!has_input(request, INPUT_HIP))
    return;
  ARGS_ADD(&out->defaults, formatted("-D__HIP_COMPAT_WAVE_SIZE=%d", wave_size(request)), "-include",
           our_file("include/hip_compat.h"));
  if (request->wave64)
    args_push(&out->defaults, "-D__HIP_COMPAT_WAVE64");
  if (hip->major == 5)
    ARGS_ADD(&out->defaults, "-isystem", our_file("include/hip5"));
}

// Returns whether any was dropped. The inputs' indices are no longer valid afterwards.
static bool drop_arguments(struct request *request, bool (*is_unwanted)(const char *arg)) {
  struct args kept = {0};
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

static bool links_cuda_runtime(const char *arg) {
  return IS_ONE_OF(arg, "-lcudart", "-lcudart_static", "-lcudadevrt") || is_cuda_runtime(arg);
}

static bool asks_for_card_present(const char *arg) {
  return IS_ONE_OF(arg, "--offload-arch=native", "--cuda-gpu-arch=native");
}

static bool saves_temps(const char *arg) {
  return after_prefix(arg, "-save-temps") || after_prefix(arg, "--save-temps");
}

// Has the device's compile step write optimised bitcode in the place of a code object.
//
// -Xarch_device refuses -Xclang, so the option goes through -Wp. That reaches only a step that
// preprocesses. A source that is already preprocessed gets -foffload-lto, which also stops at
// bitcode. -save-temps is dropped: it splits the step, and the kernels would stay unoptimised.
static void stop_kernels_at_bitcode(struct request *request, struct additions *out) {
  if (drop_arguments(request, saves_temps) && !request->quiet)
    diagnose("warning",
             "-save-temps is ignored for the CPU device; to see a GPU's code, use "
             "-fgpu-memprof-device=%s",
             request->is_for_cuda ? "nvidia" : "amd");
  if (request->has_preprocessed_hip)
    args_push(&out->overrides, "-foffload-lto");
  else
    ARGS_ADD(&out->overrides, "-Xarch_device", "-Wp,-emit-llvm-bc");
}

static void link_cpu_device(struct request *request, struct additions *out) {
  drop_arguments(request, links_amd_runtime);
  drop_arguments(request, links_cuda_runtime);
  link_our_library(&out->overrides, "libgpu-memprof-cpu-device.so");
}

// clang builds as for a real card, up to bitcode, and then runs lld to make a code object. -B makes
// it find our linker under that name, which makes a code object for the CPU.
static void add_hip_on_cpu_flags(struct request *request, struct additions *out) {
  struct hip hip = find_hip(request);
  if (hip.root)
    ARGS_ADD(&out->defaults, "-isystem", our_file("include/cpu-device"));
  add_hip_headers(request, &hip, out);
  if (has_input(request, INPUT_HIP))
    ARGS_ADD(&out->defaults, "-include", our_file("include/cpu_device_mark.h"));
  // A crash in a kernel is reported with its line.
  if (has_input(request, INPUT_HIP) && request->debug == DEBUG_NONE)
    ARGS_ADD(&out->defaults, "-Xarch_device", "-gline-tables-only");
  // One architecture is enough, and the host side must agree with it about the wave size.
  const char *arch = offload_arch(request);
  drop_arguments(request, asks_for_card_present);
  ARGS_ADD(&out->overrides, "--no-offload-arch=all",
           formatted("--offload-arch=%s", arch && after_prefix(arch, "gfx") ? arch : "gfx90a"));
  require_hip_tools(request);
  our_file("cpu-device/lld");
  ARGS_ADD(&out->defaults, formatted("-B%s", our_file("cpu-device")), "-nogpulib", "-no-hip-rt");
  args_push(&out->overrides, "--no-offload-new-driver");
  args_push(&out->overrides, "--no-offload-compress");
  if (request->stop != STOP_AT_TEXT && has_input(request, INPUT_HIP))
    stop_kernels_at_bitcode(request, out);
  if (links(request))
    link_cpu_device(request, out);
}

static void add_amd_compile_flags(const struct request *request, const struct hip *hip,
                                  struct additions *out) {
  require_hip_tools(request);
  if (!offload_arch(request))
    args_push(&out->defaults,
              gpu_present() == DEVICE_AMD ? "--offload-arch=native" : "--offload-arch=gfx90a");
  if (request->without_device_libraries)
    return;
  const char *folder = find_device_libraries(request, hip);
  if (!request->device_lib_path && !environment("HIP_DEVICE_LIB_PATH"))
    args_push(&out->defaults, formatted("--rocm-device-lib-path=%s", folder));
  if (file_exists(formatted("%s/ockl.bc", folder)) &&
      !file_exists(formatted("%s/oclc_abi_version_600.bc", folder)))
    args_push(&out->defaults, "-mcode-object-version=5");
}

static bool names_amd_runtime(const struct request *request) {
  for (size_t i = 0; i < request->args.count; ++i)
    if (after_prefix(basename(request->args.items[i]), "libamdhip64.so"))
      return true;
  return first_holding("libamdhip64.so", request->library_dirs.items, request->library_dirs.count);
}

static void add_amd_link_flags(const struct request *request, const struct hip *hip,
                               struct additions *out) {
  if (hip->root && !is_system_hip(hip)) {
    // Without this folder, the linker might find the runtime of another HIP.
    const char *folder = find_hip_libraries(hip);
    if (!folder && !names_amd_runtime(request))
      fail("no libamdhip64.so in %s; give its folder with -L, or use -fgpu-memprof-device=cpu",
           hip->root);
    if (folder)
      ARGS_ADD(&out->overrides, formatted("-L%s", folder), "-Xlinker", "-rpath", "-Xlinker",
               folder);
  }
  // The profiler defines the same names, so the linker would think the library unused.
  args_push(&out->overrides, "-Wl,--push-state,--no-as-needed,-lamdhip64,--pop-state");
}

static void add_amd_flags(const struct request *request, struct additions *out) {
  struct hip hip = find_hip(request);
  add_hip_headers(request, &hip, out);
  if (has_input(request, INPUT_HIP))
    add_amd_compile_flags(request, &hip, out);
  // Version 6, clang's default, is loaded by ROCm 6.3 and later only.
  if (hip.root && hip.major * 100 + hip.minor < 603)
    args_push(&out->defaults, "-mcode-object-version=5");
  if (links(request))
    add_amd_link_flags(request, &hip, out);
}

static const char *find_cuda(const struct request *request) {
  const char *roots[] = {request->cuda_path,
                         environment("CUDA_PATH"),
                         environment("CUDA_HOME"),
                         "/usr/local/cuda",
                         "/opt/cuda",
                         "/usr"};
  const char *root =
      first_holding("include/cuda_runtime.h", roots, request->cuda_path ? 1 : COUNT_OF(roots));
  if (!root)
    fail("no CUDA toolkit in %s; install it, or give its folder with --cuda-path=DIR",
         request->cuda_path ? request->cuda_path : "/usr/local/cuda");
  return root;
}

static int cuda_version(const char *root) {
  return defined_number(formatted("%s/include/cuda.h", root), "CUDA_VERSION");
}

static void add_cuda_headers(const struct request *request, const char *root,
                             struct additions *out) {
  if (!CLANG_TAKES_CUDA_13 && has_input(request, INPUT_CUDA) && !request->without_gpu_headers &&
      cuda_version(root) >= 13000)
    fail("clang %d cannot use CUDA 13; give a CUDA 12 with --cuda-path=DIR, or build gpu-memprof "
         "with LLVM 22",
         LLVM_MAJOR);
  if (!request->cuda_path && strcmp(root, "/usr") != 0)
    args_push(&out->defaults, formatted("--cuda-path=%s", root));
  ARGS_ADD(&out->defaults, "-Wno-unknown-cuda-version", "-D__HIP_PLATFORM_NVIDIA__=", "-isystem",
           our_file("include/nvidia"));
  if (has_input(request, INPUT_CUDA))
    ARGS_ADD(&out->defaults, "-include", our_file("include/cuda_compat.h"));
  ARGS_ADD(&out->overrides, "-idirafter", formatted("%s/include", root), "-idirafter",
           formatted("%s/include/cccl", root));
}

static bool links_as_hip(const char *arg) {
  return strcmp(arg, "--hip-link") == 0;
}

// Only clang's newer offload driver links CUDA's device code across sources.
static void use_new_offload_driver(struct request *request, struct additions *out) {
  drop_arguments(request, links_as_hip);
  args_push(&out->defaults,
            links(request) && !compiles(request) ? "--offload-link" : "--offload-new-driver");
}

// The link finds our linker in the place of nvlink's wrapper, and then of the toolkit's fatbinary.
static void link_cuda_sources_for_cpu(struct request *request, struct additions *out) {
  if (!CLANG_LETS_US_LINK_CUDA)
    fail("with clang %d the CPU device cannot link CUDA's device code across sources; drop "
         "-fgpu-rdc, or build gpu-memprof with LLVM 22",
         LLVM_MAJOR);
  use_new_offload_driver(request, out);
  if (links(request))
    ARGS_ADD(&out->overrides, "-Xlinker",
             formatted("--device-compiler=-B%s", our_file("cpu-device/bin")), "-Xlinker",
             formatted("--cuda-path=%s", our_file("cpu-device")));
}

// As for HIP, but the programs that clang runs next are ptxas and fatbinary.
static void add_cuda_on_cpu_flags(struct request *request, struct additions *out) {
  if (request->has_relocatable_kernels)
    link_cuda_sources_for_cpu(request, out);
  if (compiles(request)) {
    const char *root = find_cuda(request);
    add_cuda_headers(request, root, out);
    ARGS_ADD(&out->defaults, formatted("-D__CPU_DEVICE_CUDA_VERSION=%d", cuda_version(root)),
             "-include", our_file("include/cpu_device_cuda.h"));
  }
  if (has_input(request, INPUT_CUDA)) {
    if (request->debug == DEBUG_NONE)
      ARGS_ADD(&out->defaults, "-Xarch_device", "-gline-tables-only");
    const char *arch = offload_arch(request);
    drop_arguments(request, asks_for_card_present);
    ARGS_ADD(&out->overrides, "--no-offload-arch=all",
             formatted("--offload-arch=%s", arch && after_prefix(arch, "sm_") ? arch : "sm_90"),
             formatted("--ptxas-path=%s", our_file("cpu-device/bin/ptxas")));
    args_push(&out->defaults, formatted("-B%s", our_file("cpu-device/bin")));
    if (request->stop != STOP_AT_TEXT)
      stop_kernels_at_bitcode(request, out);
  }
  if (links(request))
    link_cpu_device(request, out);
}

static void add_nvidia_flags(struct request *request, struct additions *out) {
  const char *root = find_cuda(request);
  add_cuda_headers(request, root, out);
  if (!offload_arch(request))
    args_push(&out->defaults,
              gpu_present() == DEVICE_NVIDIA ? "--offload-arch=native" : "--offload-arch=sm_90");
  if (request->has_relocatable_kernels)
    use_new_offload_driver(request, out);
  if (!links(request))
    return;
  drop_arguments(request, links_amd_runtime);
  const char *libraries = formatted("%s/lib64", root);
  ARGS_ADD(&out->overrides, formatted("-L%s", libraries), formatted("-L%s/stubs", libraries),
           "-Xlinker", "-rpath", "-Xlinker", libraries);
  // First, so that a later -lcudart_static adds nothing: calls into that could not be intercepted.
  args_push(&out->defaults, "-Wl,--push-state,--no-as-needed,-lcudart,--pop-state");
}

void answer_cmake(struct request *request) {
  const struct args *args = &request->args;
  bool asks_for_rocm = args->count == 2 && strcmp(args->items[0], "-v") == 0 &&
                       strcmp(args->items[1], "-print-targets") == 0;
  bool identifies = request->input_count == 1 &&
                    strcmp(args->items[request->inputs[0].index], "CMakeHIPCompilerId.hip") == 0;
  struct hip hip = asks_for_rocm || identifies ? find_hip(request) : (struct hip){0};
  if (!hip.root || (hip.major != 5 && file_exists(formatted("%s/lib/cmake/hip-lang", hip.root))))
    return;
  request->has_our_flag |= identifies;
  if (asks_for_rocm)
    fprintf(stderr, "Found HIP installation: %s, standing in for %s\n", our_file("rocm"), hip.root);
}

void add_device_flags(struct request *request, struct additions *out) {
  if (links(request) && (request->device == DEVICE_CPU || request->device == DEVICE_AMD)) {
    // Host code that uses bfloat16 needs conversions that libgcc has only from GCC 13 on.
    ARGS_ADD(&out->defaults, "--rtlib=compiler-rt", "--unwindlib=libgcc");
    // Without --hip-link, clang leaves the objects' device code unlinked.
    if (request->has_relocatable_kernels && !request->is_for_cuda)
      args_push(&out->overrides, "--hip-link");
  }
  if (request->device == DEVICE_CPU && request->is_for_cuda)
    add_cuda_on_cpu_flags(request, out);
  else if (request->device == DEVICE_CPU)
    add_hip_on_cpu_flags(request, out);
  else if (request->device == DEVICE_AMD)
    add_amd_flags(request, out);
  else if (request->device == DEVICE_NVIDIA)
    add_nvidia_flags(request, out);
}
