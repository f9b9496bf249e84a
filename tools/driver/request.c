// Reads a command line: takes our flags out, and notes those of clang's that bear on ours.
#include "request.h"
#include "response_files.h"

#include <stdlib.h>
#include <string.h>

// clang's options whose value is the next argument, which must not be taken for an input.
static const char *const options_with_value[] = {
    // clang-format off
    "-A", "-B", "-D", "-F", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-T", "-U", "-Xanalyzer",
    "-Xassembler", "-Xclang", "-Xcuda-fatbinary", "-Xcuda-ptxas", "-Xlinker", "-Xoffload-linker",
    "-Xopenmp-target", "-Xpreprocessor", "-arch", "-cxx-isystem", "-dependency-dot",
    "-dependency-file", "-dumpdir", "-e", "-idirafter", "-imacros", "-include", "-include-pch",
    "-iprefix", "-iquote", "-isysroot", "-isystem", "-isystem-after", "-ivfsoverlay",
    "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-l", "-mllvm", "-o", "-resource-dir",
    "-rpath", "-serialize-diagnostics", "-target", "-u", "-working-directory", "-x", "-z",
    "--config", "--define-macro", "--include", "--include-directory", "--language", "--output",
    "--param", "--serialize-diagnostics", "--std", "--sysroot", NULL,
    // clang-format on
};

static enum device parse_device(const char *name) {
  static const char *const names[] = {
      [DEVICE_CPU] = "cpu", [DEVICE_AMD] = "amd", [DEVICE_NVIDIA] = "nvidia"};
  for (enum device device = DEVICE_CPU; device <= DEVICE_NVIDIA; ++device)
    if (strcmp(name, names[device]) == 0)
      return device;
  fail("unknown device '%s'; use -fgpu-memprof-device=cpu, amd or nvidia", name);
}

static const char *nonempty_value(const char *arg, const char *flag, const char *what) {
  const char *value = after_prefix(arg, flag);
  if (value && !*value)
    fail("'%s' has no value; write %s%s", arg, flag, what);
  return value;
}

// -fgpu-memprof keeps a mode that is already on, since a build may add it after the user's
// -fgpu-memprof-detail.
static void turn_on(struct request *request) {
  if (request->mode == MODE_OFF)
    request->mode = MODE_MERGED;
}

// `mode` is MODE_NAIVE or MODE_DETAIL.
static void add_mode(struct request *request, enum count_mode mode) {
  bool has_other = request->mode > MODE_MERGED && request->mode != mode;
  request->mode = has_other ? MODE_NAIVE_DETAIL : mode;
}

static bool parse_our_flag(struct request *request, const char *arg) {
  if (!after_prefix(arg, "-fgpu-memprof") && !after_prefix(arg, "-fno-gpu-memprof"))
    return false;
  const char *directory = nonempty_value(arg, "-fgpu-memprof=", "DIR");
  const char *device = after_prefix(arg, "-fgpu-memprof-device=");
  const char *hint_profile = nonempty_value(arg, "-fgpu-memprof-use=", "FILE");
  const char *placement = nonempty_value(arg, "-fgpu-memprof-place=", "FILE");
  if (strcmp(arg, "-fgpu-memprof") == 0) {
    turn_on(request);
  } else if (directory) {
    turn_on(request);
    request->profile_directory = directory;
  } else if (strcmp(arg, "-fgpu-memprof-detail") == 0) {
    add_mode(request, MODE_DETAIL);
  } else if (strcmp(arg, "-fgpu-memprof-naive") == 0) {
    add_mode(request, MODE_NAIVE);
  } else if (strcmp(arg, "-fno-gpu-memprof") == 0) {
    request->mode = MODE_OFF;
    request->profile_directory = NULL;
  } else if (device) {
    if (strcmp(device, "auto") != 0)
      request->device = parse_device(device);
  } else if (hint_profile) {
    request->hint_profile = hint_profile;
  } else if (placement) {
    request->placement = placement;
  } else if (strcmp(arg, "-fgpu-memprof-exact-waves") == 0) {
    request->exact_waves = true;
  } else if (strcmp(arg, "-fgpu-memprof-print-flags") == 0) {
    request->print_flags = true;
  } else {
    fail("unknown flag '%s'; use -fgpu-memprof[=DIR], -fgpu-memprof-detail, -fno-gpu-memprof, "
         "-fgpu-memprof-device=cpu|amd|nvidia, -fgpu-memprof-use=FILE or -fgpu-memprof-place=FILE",
         arg);
  }
  request->has_our_flag = true;
  return true;
}

