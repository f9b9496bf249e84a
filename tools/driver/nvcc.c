// Turns nvcc's arguments into clang's. One that is not listed here goes to clang as it is.
#include "nvcc.h"
#include "response_files.h"
#include "toolchain.h"

#include <libgen.h>
#include <string.h>

enum { MAX_OPTION_FILES = 64 };

struct translation {
  struct args args;
  const char *arch; // -arch, which counts only without -code.
  bool has_code, debugs_kernels, links_only_kernels;
  unsigned option_files;
};

static void translate(struct translation *done, const char *const *given);

// For each of sm_90 and compute_90 in the text. Other names, such as all, leave the default.
static bool add_archs(struct translation *done, const char *text) {
  struct args names = {0};
  char *list = formatted("%s", text);
  for (char *mark = strpbrk(list, "[]\"'"); mark; mark = strpbrk(mark, "[]\"'"))
    *mark = ',';
  args_push_split(&names, list, ',');
  size_t before = done->args.count;
  for (size_t i = 0; i < names.count; ++i) {
    const char *name = names.items[i];
    if (after_prefix(name, "sm_") || after_prefix(name, "compute_") || after_prefix(name, "lto_"))
      args_push(&done->args, formatted("--offload-arch=sm%s", strchr(name, '_')));
    else if (strcmp(name, "native") == 0)
      args_push(&done->args, "--offload-arch=native");
  }
  return done->args.count > before;
}

static void take_arch(struct translation *done, const char *value) {
  done->arch = value;
}

static void take_code(struct translation *done, const char *value) {
  done->has_code |= add_archs(done, value);
}

static void take_gencode(struct translation *done, const char *value) {
  const char *code = strstr(value, "code=");
  if (!code || !add_archs(done, code + strlen("code=")))
    fail("-gencode %s names no code; write it like arch=compute_90,code=sm_90", value);
}

static void take_host_options(struct translation *done, const char *value) {
  struct args parts = {0};
  args_push_words(&parts, value);
  for (size_t i = 0; i < parts.count; ++i) {
    // nvcc would need these commas escaped, and the escapes are gone by now.
    if (after_prefix(parts.items[i], "-Wl,"))
      args_push(&done->args, parts.items[i]);
    else
      args_push_split(&done->args, parts.items[i], ',');
  }
}

static void take_option_files(struct translation *done, const char *value) {
  struct args paths = {0}, words = {0};
  args_push_split(&paths, value, ',');
  for (size_t i = 0; i < paths.count; ++i) {
    if (!file_exists(paths.items[i]))
      fail("--options-file %s does not exist; give the path of a file of options", paths.items[i]);
    if (++done->option_files > MAX_OPTION_FILES)
      fail("--options-file %s includes itself; take that line out", paths.items[i]);
    args_push_expanded(&words, formatted("@%s", paths.items[i]));
  }
  translate(done, words.items);
}

static void take_language(struct translation *done, const char *value) {
  ARGS_ADD(&done->args, "-x", strcmp(value, "cu") == 0 ? "cuda" : value);
}

static void take_register_limit(struct translation *done, const char *value) {
  ARGS_ADD(&done->args, "-Xcuda-ptxas", formatted("--maxrregcount=%s", value));
}

enum form {
  FLAG,   // It has no value, and becomes the words of `clangs`.
  CHOICE, // It becomes them if its value is `when`.
  SINGLE, // `clangs` comes before its value.
  LIST,   // `clangs` comes before each part of its value. Commas part them.
  CUSTOM,
  IGNORED, // With its value. It changes nothing that clang does.
  REFUSED,
};

