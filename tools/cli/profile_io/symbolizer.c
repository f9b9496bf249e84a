// Turns addresses into source frames with llvm-symbolizer, in one batch per module.
#include "profile_io/symbolizer.h"

#include "profile_io/binary.h"
#include "profile_io/system_headers.h"
#include "support/arrays.h"
#include "support/message.h"
#include "support/programs.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYMBOLIZER_VARIABLE "GPU_MEMPROF_SYMBOLIZER"

struct address {
  uint64_t offset;
  struct stack frames;
};

struct named_frame {
  uint64_t offset;
  struct frame frame;
  const struct frame *interned;
  struct stack stack; // Of just that.
};

struct module {
  struct binary_identity identity;
  GHashTable *addresses; // By offset.
  GPtrArray *pending;    // Those of them that have no frames yet.
  GPtrArray *named;      // struct named_frame
  size_t first_pending_name;
  struct system_headers *headers; // While they are being symbolised; NULL in a system library.
};

struct symbolizer {
  struct symbolizer_options options;
  GHashTable *modules;
  GHashTable *clean_paths;
};

static void free_address(void *data) {
  g_free(((struct address *)data)->frames.frames);
  g_free(data);
}

static void free_module(void *data) {
  struct module *module = data;
  g_free(module->identity.path);
  g_free(module->identity.build_id);
  g_hash_table_unref(module->addresses);
  g_ptr_array_unref(module->pending);
  g_ptr_array_unref(module->named);
  g_free(module);
}

struct symbolizer *symbolizer_new(const struct symbolizer_options *options) {
  struct symbolizer *symbolizer = g_new(struct symbolizer, 1);
  symbolizer->options = *options;
  symbolizer->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
  symbolizer->clean_paths = g_hash_table_new(NULL, NULL);
  return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer) {
  g_hash_table_unref(symbolizer->modules);
  g_hash_table_unref(symbolizer->clean_paths);
  g_free(symbolizer);
}

struct module *symbolizer_module(struct symbolizer *symbolizer, const char *path,
                                 const char *build_id, const struct prof_module *record) {
  g_autofree char *key =
      g_strdup_printf("%s %" PRIu64 " %s", build_id, *build_id ? 0 : record->mtime_ns, path);
  struct module *module = g_hash_table_lookup(symbolizer->modules, key);
  if (module)
    return module;
  module = g_new0(struct module, 1);
  module->identity = (struct binary_identity){g_strdup(path), g_strdup(build_id),
                                              record->file_bytes, record->mtime_ns};
  module->addresses = g_hash_table_new_full(NULL, NULL, NULL, free_address);
  module->pending = g_ptr_array_new();
  module->named = g_ptr_array_new_with_free_func(g_free);
  g_hash_table_insert(symbolizer->modules, g_steal_pointer(&key), module);
  return module;
}

const struct stack *module_request(struct module *module, uint64_t offset) {
  struct address *address = g_hash_table_lookup(module->addresses, GSIZE_TO_POINTER(offset));
  if (!address) {
    address = g_new0(struct address, 1);
    address->offset = offset;
    g_hash_table_insert(module->addresses, GSIZE_TO_POINTER(offset), address);
    g_ptr_array_add(module->pending, address);
  }
  return &address->frames;
}

const struct stack *module_request_named(struct module *module, uint64_t offset,
                                         const struct frame *frame) {
  struct named_frame *named = g_new(struct named_frame, 1);
  *named = (struct named_frame){offset, *frame, .stack = {&named->interned, 1}};
  g_ptr_array_add(module->named, named);
  return &named->stack;
}

// Only the file system can resolve "..", since what comes before it may be a link.
static const char *clean_path(struct symbolizer *symbolizer, const char *path) {
  path = intern(path);
  if (*path != '/' || !strstr(path, "/."))
    return path;
  const char *clean = g_hash_table_lookup(symbolizer->clean_paths, path);
  if (!clean) {
    g_autofree char *real = strstr(path, "/../") ? realpath(path, NULL) : NULL;
    g_autofree char *lexical = g_canonicalize_filename(path, NULL);
    clean = intern(real ? real : lexical);
    g_hash_table_insert(symbolizer->clean_paths, (char *)path, (char *)clean);
  }
  return clean;
}

