// Turns hipcc's arguments and environment variables into ours and clang's.
#include "hipcc.h"
#include "response_files.h"
#include "rocm.h"
#include "toolchain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A name that ends in '=' or '-' is a prefix, and what follows it is kept. NULL drops the option.
static const struct {
  const char *name, *replacement;
} renamed_options[] = {
    {"--genco", "--cuda-device-only"},
    {"--amdgpu-target=", "--offload-arch="},
    {"--amdhsa-code-object-version=", "-mcode-object-version="},
    {"--hipcc-", NULL},
    {"-use-staticlib", NULL},
    {"-use-sharedlib", NULL},
    {"-parallel-jobs=", NULL}, // Only AMD's clang has it, and it changes no output.
};

static void push_translated(struct args *args, const char *arg) {
  for (size_t i = 0; i < COUNT_OF(renamed_options); ++i) {
    const char *name = renamed_options[i].name, *rest = after_prefix(arg, name);
    if (!rest || (*rest && !ends_with(name, "=") && !ends_with(name, "-")))
      continue;
    if (renamed_options[i].replacement)
      args_push(args, formatted("%s%s", renamed_options[i].replacement, rest));
    return;
  }
  if (strcmp(arg, "--cxxflags") == 0)
    ARGS_ADD(args, "-fgpu-memprof-print-flags", "-c", "-x", "hip", "/dev/null");
  else if (strcmp(arg, "--ldflags") == 0)
    ARGS_ADD(args, "-fgpu-memprof-print-flags", "-lamdhip64");
  else
    args_push(args, arg);
}

static void push_variable(struct args *args, const char *name) {
  struct args words = {0};
  args_push_words(&words, environment(name));
  for (size_t i = 0; i < words.count; ++i)
    push_translated(args, words.items[i]);
}

static bool variable_is(const char *name, const char *value) {
  return environment(name) && strcmp(environment(name), value) == 0;
}

static void take_sources_as_hip(struct request *request) {
  bool takes_cxx = !variable_is("HIP_COMPILE_CXX_AS_HIP", "0");
  for (size_t i = 0; i < request->args.count; ++i)
    takes_cxx &= !after_prefix(request->args.items[i], "-fopenmp-targets=");
  for (size_t i = 0; i < request->input_count; ++i) {
    struct input *input = &request->inputs[i];
    const char *extension = strrchr(request->args.items[input->index], '.');
    if (!extension || strcmp(input->language, "none") != 0)
      continue;
    if (IS_ONE_OF(extension, ".cu", ".cuh") ||
        (takes_cxx && IS_ONE_OF(extension, ".cpp", ".cxx", ".cc", ".C"))) {
      input->kind = INPUT_HIP;
      input->new_language = "hip";
    } else if (strcmp(extension, ".c") == 0) {
      input->new_language = "c";
    }
  }
}

// Build systems know hipcc by this line, which comes before clang's own.
static void answer_version(const struct request *request) {
  bool is_short = args_contain(&request->args, "--short-version");
  if (!is_short && !args_contain(&request->args, "--version"))
    return;
  struct hip hip = find_hip(request);
  if (!hip.root)
    fail("no HIP headers were found; install libamdhip64-dev, or set ROCM_PATH to ROCm's folder");
  printf("%s%d.%d.%d-%s\n", is_short ? "" : "HIP version: ", hip.major, hip.minor, hip.patch,
         *hip.commit ? hip.commit : "0");
  fflush(stdout);
  if (is_short)
    exit(0);
}

static struct request parse_as_hipcc(const struct args *args) {
  struct request request = parse_request(args);
  take_sources_as_hip(&request);
  return request;
}

struct request parse_hipcc_request(const struct args *given, const char *replaced) {
  struct args args = {0};
  args_push(&args, "-fgpu-memprof");
  if (variable_is("HIP_PLATFORM", "nvidia"))
    args_push(&args, "-fgpu-memprof-device=nvidia");
  for (size_t i = 0; i < given->count; ++i)
    push_translated(&args, given->items[i]);

  struct request request = parse_as_hipcc(&args);
  if (compiles(&request))
    push_variable(&args, "HIPCC_COMPILE_FLAGS_APPEND");
  if (links(&request))
    push_variable(&args, "HIPCC_LINK_FLAGS_APPEND");
  if (!parse_request(&args).offload_archs.count && environment("HCC_AMDGPU_TARGET"))
    args_push(&args, formatted("--offload-arch=%s", environment("HCC_AMDGPU_TARGET")));

  request = parse_as_hipcc(&args);
  request.is_cxx = request.is_hipcc = true;
  request.replaced_hipcc = replaced;
  answer_version(&request);
  return request;
}

void add_hipcc_flags(const struct request *request, struct additions *out) {
  if (!request->is_hipcc)
    return;
  args_push(&out->defaults, "-O3");
  if (args_contain(&request->args, "-M"))
    args_push(&out->defaults, "--cuda-host-only");
}

void show_hipcc_command(const struct args *args) {
  const char *verbose = environment("HIPCC_VERBOSE");
  if (!verbose || strtol(verbose, NULL, 10) % 2 == 0)
    return;
  printf("hipcc-cmd: %s", llvm_tool("clang++", "clang"));
  for (size_t i = 0; i < args->count; ++i)
    printf(" %s", args->items[i]);
  putchar('\n');
  fflush(stdout);
}