static const struct option {
  const char *name, *long_name;
  enum form form;
  const char *clangs, *when;
  void (*take)(struct translation *done, const char *value);
} options[] = {
    // clang-format off
    {"-arch", "--gpu-architecture", CUSTOM, .take = take_arch},
    {"-code", "--gpu-code", CUSTOM, .take = take_code},
    {"-gencode", "--generate-code", CUSTOM, .take = take_gencode},
    {"-Xcompiler", "--compiler-options", CUSTOM, .take = take_host_options},
    {"-optf", "--options-file", CUSTOM, .take = take_option_files},
    {"-x", "--x", CUSTOM, .take = take_language},
    {"-maxrregcount", "--maxrregcount", CUSTOM, .take = take_register_limit},

    {"-o", "--output-file", SINGLE, .clangs = "-o"},
    {"-MF", "--dependency-output", SINGLE, .clangs = "-MF"},
    {"-MT", "--dependency-target-name", SINGLE, .clangs = "-MT"},
    {"-std", "--std", SINGLE, .clangs = "--std"},
    {"-I", "--include-path", LIST, .clangs = "-I"},
    {"-isystem", "--system-include", LIST, .clangs = "-isystem"},
    {"-include", "--pre-include", LIST, .clangs = "-include"},
    {"-D", "--define-macro", LIST, .clangs = "-D"},
    {"-U", "--undefine-macro", LIST, .clangs = "-U"},
    {"-L", "--library-path", LIST, .clangs = "-L"},
    {"-l", "--library", LIST, .clangs = "-l"},
    {"-Xlinker", "--linker-options", LIST, .clangs = "-Xlinker"},
    {"-Xptxas", "--ptxas-options", LIST, .clangs = "-Xcuda-ptxas"},

    {"-rdc", "--relocatable-device-code", CHOICE, "-fgpu-rdc", .when = "true"},
    {"-ftz", "--ftz", CHOICE, "-fgpu-flush-denormals-to-zero", .when = "true"},
    {"-fmad", "--fmad", CHOICE, "-Xarch_device -ffp-contract=off", .when = "false"},
    {"-default-stream", "--default-stream", CHOICE,
     "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1 -Xclang -fgpu-default-stream=per-thread", .when = "per-thread"},

    {"-c", "--compile", FLAG, .clangs = "-c"},
    {"-dc", "--device-c", FLAG, .clangs = "-c -fgpu-rdc"},
    {"-dw", "--device-w", FLAG, .clangs = "-c"},
    {"-dlink", "--device-link", FLAG, .clangs = "-c"},
    {"-ptx", "--ptx", FLAG, .clangs = "-S --offload-device-only"},
    {"-cubin", "--cubin", FLAG, .clangs = "-c --offload-device-only"},
    {"-G", "--device-debug", FLAG, .clangs = "-g"},
    {"-lineinfo", "--generate-line-info", FLAG, .clangs = ""},
    {"-w", "--disable-warnings", FLAG, .clangs = "-w"},
    {"-res-usage", "--resource-usage", FLAG, .clangs = "-Xcuda-ptxas -v"},
    {"-use_fast_math", "--use_fast_math", FLAG,
     .clangs = "-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero"},
    {"-extended-lambda", "--extended-lambda", FLAG, .clangs = ""},
    {"-expt-extended-lambda", "--expt-extended-lambda", FLAG, .clangs = ""},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", FLAG, .clangs = ""},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", FLAG, .clangs = ""},
    {"-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", FLAG, .clangs = ""},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", FLAG, .clangs = ""},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", FLAG, .clangs = ""},
    {"-Wext-lambda-captures-this", "--Wext-lambda-captures-this", FLAG, .clangs = ""},
    {"-extra-device-vectorization", "--extra-device-vectorization", FLAG, .clangs = ""},
    {"-restrict", "--restrict", FLAG, .clangs = ""},
    {"-dlto", "--dlink-time-opt", FLAG, .clangs = ""},
    {"-src-in-ptx", "--source-in-ptx", FLAG, .clangs = ""},
    {"-keep", "--keep", FLAG, .clangs = ""},

    {"-ccbin", "--compiler-bindir", .form = IGNORED},
    {"-cudart", "--cudart", .form = IGNORED},
    {"-cudadevrt", "--cudadevrt", .form = IGNORED},
    {"-Werror", "--Werror", .form = IGNORED},
    {"-Xcudafe", "--cudafe-options", .form = IGNORED},
    {"-Xfatbin", "--fatbin-options", .form = IGNORED},
    {"-Xnvlink", "--nvlink-options", .form = IGNORED},
    {"-diag-suppress", "--diag-suppress", .form = IGNORED},
    {"-prec-div", "--prec-div", .form = IGNORED},
    {"-prec-sqrt", "--prec-sqrt", .form = IGNORED},
    {"-compress-mode", "--compress-mode", .form = IGNORED},
    {"-keep-dir", "--keep-dir", .form = IGNORED},
    {"-split-compile", "--split-compile", .form = IGNORED},
    {"-t", "--threads", .form = IGNORED},

    {"-lib", "--lib", .form = REFUSED},
    {"-run", "--run", .form = REFUSED},
    {"-cuda", "--cuda", .form = REFUSED},
    {"-fatbin", "--fatbin", .form = REFUSED},
    {"-optix-ir", "--optix-ir", .form = REFUSED},
    {"-ltoir", "--ltoir", .form = REFUSED},
    // clang-format on
};

