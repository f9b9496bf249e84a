// Strings, function names and stack frames, each stored once.
#include "model/frame.h"

#include "model/demangle.h"

#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static GHashTable *strings, *names, *frames, *places, *stacks;
static GPtrArray *library_folders; // Each ends in a slash.

static unsigned mix(unsigned hash, uint64_t word) {
  return ((hash ^ word) * 0x9e3779b97f4a7c15) >> 32;
}

static unsigned place_hash(const void *key) {
  const struct frame *frame = key;
  unsigned hash = mix(mix(0, (uintptr_t)frame->function), frame->line);
  return mix(hash, frame->line ? frame->column : frame->offset);
}

// Without a line, only the address tells two calls in one function apart.
static int place_equal(const void *left, const void *right) {
  const struct frame *a = left, *b = right;
  return a->function == b->function && a->file == b->file && a->line == b->line &&
         a->column == b->column && (a->line || (a->module == b->module && a->offset == b->offset));
}

static unsigned frame_hash(const void *key) {
  return mix(place_hash(key), ((const struct frame *)key)->offset);
}

static int frame_equal(const void *left, const void *right) {
  const struct frame *a = left, *b = right;
  return place_equal(a, b) && a->module == b->module && a->offset == b->offset &&
         a->function_line == b->function_line && a->inlined == b->inlined &&
         a->in_system_header == b->in_system_header &&
         a->has_allocator_type == b->has_allocator_type;
}

static unsigned whole_stack_hash(const void *stack) {
  return stack_hash(stack);
}

static int has_same_frames(const void *left, const void *right) {
  const struct stack *a = left, *b = right;
  return a->depth == b->depth &&
         (!a->depth || memcmp(a->frames, b->frames, a->depth * sizeof(void *)) == 0);
}

void stack_free(void *stack) {
  g_free(((struct stack *)stack)->frames);
  g_free(stack);
}

static void make_tables(void) {
  if (strings)
    return;
  strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  frames = g_hash_table_new_full(frame_hash, frame_equal, g_free, NULL);
  places = g_hash_table_new(place_hash, place_equal);
  stacks = g_hash_table_new_full(whole_stack_hash, has_same_frames, stack_free, NULL);
}

void intern_clear(void) {
  g_clear_pointer(&stacks, g_hash_table_unref);
  g_clear_pointer(&places, g_hash_table_unref);
  g_clear_pointer(&frames, g_hash_table_unref);
  g_clear_pointer(&names, g_hash_table_unref);
  g_clear_pointer(&strings, g_hash_table_unref);
}

const char *intern(const char *text) {
  make_tables();
  char *known = g_hash_table_lookup(strings, text);
  if (known)
    return known;
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  if (!(known = g_hash_table_lookup(strings, valid)))
    g_hash_table_add(strings, known = g_steal_pointer(&valid));
  return known;
}

static size_t operator_length(const char *text) {
  size_t keyword = strlen("operator");
  return g_str_has_prefix(text, "operator") ? keyword + strspn(text + keyword, "<>=-") : 0;
}

static const char *brief_name(const char *qualified) {
  g_autoptr(GString) brief = g_string_new(NULL);
  size_t nesting = 0;
  for (const char *at = qualified; *at;) {
    size_t length = MAX(operator_length(at), 1);
    nesting += *at == '<';
    if (!nesting)
      g_string_append_len(brief, at, length);
    nesting -= nesting && *at == '>';
    at += length;
  }
  static const char *const noise[] = {"(anonymous namespace)::", "__cxx11::", "[abi:cxx11]"};
  for (size_t i = 0; i < G_N_ELEMENTS(noise); i++)
    g_string_replace(brief, noise[i], "", 0);
  return intern(brief->str);
}

const struct name *intern_name(const char *linkage) {
  linkage = intern(linkage);
  struct name *name = g_hash_table_lookup(names, linkage);
  if (name)
    return name;
  char *full = demangle(linkage), *qualified = demangle_name_only(linkage);
  name = g_new0(struct name, 1);
  name->linkage = linkage;
  name->full = full ? intern(full) : linkage;
  // The runtime writes the names of the allocating operators out in full.
  if (!qualified && g_str_has_prefix(linkage, "operator new"))
    qualified = strndup(linkage, strcspn(linkage, "("));
  name->brief = qualified ? brief_name(qualified) : name->full;
  free(full);
  free(qualified);
  g_hash_table_insert(names, (char *)linkage, name);
  return name;
}

static bool starts_with_any(const char *path, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (g_str_has_prefix(path, *prefixes))
      return true;
  return false;
}

bool is_system_module(const char *path) {
  static const char *const folders[] = {"/lib/",     "/lib64/",         "/usr/lib/", "/usr/lib64/",
                                        "/opt/rocm", "/usr/local/cuda", NULL};
  return starts_with_any(path, folders) || strstr(path, "/libgpu-memprof") ||
         strstr(path, "/libstdc++.so");
}

static bool is_system_source(const char *path) {
  static const char *const folders[] = {"/usr/include/", "/usr/local/include/", NULL};
  return is_system_module(path) || starts_with_any(path, folders) ||
         strstr(path, "/include/c++/") || strstr(path, "/include/hip/") ||
         strstr(path, "/lib/clang/") || strstr(path, "/lib/gpu-memprof/");
}

void add_library_folder(const char *path) {
  if (!library_folders)
    library_folders = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *lexical = g_canonicalize_filename(path, NULL);
  g_autofree char *real = realpath(path, NULL);
  g_ptr_array_add(library_folders, g_build_filename(lexical, "/", NULL));
  if (real)
    g_ptr_array_add(library_folders, g_build_filename(real, "/", NULL));
}

