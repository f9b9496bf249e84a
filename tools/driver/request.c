// Reads a command line: takes our flags out, and notes those of clang's that bear on ours.
#include "request.h"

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

static device_t parse_device(const char *name) {
  static const char *const names[] = {
      [DEVICE_CPU] = "cpu", [DEVICE_AMD] = "amd", [DEVICE_NVIDIA] = "nvidia"};
  for (device_t device = DEVICE_CPU; device <= DEVICE_NVIDIA; ++device)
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

// A build may give -fgpu-memprof after the user's -fgpu-memprof-detail; the last flag wins only
// between on and off.
static void turn_on(request_t *request) {
  if (request->mode == MODE_OFF)
    request->mode = MODE_MERGED;
}

static bool parse_our_flag(request_t *request, const char *arg) {
  const char *value;
  if (!after_prefix(arg, "-fgpu-memprof") && !after_prefix(arg, "-fno-gpu-memprof"))
    return false;
  if (strcmp(arg, "-fgpu-memprof") == 0) {
    turn_on(request);
  } else if ((value = nonempty_value(arg, "-fgpu-memprof=", "DIR"))) {
    turn_on(request);
    request->profile_directory = value;
  } else if (strcmp(arg, "-fgpu-memprof-detail") == 0) {
    request->mode = MODE_DETAIL;
  } else if (strcmp(arg, "-fgpu-memprof-naive") == 0) {
    request->mode = MODE_NAIVE;
  } else if (strcmp(arg, "-fno-gpu-memprof") == 0) {
    request->mode = MODE_OFF;
    request->profile_directory = NULL;
  } else if ((value = after_prefix(arg, "-fgpu-memprof-device="))) {
    if (strcmp(value, "auto") != 0)
      request->device = parse_device(value);
  } else if ((value = nonempty_value(arg, "-fgpu-memprof-use=", "FILE"))) {
    request->hint_profile = value;
  } else if (strcmp(arg, "-fgpu-memprof-exact-waves") == 0) {
    request->exact_waves = true;
  } else if (strcmp(arg, "-fgpu-memprof-print-flags") == 0) {
    request->print_flags = true;
  } else {
    fail("unknown flag '%s'; use -fgpu-memprof[=DIR], -fgpu-memprof-detail, -fno-gpu-memprof, "
         "-fgpu-memprof-device=cpu|amd|nvidia or -fgpu-memprof-use=FILE",
         arg);
  }
  request->has_our_flag = true;
  return true;
}

static void stop_by(request_t *request, stop_t stop) {
  if (stop < request->stop)
    request->stop = stop;
}

static void note_steps(request_t *request, const char *arg) {
  if (IS_ONE_OF(arg, "-E", "-S", "-M", "-MM", "-fsyntax-only", "--analyze", "-emit-ast",
                "--precompile", "--preprocess", "--assemble"))
    stop_by(request, STOP_AT_TEXT);
  if (IS_ONE_OF(arg, "-c", "--compile"))
    stop_by(request, STOP_AT_OBJECT);
  if (IS_ONE_OF(arg, "--cuda-device-only", "--offload-device-only"))
    stop_by(request, STOP_AT_OBJECT);
  request->without_gpu_headers |= IS_ONE_OF(arg, "-nogpuinc", "-nocudainc", "--no-offload-inc");
  request->has_static_cxx_library |= IS_ONE_OF(arg, "-static-libstdc++");
  request->relocatable |= IS_ONE_OF(arg, "-r", "--emit-static-lib");
  if (IS_ONE_OF(arg, "-fgpu-rdc", "-fno-gpu-rdc"))
    request->has_relocatable_kernels = !after_prefix(arg, "-fno-");
  request->dry_run |= strcmp(arg, "-###") == 0;
  request->quiet |= strcmp(arg, "-w") == 0;
}

static void note_code_generation(request_t *request, const char *arg) {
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
static void note_rival(request_t *request, const char *arg) {
  static const char *const sanitizers[] = {"address", "hwaddress", "thread", "memory", "leak"};
  if (strcmp(arg, "-fmemory-profile") == 0 || after_prefix(arg, "-fmemory-profile="))
    request->rival_flag = arg;
  if (IS_ONE_OF(arg, "-fno-memory-profile", "-fno-sanitize=all"))
    request->rival_flag = NULL;
  bool enables = after_prefix(arg, "-fsanitize=");
  if (!enables && !after_prefix(arg, "-fno-sanitize="))
    return;
  for (const char *item = strchr(arg, '='); item; item = strchr(item + 1, ',')) {
    for (size_t i = 0; i < sizeof sanitizers / sizeof *sanitizers; ++i) {
      const char *rest = after_prefix(item + 1, sanitizers[i]);
      if (rest && (!*rest || *rest == ','))
        request->rival_flag = enables ? arg : NULL;
    }
  }
}

static void note_values(request_t *request, const char *arg) {
  const struct {
    const char *prefix, **value;
  } options[] = {
      {"-fuse-ld=", &request->linker},
      {"--ld-path=", &request->linker},
      {"--offload-arch=", &request->offload_arch},
      {"--cuda-gpu-arch=", &request->offload_arch},
      {"--rocm-path=", &request->rocm_path},
      {"--hip-path=", &request->rocm_path},
      {"--rocm-device-lib-path=", &request->device_lib_path},
      {"--hip-device-lib-path=", &request->device_lib_path},
      {"--cuda-path=", &request->cuda_path},
      {"-mcode-object-version=", &request->code_object_version},
  };
  for (size_t i = 0; i < sizeof options / sizeof *options; ++i) {
    const char *value = after_prefix(arg, options[i].prefix);
    if (value)
      *options[i].value = value;
  }
  // Of a list of architectures, the last one counts.
  if (request->offload_arch && strrchr(request->offload_arch, ','))
    request->offload_arch = strrchr(request->offload_arch, ',') + 1;
}

static input_kind_t classify(const char *path, const char *language) {
  if (strcmp(language, "none") != 0)
    return after_prefix(language, "hip")    ? INPUT_HIP
           : after_prefix(language, "cuda") ? INPUT_CUDA
                                            : INPUT_HOST_SOURCE;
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

// `value` is joined to the option or follows it.
static void note_short_option(request_t *request, char letter, const char *value,
                              const char **language) {
  if (letter == 'x')
    *language = value;
  else if (letter == 'L')
    args_push(&request->library_dirs, value);
  else if (letter == 'l')
    args_push(&request->libraries, value);
  else if (letter == 'o')
    request->output = value;
}

request_t parse_request(const args_t *args) {
  request_t request = {.stop = STOP_AT_LINK, .inputs = calloc(args->count + 1, sizeof(input_t))};
  if (!request.inputs)
    fail("out of memory");
  const char *language = "none";
  bool only_inputs_follow = false, only_headers = true;
  for (size_t i = 0; i < args->count; ++i) {
    const char *arg = args->items[i];
    if (only_inputs_follow || arg[0] != '-' || !arg[1]) {
      request.inputs[request.input_count++] =
          (input_t){classify(arg, language), request.args.count, language};
      only_headers &= is_header(arg, language);
      request.has_preprocessed_hip |=
          ends_with(arg, ".hipi") || strcmp(language, "hip-cpp-output") == 0;
      args_push(&request.args, arg);
    } else if ((is_listed(arg, options_with_value) || after_prefix(arg, "-Xarch_")) &&
               i + 1 < args->count) {
      ARGS_ADD(&request.args, arg, args->items[i + 1]);
      note_short_option(&request, arg[1], args->items[++i], &language);
    } else if (!parse_our_flag(&request, arg)) {
      args_push(&request.args, arg);
      only_inputs_follow = strcmp(arg, "--") == 0;
      note_short_option(&request, arg[1], arg + 2, &language);
      note_steps(&request, arg);
      note_code_generation(&request, arg);
      note_rival(&request, arg);
      note_values(&request, arg);
    }
  }
  // Headers alone are precompiled, and with no input at all clang only answers a question.
  if (only_headers && (request.input_count || !request.libraries.count))
    stop_by(&request, STOP_AT_OBJECT);
  return request;
}

bool has_input(const request_t *request, input_kind_t kind) {
  for (size_t i = 0; i < request->input_count; ++i)
    if (request->inputs[i].kind == kind)
      return true;
  return false;
}

bool compiles(const request_t *request) {
  for (size_t i = 0; i < request->input_count; ++i)
    if (request->inputs[i].kind != INPUT_LINKED)
      return true;
  return false;
}

bool links(const request_t *request) {
  return request->stop == STOP_AT_LINK && !request->relocatable;
}