// `value` is set to what follows an equals sign, or to NULL.
static const struct option *find_option(const char *arg, const char **value) {
  size_t length = strcspn(arg, "=");
  const char *name = formatted("%.*s", (int)length, arg);
  *value = arg[length] ? arg + length + 1 : NULL;
  for (const struct option *each = options; each < options + COUNT_OF(options); ++each)
    if (IS_ONE_OF(name, each->name, each->long_name))
      return each;
  // These may be joined to their values.
  for (const struct option *each = options; each < options + COUNT_OF(options); ++each) {
    if (IS_ONE_OF(each->name, "-D", "-U", "-I", "-L", "-l") && after_prefix(arg, each->name)) {
      *value = after_prefix(arg, each->name);
      return each;
    }
  }
  return NULL;
}

// A comma stays in its part if it is in double quotes, or comes after a backslash.
static void push_list(struct args *parts, const char *list) {
  char *part = formatted("%s", list), *end = part;
  bool is_quoted = false;
  for (; *list; ++list) {
    is_quoted ^= *list == '"';
    if (*list == ',' && !is_quoted) {
      *end++ = '\0';
      args_push(parts, part);
      part = end;
    } else {
      list += list[0] == '\\' && list[1] == ',';
      *end++ = *list;
    }
  }
  *end = '\0';
  if (*part)
    args_push(parts, part);
}

static void take_value(struct translation *done, const struct option *option, const char *value) {
  struct args parts = {0};
  if (option->form == CUSTOM)
    option->take(done, value);
  else if (option->form == CHOICE && strcmp(value, option->when) == 0)
    args_push_words(&done->args, option->clangs);
  else if (option->form == SINGLE)
    args_push(&parts, value);
  else if (option->form == LIST)
    push_list(&parts, value);
  // Joined, since later steps look for libraries in that form.
  for (size_t i = 0; i < parts.count; ++i) {
    if (strcmp(option->clangs, "-l") == 0)
      args_push(&done->args, formatted("-l%s", parts.items[i]));
    else
      ARGS_ADD(&done->args, option->clangs, parts.items[i]);
  }
}

static void translate(struct translation *done, const char *const *given) {
  for (; given && *given; ++given) {
    const char *value;
    const struct option *option = find_option(*given, &value);
    if (!option) {
      args_push(&done->args, *given);
    } else if (option->form == REFUSED) {
      fail("clang has nothing like nvcc's %s; run this step without the launcher", *given);
    } else if (option->form == FLAG) {
      args_push_words(&done->args, option->clangs);
      done->debugs_kernels |= strcmp(option->name, "-G") == 0;
      done->links_only_kernels |= strcmp(option->name, "-dlink") == 0;
    } else if (value || given[1]) {
      take_value(done, option, value ? value : *++given);
    } else {
      fail("nvcc's %s has no value; give it one", *given);
    }
  }
}

static const char *toolkit_of(const char *nvcc) {
  char *path = find_program(nvcc);
  const char *root = path ? dirname(dirname(path)) : NULL;
  return root && strcmp(root, "/usr") != 0 ? first_holding("include/cuda_runtime.h", &root, 1)
                                           : NULL;
}

// Device code is linked in the last link, so this step's object is empty.
static struct request request_empty_object(const struct request *asked) {
  struct args args = {0};
  ARGS_ADD(&args, "-fno-gpu-memprof", "-c", "-x", "c", "/dev/null", "-o",
           asked->output ? asked->output : "a_dlink.o");
  return parse_request(&args);
}

struct request parse_nvcc_request(const struct args *ours, const char *nvcc,
                                  const char *const *given) {
  struct translation done = {0};
  struct args before = {0}, after = {0};
  args_push_words(&before, environment("NVCC_PREPEND_FLAGS"));
  args_push_words(&after, environment("NVCC_APPEND_FLAGS"));
  args_push(&done.args, "-fgpu-memprof-device=nvidia");
  args_push_all(&done.args, ours->items);
  if (toolkit_of(nvcc))
    args_push(&done.args, formatted("--cuda-path=%s", toolkit_of(nvcc)));
  translate(&done, before.items);
  translate(&done, given);
  translate(&done, after.items);
  if (done.arch && !done.has_code)
    add_archs(&done, done.arch);
  // To nvcc, -O is for the host alone. It keeps PTX, from which newer cards' drivers compile.
  ARGS_ADD(&done.args, "--start-no-unused-arguments", "-Xarch_device",
           done.debugs_kernels ? "-O0" : "-O3", "--cuda-include-ptx=all",
           "--end-no-unused-arguments");

  struct request request = parse_request(&done.args);
  if (done.links_only_kernels)
    return request_empty_object(&request);
  for (struct input *input = request.inputs; input < request.inputs + request.input_count;
       ++input) {
    if (input->kind == INPUT_DOT_CU)
      input->kind = INPUT_CUDA;
    else if (strcmp(input->language, "none") == 0 &&
             ends_with(request.args.items[input->index], ".c"))
      input->new_language = "c";
  }
  request.is_cxx = true;
  return request;
}
