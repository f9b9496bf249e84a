// Names a launch as the user knows it.
#include "model/profile.h"

#include <string.h>

// The compiler's stubs and the runtime's headers launch the user's own kernels.
static bool only_launches(const struct frame *frame) {
  const char *name = frame->function->brief;
  bool is_api = g_str_has_prefix(name, "hip") || g_str_has_prefix(name, "cu");
  return !*name || strstr(name, "__device_stub__") || (is_api && strstr(name, "Launch"));
}

// Without the inline namespaces in which Thrust and CUB keep their versions.
static char *algorithm_name(const char *function) {
  static GRegex *versions;
  if (!versions)
    versions = g_regex_new("(THRUST|CUB|ROCPRIM|HIPCUB)_\\w+_NS::", 0, 0, NULL);
  return g_regex_replace_literal(versions, function, -1, 0, "", 0, NULL);
}

static char *kernel_text(const struct dispatch *dispatch) {
  const struct stack *stack = dispatch->stack;
  size_t site = 0;
  while (stack && site < stack->depth && stack->frames[site]->in_library)
    site++;
  if (site < 2 || site == stack->depth || only_launches(stack->frames[site - 1]) ||
      stack->frames[site - 1]->in_wrapper)
    return g_strdup(dispatch->kernel->brief);
  g_autofree char *algorithm = algorithm_name(stack->frames[site - 1]->function->brief);
  const struct frame *caller = stack->frames[site];
  g_autofree char *place = caller->line
                               ? g_strdup_printf("%s:%u", basename(caller->file), caller->line)
                               : frame_text(caller);
  return g_strdup_printf("%s at %s", algorithm, place);
}

const char *dispatch_name(const struct dispatch *dispatch) {
  g_autofree char *kernel = kernel_text(dispatch);
  g_autofree char *labelled =
      dispatch->label ? g_strdup_printf("\"%s\" %s", dispatch->label, kernel) : NULL;
  return intern(labelled ? labelled : kernel);
}

// The kernel's whole name tells instances of a template apart, but a library's says nothing.
const char *dispatch_kernel_name(const struct dispatch *dispatch) {
  const char *name = dispatch_name(dispatch);
  return name == dispatch->kernel->brief ? dispatch->kernel->full : name;
}

struct short_text dispatch_queue_text(const struct dispatch *dispatch) {
  const struct prof_dispatch *launch = &dispatch->launch;
  if (!launch->stream_plus_one)
    return short_text("launches on device %" PRIu64, launch->device);
  return short_text("device %" PRIu64 ", stream %" PRIu64, launch->device,
                    launch->stream_plus_one - 1);
}
