// -fgpu-memprof: loads the plugin into the compiler, or into the linker, and links the runtime.
#include "steps.h"
#include "toolchain.h"

#include <string.h>

void add_host_flag(const struct request *request, struct args *args, const char *flag) {
  if (has_input(request, INPUT_HIP) || has_input(request, INPUT_CUDA))
    args_push(args, "-Xarch_host");
  args_push(args, flag);
}

void add_line_tables(const struct request *request, struct additions *out) {
  if (request->debug == DEBUG_FULL)
    return;
  args_push(&out->defaults, "-gline-tables-only");
  add_host_flag(request, &out->defaults, "-fdebug-info-for-profiling");
}

bool link_with_lld_for_lto(const struct request *request, struct additions *out) {
  if (request->linker && strstr(basename(request->linker), "lld"))
    return true;
  // ROCm's clang links with lld by default, so builds that are meant for it may give -flto only
  // when compiling.
  if (request->lto == LTO_NONE && (!request->links_bitcode || request->linker))
    return false;
  if (request->linker)
    fail("with -flto, gpu-memprof needs lld and not '%s'; link with -fuse-ld=lld", request->linker);
  llvm_tool("ld.lld", "lld");
  args_push(&out->overrides, "-fuse-ld=lld");
  return true;
}

// Through -Xclang, because the assembler also gets a plain -mllvm and knows no such option.
void add_llvm_option(struct args *args, const char *option) {
  ARGS_ADD(args, "-Xclang", "-mllvm", "-Xclang", option);
}

// These variables name system folders too. Repeating them changes nothing for the compiler, and puts
// them in the recorded command line, where the tools look for system headers.
static void repeat_include_variables(struct args *args) {
  struct args cxx_folders = {0}, c_folders = {0};
  args_push_split(&cxx_folders, environment("CPLUS_INCLUDE_PATH"), ':');
  args_push_split(&c_folders, environment("C_INCLUDE_PATH"), ':');
  for (size_t i = 0; i < cxx_folders.count; ++i)
    ARGS_ADD(args, "-cxx-isystem", cxx_folders.items[i]);
  for (size_t i = 0; i < c_folders.count; ++i)
    ARGS_ADD(args, "-Xclang", "-c-isystem", "-Xclang", c_folders.items[i]);
}

static void load_plugin(const struct request *request, struct additions *out) {
  static const char *const modes[] = {[MODE_OFF] = "off",
                                      [MODE_MERGED] = "merged",
                                      [MODE_NAIVE] = "naive",
                                      [MODE_DETAIL] = "detail",
                                      [MODE_NAIVE_DETAIL] = "naive-detail"};
  const char *plugin = our_file("gpu-memprof-pass.so");
  struct args *args = &out->overrides;
  out->loads_plugin = true;
  add_line_tables(request, out);
  args_push(args, formatted("-fplugin=%s", our_file("gpu-memprof-version-check.so")));
  ARGS_ADD(args, formatted("-fplugin=%s", plugin), formatted("-fpass-plugin=%s", plugin));
  add_llvm_option(args, formatted("-gpu-memprof-mode=%s", modes[request->mode]));
}

void follow_paths(const struct request *request, const char *flag, const char *file,
                  struct additions *out) {
  if (links(request))
    link_with_lld_for_lto(request, out);
  if (!compiles(request))
    return;
  if (!out->loads_plugin)
    load_plugin(request, out);
  add_llvm_option(&out->overrides, formatted("-gpu-memprof-%s=%s", flag, file));
  // So that make and ninja compile again when the file changes.
  ARGS_ADD(&out->overrides, "-Xclang", formatted("-fdepfile-entry=%s", file));
}

static void add_compile_flags(const struct request *request, struct additions *out) {
  struct args *args = &out->overrides;
  args_push(&out->defaults, "-D__GPU_MEMPROF__");
  load_plugin(request, out);
  if (request->device == DEVICE_CPU && !request->is_for_cuda && !request->exact_waves)
    add_llvm_option(args, "-gpu-memprof-flush=unit");
  if (request->lto != LTO_NONE && !request->fat_lto_objects)
    add_llvm_option(args, "-gpu-memprof-at-link");
  if (request->profile_directory)
    add_llvm_option(args, formatted("-gpu-memprof-directory=%s", request->profile_directory));
  add_host_flag(request, args, "-fasynchronous-unwind-tables");
  // For telling system headers, and for `advise` where there is no compile_commands.json.
  add_host_flag(request, &out->defaults, "-grecord-command-line");
  repeat_include_variables(args);
}

// Objects that were compiled without =DIR still write there if the link asks for it.
static void link_profile_directory(const char *directory, struct args *args) {
  const char *bytes = "";
  for (const char *c = directory; *c; ++c)
    bytes = formatted("%s%d,", bytes, (unsigned char)*c);
  ARGS_ADD(args, formatted("-DDIRECTORY_BYTES=%s0", bytes), our_file("directory.S"));
}

static void add_link_flags(const struct request *request, struct additions *out) {
  if (request->static_flag)
    fail("'%s' leaves no way to intercept malloc; drop it (-static-libstdc++ and -Wl,-Bstatic for "
         "single libraries do work), or build with -fno-gpu-memprof",
         request->static_flag);
  // First, so that its malloc and hipMalloc come before any other library's.
  link_our_library(&out->defaults, "libgpu-memprof.so");
  args_push(&out->defaults, "-Wl,--build-id");
  wrap_static_allocators(request, out);
  // Our operator new calls these when it fails, so a static C++ library must supply them.
  if (request->is_cxx && request->has_static_cxx_library)
    args_push(&out->defaults, "-Wl,-u,_ZSt17__throw_bad_allocv,-u,_ZSt15get_new_handlerv");
  if (request->profile_directory && !compiles(request))
    link_profile_directory(request->profile_directory, &out->defaults);
  if (link_with_lld_for_lto(request, out))
    ARGS_ADD(&out->overrides, "-Xlinker",
             formatted("--load-pass-plugin=%s", our_file("gpu-memprof-pass.so")));
}

void add_profiling_flags(const struct request *request, struct additions *out) {
  // For <gpu_memprof.h>. It comes last, since the prefix may be /usr and hold other headers too.
  ARGS_ADD(&out->overrides, "-idirafter", formatted("%s/include", install_prefix()));
  if (request->mode == MODE_OFF)
    return;
  if (request->other_malloc_flag)
    fail("'%s' and -fgpu-memprof both replace malloc; drop one of them",
         request->other_malloc_flag);
  if (compiles(request))
    add_compile_flags(request, out);
  if (links(request))
    add_link_flags(request, out);
}
