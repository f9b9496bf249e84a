// gpu-memprof-clang, gpu-memprof-clang++, gpu-memprof-hipcc and gpu-memprof-launcher: clang, with
// our flags.
#include "hipcc.h"
#include "nvcc.h"
#include "response_files.h"
#include "steps.h"
#include "toolchain.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum role { ROLE_C, ROLE_CXX, ROLE_HIPCC, ROLE_LAUNCHER };

static _Noreturn void run_clang(bool cxx, const struct args *args) {
  struct args command = {0};
  args_push(&command, llvm_tool(cxx ? "clang++" : "clang", "clang"));
  args_push_all(&command, args->items);
  execv(command.items[0], (char *const *)command.items);
  if (errno == E2BIG)
    execl(command.items[0], command.items[0], args_to_response_file(args), NULL);
  fail("cannot run %s: %s", command.items[0], strerror(errno));
}

static void push_without_warnings(struct args *args, const struct args *added) {
  args_push(args, "--start-no-unused-arguments");
  args_push_all(args, added->items);
  args_push(args, "--end-no-unused-arguments");
}

static struct args assemble(const struct request *request, const struct additions *added) {
  struct args args = {0};
  size_t i = 0;
  push_without_warnings(&args, &added->defaults);
  for (; i < request->args.count && strcmp(request->args.items[i], "--") != 0; ++i)
    args_push(&args, request->args.items[i]);
  push_without_warnings(&args, &added->overrides);
  for (; i < request->args.count; ++i)
    args_push(&args, request->args.items[i]);
  return args;
}

static void print_word(const char *word) {
  for (; *word; ++word)
    printf("%s%c", strchr(" \t\n\"'\\$`;&|<>()*?#", *word) ? "\\" : "", *word);
  putchar('\n');
}

// One flag a line, quoted so that it serves as a response file and as a clang configuration file.
static int print_flags(const struct additions *added) {
  struct args all = {0};
  push_without_warnings(&all, &added->defaults);
  push_without_warnings(&all, &added->overrides);
  for (size_t i = 0; i < all.count; ++i)
    print_word(all.items[i]);
  if (fflush(stdout) != 0)
    fail("cannot write the flags: %s", strerror(errno));
  return 0;
}

// A launcher is given the build's own compiler. Ours takes its place, since the plugin fits one LLVM.
static struct request parse_launcher_request(const struct args *given) {
  struct args args = {0};
  size_t i = 0;
  args_push(&args, "-fgpu-memprof");
  for (; i < given->count && given->items[i][0] == '-'; ++i)
    args_push(&args, given->items[i]);
  if (i == given->count)
    fail("no compiler was named; use gpu-memprof-launcher [-fgpu-memprof...] COMPILER ARGUMENTS");
  const char *compiler = basename(given->items[i]);
  if (after_prefix(compiler, "mpi"))
    fail("%s adds flags of its own, so it cannot be replaced; set OMPI_CC and OMPI_CXX, or "
         "MPICH_CC and MPICH_CXX, to the gpu-memprof drivers",
         compiler);
  if (IS_ONE_OF(compiler, "ccache", "sccache", "distcc", "icecc"))
    fail("%s is a launcher too, and the two cannot be chained; use gpu-memprof-launcher alone",
         compiler);
  if (strstr(compiler, "fortran") || strstr(compiler, "flang"))
    fail("clang cannot take the place of %s; use the launcher for C, C++, HIP and CUDA only",
         compiler);
  if (strstr(compiler, "nvcc"))
    return parse_nvcc_request(&args, given->items[i], given->items + i + 1);
  args_push_all(&args, given->items + i + 1);
  if (strstr(compiler, "hipcc"))
    return parse_hipcc_request(&args, given->items[i]);
  struct request request = parse_request(&args);
  request.is_cxx = strstr(compiler, "++");
  return request;
}

static struct request parse_command(enum role role, const struct args *args) {
  if (role == ROLE_LAUNCHER)
    return parse_launcher_request(args);
  if (role == ROLE_HIPCC)
    return parse_hipcc_request(args, NULL);
  struct request request = parse_request(args);
  request.is_cxx = role == ROLE_CXX;
  return request;
}

static bool reports_afterwards(const struct request *request) {
  return (request->hint_profile || request->placement) && links(request) && !request->dry_run &&
         !request->quiet;
}

int main(int argc, char **argv) {
  struct args args = {0};
  for (int i = 1; i < argc; ++i)
    args_push_expanded(&args, argv[i]);
  struct request request = parse_command(DRIVER_ROLE, &args);
  bool cxx = request.is_cxx;
  answer_cmake(&request);
  if (!request.has_our_flag)
    run_clang(cxx, &args);

  struct additions added = {0};
  choose_device(&request);
  bool has_temporary_objects = compile_host_sources_apart(&request);
  add_hipcc_flags(&request, &added);
  add_profiling_flags(&request, &added);
  add_device_flags(&request, &added);
  add_hint_flags(&request, &added);
  add_placement_flags(&request, &added);
  if (request.print_flags)
    return print_flags(&added);
  args = assemble(&request, &added);
  if (request.is_hipcc)
    show_hipcc_command(&args);
  bool reports = reports_afterwards(&request), must_wait = reports || has_temporary_objects;
  if (!must_wait || go_on_in_child())
    run_clang(cxx, &args);
  if (reports) {
    report_hints(&request);
    report_placement(&request);
  }
  return 0;
}