static const char *string_member(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

// With no symbols, the address becomes one frame that has only its module and offset.
static void set_frames(struct symbolizer *symbolizer, const struct module *module,
                       struct address *address, const json_t *symbols) {
  size_t depth = MAX(json_array_size(symbols), 1);
  address->frames = (struct stack){g_new(const struct frame *, depth), depth};
  for (size_t i = 0; i < depth; i++) {
    const json_t *symbol = json_array_get(symbols, i);
    const char *file = clean_path(symbolizer, string_member(symbol, "FileName"));
    const char *function = string_member(symbol, "FunctionName");
    uint32_t line = json_integer_value(json_object_get(symbol, "Line"));
    address->frames.frames[i] = intern_frame(&(struct frame){
        .function = intern_name(function),
        .file = file,
        .module = intern(module->identity.path),
        .offset = address->offset,
        .line = line,
        .column = line ? json_integer_value(json_object_get(symbol, "Column")) : 0,
        .function_line = json_integer_value(json_object_get(symbol, "StartLine")),
        .inlined = i + 1 < depth,
        .in_system_header =
            module->headers && is_system_header(module->headers, address->offset, file),
        .has_allocator_type =
            module->headers && is_allocator_type(module->headers, address->offset, function),
    });
  }
}

static void finish_named_frames(struct symbolizer *symbolizer, struct module *module) {
  for (; module->first_pending_name < module->named->len; module->first_pending_name++) {
    struct named_frame *named = module->named->pdata[module->first_pending_name];
    struct frame *frame = &named->frame;
    frame->file = clean_path(symbolizer, frame->file);
    frame->module = intern(module->identity.path);
    frame->in_system_header =
        module->headers && is_system_header(module->headers, named->offset, frame->file);
    named->interned = intern_frame(frame);
  }
}

// The addresses go through a file, so that neither side can block the other.
static FILE *write_requests(const struct module *module) {
  int descriptor = memfd_create("addresses", MFD_CLOEXEC);
  FILE *requests = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
  if (!requests)
    return NULL;
  EACH_POINTER (struct address, address, module->pending)
    fprintf(requests, "0x%" PRIx64 "\n", address->offset);
  fseek(requests, 0, SEEK_SET);
  return requests;
}

static FILE *start_symbolizer(const struct symbolizer *symbolizer, const struct module *module,
                              const char *binary, GPid *child) {
  const char *chosen = getenv(SYMBOLIZER_VARIABLE);
  char *program =
      chosen && *chosen ? g_find_program_in_path(chosen) : find_llvm_tool("llvm-symbolizer");
  if (!program)
    return NULL;
  g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(words, program);
  g_ptr_array_add(words, g_strdup("--output-style=JSON"));
  g_ptr_array_add(words, g_strdup("--no-demangle"));
  g_ptr_array_add(words, g_strconcat("--obj=", binary, NULL));
  for (char **dir = symbolizer->options.debug_dirs; dir && *dir; dir++)
    g_ptr_array_add(words, g_strconcat("--debug-file-directory=", *dir, NULL));
  g_ptr_array_add(words, NULL);

  FILE *requests = write_requests(module);
  if (!requests)
    return NULL;
  int answers = -1;
  bool started = g_spawn_async_with_pipes_and_fds(
      NULL, (const char *const *)words->pdata, NULL,
      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, fileno(requests), -1, -1,
      NULL, NULL, 0, child, NULL, &answers, NULL, NULL);
  fclose(requests);
  return started ? fdopen(answers, "r") : NULL;
}

// Returns how many of the pending addresses it gave frames.
static size_t symbolize(struct symbolizer *symbolizer, struct module *module, const char *binary) {
  progress("symbolising %u addresses in %s", module->pending->len, basename(binary));
  GPid child;
  FILE *answers = start_symbolizer(symbolizer, module, binary, &child);
  if (!answers) {
    warn("cannot run llvm-symbolizer, so frames have no names; install llvm-" LLVM_MAJOR
         ", or set " SYMBOLIZER_VARIABLE " to its path");
    return 0;
  }
  g_autofree char *line = NULL;
  size_t capacity = 0, done = 0;
  for (; done < module->pending->len && getline(&line, &capacity, answers) > 0; done++) {
    json_t *answer = json_loads(line, 0, NULL);
    set_frames(symbolizer, module, module->pending->pdata[done], json_object_get(answer, "Symbol"));
    json_decref(answer);
  }
  fclose(answers);
  waitpid(child, NULL, 0);
  if (done < module->pending->len)
    warn("llvm-symbolizer stopped early on %s, so some frames have no names; "
         "set " SYMBOLIZER_VARIABLE " to one that can read it",
         binary);
  return done;
}

static int compare_offsets(const void *a, const void *b) {
  return COMPARE((*(struct address *const *)a)->offset, (*(struct address *const *)b)->offset);
}

static bool resolve_pending(struct symbolizer *symbolizer, struct module *module, GError **error) {
  const char *binary = NULL;
  bool is_skipped = symbolizer->options.disabled ||
                    (symbolizer->options.skips_system && is_system_module(module->identity.path));
  if (!is_skipped && *module->identity.path &&
      !binary_locate(&module->identity, symbolizer->options.binaries, &binary, error))
    return false;
  g_ptr_array_sort(module->pending, compare_offsets);
  if (binary && !is_system_module(module->identity.path))
    module->headers =
        system_headers_read(binary, module->identity.build_id, symbolizer->options.debug_dirs);
  size_t done = binary && module->pending->len ? symbolize(symbolizer, module, binary) : 0;
  for (; done < module->pending->len; done++)
    set_frames(symbolizer, module, module->pending->pdata[done], NULL);
  finish_named_frames(symbolizer, module);
  g_clear_pointer(&module->headers, system_headers_free);
  g_ptr_array_set_size(module->pending, 0);
  return true;
}

bool symbolizer_run(struct symbolizer *symbolizer, bool needs_all, GError **error) {
  symbolizer->options.skips_system &= !needs_all;
  GHashTableIter modules;
  g_hash_table_iter_init(&modules, symbolizer->modules);
  for (struct module *module; g_hash_table_iter_next(&modules, NULL, (void **)&module);)
    if ((module->pending->len || module->first_pending_name < module->named->len) &&
        !resolve_pending(symbolizer, module, error))
      return false;
  return true;
}
