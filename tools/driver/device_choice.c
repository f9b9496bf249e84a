// Decides where a command's kernels run: by flag, by architecture, by its inputs or by the GPU present.
#include "mapped.h"
#include "steps.h"

#include <glob.h>
#include <string.h>

// What the objects and archives of a link are built for.
typedef struct {
  bool hip, cpu_code, amd_code, cuda;
} evidence_t;

static void examine_bytes(mapped_t file, evidence_t *found) {
  enum { ELF_TYPE_OFFSET = 16, ELF_RELOCATABLE = 1 };
  // A shared library has been linked with its own GPU runtime already.
  if (file.size <= ELF_TYPE_OFFSET ||
      (memcmp(file.data, "\177ELF", 4) == 0 && file.data[ELF_TYPE_OFFSET] != ELF_RELOCATABLE))
    return;
  found->cuda |= contains(file, "__cudaRegisterFatBinary");
  if (contains(file, "__hipRegisterFatBinary")) {
    found->hip = true;
    found->cpu_code |= contains(file, "__cpu_device_module");
    found->amd_code |= contains(file, "amdhsa.kernels");
  } else {
    // A HIP source with no kernel registers nothing.
    found->hip |= contains(file, "__hip_cuid_");
  }
}

static void examine_file(const char *path, evidence_t *found) {
  mapped_t file = map_file(path);
  examine_bytes(file, found);
  unmap_file(file);
}

static evidence_t examine_link(const request_t *request) {
  evidence_t found = {0};
  if (!links(request))
    return found;
  for (size_t i = 0; i < request->input_count; ++i)
    if (request->inputs[i].kind == INPUT_LINKED)
      examine_file(request->args.items[request->inputs[i].index], &found);
  for (size_t i = 0; i < request->libraries.count; ++i)
    for (size_t j = 0; j < request->library_dirs.count; ++j)
      examine_file(
          formatted("%s/lib%s.a", request->library_dirs.items[j], request->libraries.items[i]),
          &found);
  return found;
}

device_t gpu_present(void) {
  if (file_exists("/dev/kfd"))
    return DEVICE_AMD;
  glob_t cards;
  bool has_nvidia = glob("/dev/nvidia[0-9]*", 0, NULL, &cards) == 0;
  globfree(&cards);
  return has_nvidia ? DEVICE_NVIDIA : DEVICE_NONE;
}

static device_t device_of_arch(const char *arch) {
  if (arch && after_prefix(arch, "sm_"))
    return DEVICE_NVIDIA;
  if (arch && (after_prefix(arch, "gfx") || after_prefix(arch, "amdgcn")))
    return DEVICE_AMD;
  return DEVICE_NONE;
}

static device_t infer_device(const request_t *request, const evidence_t *found) {
  if (found->cpu_code)
    return DEVICE_CPU;
  if (found->amd_code)
    return DEVICE_AMD;
  if (found->cuda || has_input(request, INPUT_CUDA))
    return DEVICE_NVIDIA;
  bool uses_hip = found->hip || has_input(request, INPUT_HIP);
  if (!uses_hip && !has_input(request, INPUT_DOT_CU))
    return DEVICE_NONE;
  if (device_of_arch(request->offload_arch))
    return device_of_arch(request->offload_arch);
  if (!uses_hip)
    return DEVICE_NVIDIA;
  if (gpu_present())
    return gpu_present();
  if (compiles(request) && !request->quiet)
    diagnose("note", "no GPU found, so kernels will run on the CPU; choose with "
                     "-fgpu-memprof-device=cpu|amd|nvidia");
  return DEVICE_CPU;
}

static void refuse_mismatch(const request_t *request, const evidence_t *found) {
  device_t device = request->device, arch_device = device_of_arch(request->offload_arch);
  if (found->cpu_code && (found->amd_code || device != DEVICE_CPU))
    fail("some objects are built for the CPU device and the rest of this link is for a GPU; "
         "compile and link everything with the same -fgpu-memprof-device");
  if (found->amd_code && device != DEVICE_AMD)
    fail("some objects are built for an AMD GPU; compile and link everything with the same "
         "-fgpu-memprof-device");
  if (has_input(request, INPUT_CUDA) && device != DEVICE_NVIDIA)
    fail("CUDA sources run on NVIDIA GPUs only; use -fgpu-memprof-device=nvidia, or port them to "
         "HIP");
  if (device && arch_device && (arch_device == DEVICE_NVIDIA) != (device == DEVICE_NVIDIA))
    fail("--offload-arch=%s does not fit this device; use %s", request->offload_arch,
         device == DEVICE_NVIDIA ? "one like sm_90" : "one like gfx90a");
}

// clang takes a source's language from -x, so the ones that change get one of their own.
static void settle_languages(request_t *request) {
  bool nvidia = request->device == DEVICE_NVIDIA;
  args_t args = {0};
  size_t copied = 0;
  for (input_t *input = request->inputs; input < request->inputs + request->input_count; ++input) {
    for (; copied < input->index; ++copied)
      args_push(&args, request->args.items[copied]);
    bool changes = input->kind == (nvidia ? INPUT_HIP : INPUT_DOT_CU);
    if (changes)
      ARGS_ADD(&args, "-x", nvidia ? "cuda" : "hip");
    if (changes || input->kind == INPUT_DOT_CU)
      input->kind = nvidia ? INPUT_CUDA : INPUT_HIP;
    input->index = args.count;
    args_push(&args, request->args.items[copied++]);
    // clang warns of a -x after the last input.
    if (changes && input + 1 < request->inputs + request->input_count)
      ARGS_ADD(&args, "-x", input->language);
  }
  for (; copied < request->args.count; ++copied)
    args_push(&args, request->args.items[copied]);
  request->args = args;
}

void choose_device(request_t *request) {
  evidence_t found = examine_link(request);
  if (request->device == DEVICE_NONE)
    request->device = infer_device(request, &found);
  refuse_mismatch(request, &found);
  settle_languages(request);
}
