// Decides where a command's kernels run: by flag, by architecture, by its inputs or by the GPU present.
#include "link_inputs.h"
#include "steps.h"
#include "toolchain.h"

#include <glob.h>
#include <string.h>

enum device gpu_present(void) {
  if (file_exists("/dev/kfd"))
    return DEVICE_AMD;
  glob_t cards;
  bool has_nvidia = glob("/dev/nvidia[0-9]*", 0, NULL, &cards) == 0;
  globfree(&cards);
  return has_nvidia ? DEVICE_NVIDIA : DEVICE_NONE;
}

static enum device device_of_arch(const char *arch) {
  if (arch && after_prefix(arch, "sm_"))
    return DEVICE_NVIDIA;
  if (arch && (after_prefix(arch, "gfx") || after_prefix(arch, "amdgcn")))
    return DEVICE_AMD;
  return DEVICE_NONE;
}

static enum device infer_device(const struct request *request, const struct link_inputs *found) {
  if (found->has_cpu_kernels)
    return DEVICE_CPU;
  if (found->has_amd_kernels)
    return DEVICE_AMD;
  if (found->has_cuda_kernels || has_input(request, INPUT_CUDA))
    return DEVICE_NVIDIA;
  // hipcc gives every source HIP's headers, and every link its runtime.
  bool uses_hip = found->has_hip_objects || has_input(request, INPUT_HIP) ||
                  (request->is_hipcc && (compiles(request) || links(request)));
  if (!uses_hip && !has_input(request, INPUT_DOT_CU))
    return DEVICE_NONE;
  if (device_of_arch(offload_arch(request)))
    return device_of_arch(offload_arch(request));
  if (!uses_hip)
    return DEVICE_NVIDIA;
  if (found->likely_device)
    return found->likely_device;
  if (gpu_present())
    return gpu_present();
  if (has_input(request, INPUT_HIP) && !request->quiet)
    diagnose("note", "no GPU found, so kernels will run on the CPU; choose with "
                     "-fgpu-memprof-device=cpu|amd|nvidia");
  return DEVICE_CPU;
}

static void refuse_mismatch(const struct request *request, const struct link_inputs *found) {
  enum device device = request->device, arch_device = device_of_arch(offload_arch(request));
  if (found->has_cpu_kernels &&
      (found->has_amd_kernels || found->has_cuda_kernels || device != DEVICE_CPU))
    fail("some objects are built for the CPU device and the rest of this link is for a GPU; "
         "compile and link everything with the same -fgpu-memprof-device");
  if (found->has_amd_kernels && device != DEVICE_AMD)
    fail("some objects are built for an AMD GPU; compile and link everything with the same "
         "-fgpu-memprof-device");
  if (found->has_cuda_kernels && device == DEVICE_CPU)
    fail("some objects are built for an NVIDIA GPU; compile and link everything with the same "
         "-fgpu-memprof-device");
  if (has_input(request, INPUT_CUDA) && device == DEVICE_AMD)
    fail("CUDA sources do not run on AMD GPUs; use -fgpu-memprof-device=nvidia or cpu, or port "
         "them to HIP");
  if (device && arch_device && (arch_device == DEVICE_NVIDIA) != request->is_for_cuda)
    fail("--offload-arch=%s does not fit this %s; use %s", offload_arch(request),
         device == DEVICE_CPU ? "source" : "device",
         request->is_for_cuda ? "one like sm_90" : "one like gfx90a");
}

// Device code of -fgpu-rdc is linked for the architectures that the link names, and for no other.
static void follow_unlinked_kernels(struct request *request, const struct link_inputs *found) {
  if (!found->has_unlinked_kernels)
    return;
  if (!request->has_relocatable_kernels && !compiles(request))
    args_push(&request->args, "-fgpu-rdc");
  request->has_relocatable_kernels = true;
  if (offload_arch(request))
    return;
  if (found->compressed_file && !found->unlinked_archs.count)
    fail("%s has compressed -fgpu-rdc code for an AMD GPU; give this link the --offload-arch that "
         "it was compiled with",
         found->compressed_file);
  request->offload_archs = found->unlinked_archs;
  for (size_t i = 0; i < found->unlinked_archs.count; ++i)
    args_push(&request->args, formatted("--offload-arch=%s", found->unlinked_archs.items[i]));
}

static void settle_language(struct input *input, const struct request *request) {
  if (input->kind == INPUT_LINKED) {
    input->new_language = "none";
  } else if (request->is_for_cuda && (input->kind == INPUT_HIP || input->kind == INPUT_DOT_CU)) {
    input->kind = INPUT_CUDA;
    input->new_language = "cuda";
  } else if (input->kind == INPUT_DOT_CU) {
    input->kind = INPUT_HIP;
    input->new_language = "hip";
  }
}

// Puts a -x before each input whose language changes, and restores the user's -x after it.
static void settle_languages(struct request *request) {
  struct args args = {0};
  size_t copied = 0;
  for (size_t i = 0; i < request->input_count; ++i) {
    struct input *input = &request->inputs[i];
    for (; copied < input->index; ++copied)
      args_push(&args, request->args.items[copied]);
    settle_language(input, request);
    bool changes = input->new_language && strcmp(input->new_language, input->language) != 0;
    if (changes)
      ARGS_ADD(&args, "-x", input->new_language);
    input->index = args.count;
    args_push(&args, request->args.items[copied++]);
    // clang warns of a -x after the last input.
    if (changes && i + 1 < request->input_count)
      ARGS_ADD(&args, "-x", input->language);
  }
  for (; copied < request->args.count; ++copied)
    args_push(&args, request->args.items[copied]);
  request->args = args;
}

static bool is_for_cuda(const struct request *request, const struct link_inputs *found) {
  if (request->device != DEVICE_CPU)
    return request->device == DEVICE_NVIDIA;
  if (found->has_cuda_for_cpu && !compiles(request))
    return true;
  return has_input(request, INPUT_CUDA) || device_of_arch(offload_arch(request)) == DEVICE_NVIDIA;
}

void choose_device(struct request *request) {
  struct link_inputs found = examine_link(request);
  request->links_bitcode = found.has_bitcode;
  if (request->device == DEVICE_NONE)
    request->device = infer_device(request, &found);
  request->is_for_cuda = is_for_cuda(request, &found);
  refuse_mismatch(request, &found);
  follow_unlinked_kernels(request, &found);
  settle_languages(request);
}