static void stop_by(struct request *request, enum stop stop) {
  if (stop < request->stop)
    request->stop = stop;
}

static void note_steps(struct request *request, const char *arg) {
  if (IS_ONE_OF(arg, "-E", "-S", "-M", "-MM", "-fsyntax-only", "--analyze", "-emit-ast",
                "--precompile", "--preprocess", "--assemble"))
    stop_by(request, STOP_AT_TEXT);
  if (IS_ONE_OF(arg, "-c", "--compile"))
    stop_by(request, STOP_AT_OBJECT);
  if (IS_ONE_OF(arg, "--cuda-device-only", "--offload-device-only"))
    stop_by(request, STOP_AT_OBJECT);
  request->without_gpu_headers |= IS_ONE_OF(arg, "-nogpuinc", "-nocudainc", "--no-offload-inc");
  request->without_device_libraries |= IS_ONE_OF(arg, "-nogpulib", "-nocudalib", "--no-offloadlib");
  request->has_static_cxx_library |= IS_ONE_OF(arg, "-static-libstdc++");
  request->shared |= IS_ONE_OF(arg, "-shared", "--shared");
  request->relocatable |= IS_ONE_OF(arg, "-r", "--emit-static-lib");
  if (IS_ONE_OF(arg, "-fgpu-rdc", "-fno-gpu-rdc"))
    request->has_relocatable_kernels = !after_prefix(arg, "-fno-");
  request->dry_run |= strcmp(arg, "-###") == 0;
  request->quiet |= strcmp(arg, "-w") == 0;
}

static void note_code_generation(struct request *request, const char *arg) {
  if (IS_ONE_OF(arg, "-flto", "-flto=full", "-flto=auto", "-flto=jobserver"))
    request->lto = LTO_FULL;
  else if (strcmp(arg, "-flto=thin") == 0)
    request->lto = LTO_THIN;
  else if (strcmp(arg, "-fno-lto") == 0)
    request->lto = LTO_NONE;
  else if (IS_ONE_OF(arg, "-ffat-lto-objects", "-fno-fat-lto-objects"))
    request->fat_lto_objects = !after_prefix(arg, "-fno-");
  else if (IS_ONE_OF(arg, "-mwavefrontsize64", "-mno-wavefrontsize64"))
    request->wave64 = !after_prefix(arg, "-mno-");
  else if (IS_ONE_OF(arg, "-g1", "-gmlt", "-gline-tables-only", "-ggdb1"))
    request->debug = DEBUG_LINES;
  else if (IS_ONE_OF(arg, "-g", "-g2", "-g3", "-ggdb", "-ggdb2", "-ggdb3", "-glldb") ||
           after_prefix(arg, "-gdwarf"))
    request->debug = DEBUG_FULL;
  else if (IS_ONE_OF(arg, "-static", "--static", "-static-pie"))
    request->static_flag = arg;
}

// These tools bring a malloc of their own.
static void note_other_malloc(struct request *request, const char *arg) {
  static const char *const sanitizers[] = {"address", "hwaddress", "thread", "memory", "leak"};
  if (strcmp(arg, "-fmemory-profile") == 0 || after_prefix(arg, "-fmemory-profile="))
    request->other_malloc_flag = arg;
  if (IS_ONE_OF(arg, "-fno-memory-profile", "-fno-sanitize=all"))
    request->other_malloc_flag = NULL;
  bool enables = after_prefix(arg, "-fsanitize=");
  if (!enables && !after_prefix(arg, "-fno-sanitize="))
    return;
  for (const char *item = strchr(arg, '='); item; item = strchr(item + 1, ',')) {
    for (size_t i = 0; i < COUNT_OF(sanitizers); ++i) {
      const char *rest = after_prefix(item + 1, sanitizers[i]);
      if (rest && (!*rest || *rest == ','))
        request->other_malloc_flag = enables ? arg : NULL;
    }
  }
}