// A binary in such a folder may hold the user's code too, so the source decides if it is known.
static bool is_in_library_folder(const struct frame *frame) {
  for (size_t i = 0; library_folders && i < library_folders->len; i++)
    if (g_str_has_prefix(*frame->file ? frame->file : frame->module, library_folders->pdata[i]))
      return true;
  return false;
}

bool is_library_binary(const char *path) {
  return is_system_module(path) ||
         (strstr(path, ".so") && is_in_library_folder(&(struct frame){.file = "", .module = path}));
}

// libcudart_static.a has no line tables, and has hashes for the names of its inner functions.
static bool is_static_cuda_runtime(const char *function) {
  static const char *const inner[] = {"libcudart_static_", "__cuda", "cudart::", NULL};
  return starts_with_any(function, inner) ||
         (g_str_has_prefix(function, "cuda") && g_ascii_isupper(function[strlen("cuda")]));
}

static bool is_in_library(const struct frame *frame) {
  // Projects often build these in their own tree.
  static const char *const bundled[] = {
      "Kokkos::", "thrust::", "rocprim::", "hipcub::", "cub::", NULL};
  const char *function = frame->function->brief;
  return frame->in_system_header || !*frame->module || is_system_module(frame->module) ||
         is_system_source(frame->file) || is_in_library_folder(frame) ||
         strcmp(function, "_start") == 0 || strstr(function, "__device_stub__") ||
         starts_with_any(function, bundled) ||
         (!*frame->file &&
          (g_str_has_prefix(function, "std::") || g_str_has_prefix(function, "__gnu_cxx::"))) ||
         (!frame->line && is_static_cuda_runtime(function));
}

void mark_wrapper_frames(bool (*is_wrapper)(const struct frame *, void *data), void *data) {
  make_tables();
  GHashTableIter all;
  g_hash_table_iter_init(&all, frames);
  for (struct frame *frame; g_hash_table_iter_next(&all, (void **)&frame, NULL);) {
    if (!frame->in_library && is_wrapper(frame, data)) {
      frame->in_wrapper = true;
      frame->in_library = true;
    }
  }
}

const struct frame *intern_frame(const struct frame *frame) {
  struct frame *known = g_hash_table_lookup(frames, frame);
  if (known)
    return known;
  known = g_memdup2(frame, sizeof *frame);
  known->in_library = is_in_library(known);
  known->place = g_hash_table_lookup(places, known);
  if (!known->place) {
    known->place = known;
    g_hash_table_add(places, known);
  }
  g_hash_table_add(frames, known);
  return known;
}

char *frame_function_text(const struct frame *frame) {
  if (*frame->function->brief)
    return g_strdup(frame->function->brief);
  return g_strdup_printf("%s+0x%" PRIx64, basename(frame->module), frame->offset);
}

char *frame_text(const struct frame *frame) {
  const char *function = frame->function->brief;
  if (frame->line)
    return g_strdup_printf("%s %s:%u", *function ? function : "??", basename(frame->file),
                           frame->line);
  if (*function && *frame->module && frame->offset)
    return g_strdup_printf("%s (%s+0x%" PRIx64 ")", function, basename(frame->module),
                           frame->offset);
  return frame_function_text(frame);
}

unsigned stack_hash(const struct stack *stack) {
  unsigned hash = 0;
  for (size_t i = 0; i < stack->depth; i++)
    hash = mix(hash, (uintptr_t)stack->frames[i]->place);
  return hash;
}

bool stack_equal(const struct stack *a, const struct stack *b) {
  if (a->depth != b->depth)
    return false;
  for (size_t i = 0; i < a->depth; i++)
    if (a->frames[i]->place != b->frames[i]->place)
      return false;
  return true;
}

unsigned user_stack_hash(const void *key) {
  const struct stack *stack = key;
  unsigned hash = 0;
  for (size_t i = 0; i < stack->depth; i++)
    if (!stack->frames[i]->in_library)
      hash = mix(hash, (uintptr_t)stack->frames[i]->place);
  return stack_user_frame(stack) ? hash : stack_hash(stack);
}

static const struct frame *next_user_place(const struct stack *stack, size_t *at) {
  while (*at < stack->depth)
    if (!stack->frames[(*at)++]->in_library)
      return stack->frames[*at - 1]->place;
  return NULL;
}

int user_stack_equal(const void *a, const void *b) {
  if (!stack_user_frame(a) && !stack_user_frame(b))
    return stack_equal(a, b);
  for (size_t i = 0, j = 0;;) {
    const struct frame *place = next_user_place(a, &i);
    if (place != next_user_place(b, &j))
      return false;
    if (!place)
      return true;
  }
}

struct stack stack_copy(const struct stack *stack) {
  return (struct stack){g_memdup2(stack->frames, stack->depth * sizeof(void *)), stack->depth};
}

const struct stack *intern_stack(const struct stack *stack) {
  struct stack *known = g_hash_table_lookup(stacks, stack);
  if (known)
    return known;
  known = g_new(struct stack, 1);
  *known = stack_copy(stack);
  g_hash_table_add(stacks, known);
  return known;
}

const struct frame *stack_user_frame(const struct stack *stack) {
  for (size_t i = 0; i < stack->depth; i++)
    if (!stack->frames[i]->in_library)
      return stack->frames[i];
  return NULL;
}

char *frame_valgrind_text(const struct frame *frame) {
  const char *function = *frame->function->full ? frame->function->full : "???";
  if (frame->line)
    return g_strdup_printf("0x%" PRIX64 ": %s (%s:%u)", frame->offset, function,
                           basename(frame->file), frame->line);
  if (*frame->module)
    return g_strdup_printf("0x%" PRIX64 ": %s (in %s)", frame->offset, function, frame->module);
  return g_strdup_printf("0x%" PRIX64 ": %s", frame->offset, function);
}
