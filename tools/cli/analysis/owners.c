// Judges by the frames between the allocation and the user's code.
#include "analysis/owners.h"

#include <glib.h>
#include <string.h>

// How many frames come before the site.
static size_t library_depth(const struct context *context) {
  size_t depth = 0;
  while (depth < context->stack.depth && context->stack.frames[depth]->in_library)
    depth++;
  return depth;
}

bool comes_through(const struct context *context, const char *text) {
  for (size_t i = 0, depth = library_depth(context); i < depth; i++)
    if (strstr(context->stack.frames[i]->function->brief, text))
      return true;
  return false;
}

// The function of a system library that was called from outside those, or NULL.
static const struct frame *library_entry(const struct context *context) {
  for (size_t i = library_depth(context); i > 1; i--)
    if (is_system_module(context->stack.frames[i - 1]->module))
      return context->stack.frames[i - 1];
  return NULL;
}

static bool hands_memory_out(const struct frame *entry) {
  g_autofree char *name = g_ascii_strdown(entry->function->brief, -1);
  return strstr(name, "alloc") || strstr(name, "dup") || strstr(name, "basic_string::");
}

bool is_runtimes_own(const struct context *context) {
  static const char *const runtimes[] = {"libomp", "libgomp", "libiomp"};
  static const char *const starts[] = {"Kokkos::initialize", "Kokkos::Impl::initialize", "__kmp",
                                       "MPI_Init"};
  if (context->label)
    return g_str_has_prefix(context->label, "Kokkos::");
  const struct frame *entry = library_entry(context);
  if (entry && hands_memory_out(entry) && !comes_through(context, "nitialize"))
    return false;
  for (size_t i = 0; entry && i < G_N_ELEMENTS(runtimes); i++)
    if (g_str_has_prefix(basename(entry->module), runtimes[i]))
      return true;
  for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
    if (comes_through(context, starts[i]))
      return true;
  return false;
}

bool is_librarys_own(const struct context *context) {
  if (context->in_driver || !stack_user_frame(&context->stack) || is_runtimes_own(context))
    return true;
  const struct frame *entry = library_entry(context);
  return !context->label &&
         ((entry && !hands_memory_out(entry)) || comes_through(context, "temporary_") ||
          comes_through(context, "_Temporary_buffer"));
}