static void note_values(struct request *request, const char *arg) {
  const struct {
    const char *prefix, **value;
  } options[] = {
      {"-fuse-ld=", &request->linker},
      {"--ld-path=", &request->linker},
      {"--rocm-path=", &request->rocm_path},
      {"--hip-path=", &request->hip_path},
      {"--rocm-device-lib-path=", &request->device_lib_path},
      {"--hip-device-lib-path=", &request->device_lib_path},
      {"--cuda-path=", &request->cuda_path},
  };
  for (size_t i = 0; i < COUNT_OF(options); ++i) {
    const char *value = after_prefix(arg, options[i].prefix);
    if (value)
      *options[i].value = value;
  }
  args_push_split(&request->offload_archs, after_prefix(arg, "--offload-arch="), ',');
  args_push_split(&request->offload_archs, after_prefix(arg, "--cuda-gpu-arch="), ',');
}

static bool is_object_or_library(const char *path) {
  const char *extension = strrchr(path, '.');
  return (extension && IS_ONE_OF(extension, ".o", ".obj", ".lo", ".a", ".so")) ||
         strstr(basename(path), ".so.");
}

static enum input_kind classify(const char *path, const char *language) {
  // Builds pass their compile flags to the link too, and with them a -x that is meant for sources.
  if (is_object_or_library(path))
    return INPUT_LINKED;
  if (after_prefix(language, "hip"))
    return INPUT_HIP;
  if (after_prefix(language, "cuda"))
    return INPUT_CUDA;
  if (strcmp(language, "none") != 0)
    return INPUT_HOST_SOURCE;
  const char *dot = strrchr(path, '.');
  const char *extension = dot ? dot + 1 : "";
  if (IS_ONE_OF(extension, "hip", "hipi"))
    return INPUT_HIP;
  if (strcmp(extension, "cu") == 0)
    return INPUT_DOT_CU;
  if (IS_ONE_OF(extension, "c", "i", "C", "cc", "CC", "cp", "cpp", "CPP", "cxx", "CXX", "c++",
                "C++", "ii", "cppm", "ccm", "cxxm", "pcm", "h", "H", "hh", "hpp", "hxx", "m", "mm",
                "ll", "bc", "s", "S") ||
      strcmp(path, "-") == 0)
    return INPUT_HOST_SOURCE;
  return INPUT_LINKED;
}

static bool is_header(const char *path, const char *language) {
  const char *dot = strrchr(path, '.');
  if (strcmp(language, "none") != 0)
    return ends_with(language, "-header");
  return dot && IS_ONE_OF(dot, ".h", ".H", ".hh", ".hpp", ".hxx");
}

// The state of a walk over the command line.
struct parser {
  struct request request;
  const char *language;
  bool has_only_headers, wants_histograms;
  struct args linker_args;
};

// Options whose value is joined to them or follows them.
static void note_option(struct parser *parser, const char *option, const char *value) {
  struct request *request = &parser->request;
  if (IS_ONE_OF(option, "-x", "--language"))
    parser->language = value;
  else if (IS_ONE_OF(option, "-o", "--output"))
    request->output = value;
  else if (IS_ONE_OF(option, "-I", "-isystem"))
    args_push(&request->include_dirs, value);
  else if (strcmp(option, "-D") == 0 && after_prefix(value, "__HIP_PLATFORM_AMD__"))
    request->defines_hip_platform = true;
  else if (strcmp(option, "-L") == 0)
    args_push(&request->library_dirs, value);
  else if (strcmp(option, "-l") == 0)
    args_push(&request->libraries, value);
  else if (strcmp(option, "-mllvm") == 0 && after_prefix(value, "-memprof-histogram"))
    parser->wants_histograms =
        IS_ONE_OF(value, "-memprof-histogram", "-memprof-histogram=true", "-memprof-histogram=1");
  else if (strcmp(option, "-Xlinker") == 0)
    args_push(&parser->linker_args, value);
  else if (strcmp(option, "-Wl,") == 0)
    args_push_split(&parser->linker_args, value, ',');
}

