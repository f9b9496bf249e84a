// Compiles a command's host sources apart from its CUDA sources. In one command, clang would give
// them its CUDA versions of <new> and <algorithm>, which compile only as CUDA.
#include "steps.h"
#include "toolchain.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct args temporary_objects;

static void remove_temporary_objects(void) {
  for (size_t i = 0; i < temporary_objects.count; ++i)
    unlink(temporary_objects.items[i]);
}

static const char *new_temporary_object(void) {
  const char *folder = environment("TMPDIR");
  char *path = formatted("%s/gpu-memprof-XXXXXX.o", folder ? folder : "/tmp");
  int file = mkstemps(path, strlen(".o"));
  if (file < 0)
    fail("cannot make %s: %s; set TMPDIR to a folder that can be written", path, strerror(errno));
  close(file);
  if (!temporary_objects.count)
    atexit(remove_temporary_objects);
  args_push(&temporary_objects, path);
  return path;
}

// clang skips an empty argument, so the other inputs keep their indices.
static void keep_only(struct request *request, struct input kept, const char *object) {
  for (size_t i = 0; i < request->input_count; ++i)
    if (request->inputs[i].index != kept.index)
      request->args.items[request->inputs[i].index] = "";
  request->inputs[0] = kept;
  request->input_count = 1;
  args_push(&request->args, "-Wno-unused-command-line-argument");
  if (object) {
    ARGS_ADD(&request->args, "-c", "-o", object);
    request->stop = STOP_AT_OBJECT;
  }
}

static void replace_by_object(struct request *request, struct input *input, const char *object) {
  const char *language = input->new_language ? input->new_language : input->language;
  bool has_language = strcmp(language, "none") != 0;
  // Under a -x, clang would take the object for a source.
  request->args.items[input->index] = has_language ? "" : object;
  if (has_language && *object)
    ARGS_ADD(&request->args, "-x", "none", object);
  input->kind = INPUT_LINKED;
}

bool compile_host_sources_apart(struct request *request) {
  bool makes_one_file = request->stop == STOP_AT_LINK;
  if (!has_input(request, INPUT_CUDA) || request->print_flags || request->dry_run ||
      (request->output && !makes_one_file))
    return false;
  for (struct input *input = request->inputs; input < request->inputs + request->input_count;
       ++input) {
    if (input->kind != INPUT_HOST_SOURCE)
      continue;
    const char *object = makes_one_file ? new_temporary_object() : NULL;
    if (go_on_in_child()) {
      temporary_objects.count = 0;
      keep_only(request, *input, object);
      return false;
    }
    replace_by_object(request, input, object ? object : "");
  }
  return temporary_objects.count;
}