static void note_joined_option(struct parser *parser, const char *arg) {
  static const char *const options[] = {"-x", "-o", "-D", "-I", "-isystem", "-L", "-l", "-Wl,"};
  for (size_t i = 0; i < COUNT_OF(options); ++i)
    if (after_prefix(arg, options[i]))
      note_option(parser, options[i], arg + strlen(options[i]));
}

static void note_linker_args(struct parser *parser) {
  struct args args = {0};
  for (size_t i = 0; i < parser->linker_args.count; ++i) {
    // A pipe can be read only once, so it is left for the linker.
    const char *arg = parser->linker_args.items[i];
    if (!after_prefix(arg, "@/dev/") && !after_prefix(arg, "@/proc/"))
      args_push_expanded(&args, arg);
  }
  for (size_t i = 0; i < args.count; ++i) {
    const char *arg = args.items[i];
    if (IS_ONE_OF(arg, "-L", "-l") && i + 1 < args.count)
      note_option(parser, arg, args.items[++i]);
    else if (after_prefix(arg, "-L") || after_prefix(arg, "-l"))
      note_joined_option(parser, arg);
    else if (IS_ONE_OF(arg, "-Bstatic", "-static", "-dn"))
      parser->request.prefers_archives = true;
    else if (IS_ONE_OF(arg, "-soname", "-h", "-o"))
      ++i;
    else if (arg[0] != '-' && is_object_or_library(arg))
      args_push(&parser->request.linker_files, arg);
  }
}

static void add_input(struct parser *parser, const char *path) {
  struct request *request = &parser->request;
  const char *language = parser->language;
  request->inputs[request->input_count++] = (struct input){
      .kind = classify(path, language), .index = request->args.count, .language = language};
  parser->has_only_headers &= is_header(path, language);
  request->has_preprocessed_hip |=
      ends_with(path, ".hipi") || strcmp(language, "hip-cpp-output") == 0;
  args_push(&request->args, path);
}

struct request parse_request(const struct args *args) {
  struct parser parser = {.language = "none", .has_only_headers = true};
  struct request *request = &parser.request;
  request->stop = STOP_AT_LINK;
  request->inputs = calloc(args->count + 1, sizeof(struct input));
  if (!request->inputs)
    fail("out of memory");
  bool only_inputs_follow = false;
  for (size_t i = 0; i < args->count; ++i) {
    const char *arg = args->items[i];
    bool takes_value = is_listed(arg, options_with_value) || after_prefix(arg, "-Xarch_");
    if (only_inputs_follow || arg[0] != '-' || !arg[1]) {
      add_input(&parser, arg);
    } else if (takes_value && i + 1 < args->count) {
      const char *value = args->items[++i];
      ARGS_ADD(&request->args, arg, value);
      note_option(&parser, arg, value);
    } else if (!parse_our_flag(request, arg)) {
      args_push(&request->args, arg);
      only_inputs_follow = strcmp(arg, "--") == 0;
      note_joined_option(&parser, arg);
      note_steps(request, arg);
      note_code_generation(request, arg);
      note_other_malloc(request, arg);
      note_values(request, arg);
    }
  }
  note_linker_args(&parser);
  if (parser.wants_histograms && request->mode == MODE_MERGED)
    request->mode = MODE_DETAIL;
  request->prefers_archives |= request->static_flag != NULL;
  // Nothing is linked if all inputs are headers, or if there is no input, as with --version.
  bool has_linker_input = request->libraries.count || request->linker_files.count;
  if (parser.has_only_headers && (request->input_count || !has_linker_input))
    stop_by(request, STOP_AT_OBJECT);
  return *request;
}

const char *offload_arch(const struct request *request) {
  const struct args *archs = &request->offload_archs;
  return archs->count ? archs->items[archs->count - 1] : NULL;
}

const char *output_of(const struct request *request) {
  return request->output ? request->output : "a.out";
}

bool has_input(const struct request *request, enum input_kind kind) {
  for (size_t i = 0; i < request->input_count; ++i)
    if (request->inputs[i].kind == kind)
      return true;
  return false;
}

bool compiles(const struct request *request) {
  for (size_t i = 0; i < request->input_count; ++i)
    if (request->inputs[i].kind != INPUT_LINKED)
      return true;
  return false;
}

bool links(const struct request *request) {
  return request->stop == STOP_AT_LINK && !request->relocatable;
}
