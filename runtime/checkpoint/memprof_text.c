// Prints what MemProf prints, byte for byte.
#include "checkpoint/memprof_text.h"

#include "base/fork.h"
#include "base/log.h"
#include "base/proc_maps.h"
#include "base/reentrancy.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/memprof_dump.h"
#include "checkpoint/totals.h"
#include "options/options.h"
#include "options/output_paths.h"
#include "stacks/modules.h"
#include "stacks/sanitizer_common.h"
#include "stats/context_stats.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { SYMBOL_BYTES = 64 << 10 };

static char path[PATH_MAX], started_path[PATH_MAX];
static bool has_symbolizer;

static struct hash_table known_symbols;
CLEAR_IN_CHILD(known_symbols);

static struct output begin(void) {
  int fd = text_destination(path);
  if (fd >= 0)
    return (struct output){.fd = fd};
  if (options.as_memprof && !options.print_text) // Text would spoil the raw profile in that file.
    return (struct output){.fd = STDERR_FILENO};
  int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | (strcmp(path, started_path) ? O_TRUNC : O_APPEND);
  make_parent_directories(path);
  fd = open_file(path, flags);
  if (fd >= 0) {
    memcpy(started_path, path, sizeof path);
    return (struct output){.fd = fd, .owns_fd = true};
  }
  WARN_ONCE("cannot write %s: %s; the text goes to stderr instead; check log_path", path,
            errno == ELOOP ? "it is a symbolic link" : strerrordesc_np(errno));
  return (struct output){.fd = STDERR_FILENO};
}

static void end(struct output *out) {
  output_finish(out);
  if (out->error && out->owns_fd)
    WARN_ONCE("cannot write %s: %s; some text is missing; make room, or change log_path", path,
              strerrordesc_np(out->error));
  if (out->owns_fd)
    close_file(out->fd);
}

void text_reset(void) {
  started_path[0] = '\0';
}

// An average has two decimals, cut off and not rounded.
static void print_range(struct output *out, const struct prof_range *range, uint64_t blocks,
                        const char *between, const char *after) {
  uint64_t whole = range->total / blocks, hundredths = range->total % blocks * 100 / blocks;
  output_printf(out, "%lu.%02lu%s%lu%s%lu%s", whole, hundredths, between, range->min, between,
                range->max, after);
}

static void print_mib(struct context *context, const struct prof_totals *totals, void *out) {
  if (!prof_is_allocated(context->space))
    return;
  const struct prof_mib *mib = &totals->mib;
  if (!mib->blocks)
    return;
  if (options.print_terse) {
    output_printf(out, "MIB:%lu/%lu/", context->stack_id, mib->blocks);
    print_range(out, &mib->size, mib->blocks, "/", "/");
    print_range(out, &mib->accesses, mib->blocks, "/", "/");
    print_range(out, &mib->lifetime_ms, mib->blocks, "/", "/");
    output_printf(out, "%lu/%lu/%lu/%lu\n", mib->migrated, mib->lifetime_overlaps,
                  mib->same_alloc_cpu, mib->same_dealloc_cpu);
    return;
  }
  output_printf(out, "Memory allocation stack id = %lu\n\talloc_count %lu, size (ave/min/max) ",
                context->stack_id, mib->blocks);
  print_range(out, &mib->size, mib->blocks, " / ", "\n\taccess_count (ave/min/max): ");
  print_range(out, &mib->accesses, mib->blocks, " / ", "\n\tlifetime (ave/min/max): ");
  print_range(out, &mib->lifetime_ms, mib->blocks, " / ", "\n");
  output_printf(
      out,
      "\tnum migrated: %lu, num lifetime overlaps: %lu, num same alloc cpu: %lu, num same "
      "dealloc_cpu: %lu\n",
      mib->migrated, mib->lifetime_overlaps, mib->same_alloc_cpu, mib->same_dealloc_cpu);
  const struct histogram *histogram = histogram_of(mib, memprof_offsets(context));
  output_printf(out, "AccessCountHistogram[%zu]: ", histogram->length);
  for (size_t i = 0; i < histogram->length; i++)
    output_printf(out, "%lu ", histogram->entries[i]);
  output_printf(out, "\n");
}

// Asking the symboliser takes a round trip to another process, and stacks share most frames.
static const char *symbols_at(uint64_t module_id, uintptr_t pc) {
  static char text[SYMBOL_BYTES];
  // With the module in the key, a library does not get the names of one that it replaced.
  uint64_t key = hash_step(hash_step(0, module_id), pc) | 1;
  const char *symbols = hash_table_get(&known_symbols, key);
  if (symbols)
    return symbols;
  sanitizer_symbolize(pc, text, sizeof text - 1);
  size_t bytes = 0;
  while (text[bytes])
    bytes += strlen(text + bytes) + 1;
  char *copy = internal_alloc(bytes + 1);
  if (copy)
    hash_table_put(&known_symbols, key, memcpy(copy, text, bytes));
  return text;
}

static void print_stack(struct output *out, const char *api, const struct prof_frame *frames,
                        size_t count) {
  size_t number = 0;
  output_printf(out, "    #%zu 0x%012lx in %s (libgpu-memprof.so)\n", number++, (uintptr_t)api,
                api);
  for (size_t i = 0; i < count; i++) {
    const struct module *module = module_by_id(frames[i].module);
    uintptr_t pc = frames[i].offset + (module ? module->load_bias : 0);
    if (!has_symbolizer || (module && !module->is_loaded)) {
      output_printf(out, "    #%zu 0x%012lx  (%s+0x%lx)\n", number++, pc,
                    module ? module->path : "", frames[i].offset);
      continue;
    }
    for (const char *text = symbols_at(frames[i].module, pc); *text; text += strlen(text) + 1)
      output_printf(out, "    #%zu 0x%012lx %s\n", number++, pc, text);
  }
  output_printf(out, "\n");
}

static void print_mapping(const struct proc_mapping *mapping, void *out) {
  output_printf(out, "\t0x%08lx-0x%08lx\t%s\n", mapping->start, mapping->end, mapping->name);
}

static void print_module_map(struct output *out) {
  output_printf(out, "==%d==Process memory map follows:\n", getpid());
  proc_maps_visit(print_mapping, out);
  output_printf(out, "==%d==End of process memory map.\n", getpid());
}

void text_print_mibs(void) {
  struct output out = begin();
  if (options.print_module_map)
    print_module_map(&out);
  if (!options.print_terse)
    output_printf(&out, "Recorded MIBs (incl. live on exit):\n");
  totals_collect(true, print_mib, &out);
  has_symbolizer = context_count() && sanitizer_prepare_symbolizer();
  FOR_EACH_CONTEXT (context) {
    if (!prof_is_allocated(context->space))
      continue;
    output_printf(&out, "Stack for id %lu:\n", context->stack_id);
    print_stack(&out, context->api, context->extras->frames, context->extras->frame_count);
  }
  end(&out);
}

struct allocator_totals {
  uint64_t allocs, frees, bytes_allocated, bytes_freed, reallocs, bytes_reallocated;
};

static void add_to_sum(struct context *context, const struct prof_totals *totals, void *data) {
  struct allocator_totals *sum = data;
  if (context->space != PROF_HOST)
    return;
  sum->allocs += totals->allocs;
  sum->frees += totals->frees;
  sum->bytes_allocated += totals->bytes_allocated;
  sum->bytes_freed += totals->bytes_allocated - totals->live_bytes;
  if (strcmp(context->api, "realloc") == 0) {
    sum->reallocs += totals->allocs;
    sum->bytes_reallocated += totals->bytes_allocated;
  }
}

void text_print_stats(const char *title) {
  struct allocator_totals sum = {0};
  totals_collect(false, add_to_sum, &sum);
  struct output out = begin();
  // A block has no header, so none of the bytes are overhead.
  output_printf(&out, "%sStats: %luM malloced (0M for overhead) by %lu calls\n", title,
                sum.bytes_allocated >> 20, sum.allocs);
  output_printf(&out, "Stats: %luM realloced by %lu calls\n", sum.bytes_reallocated >> 20,
                sum.reallocs);
  output_printf(&out, "Stats: %luM freed by %lu calls\nStats: %luM at the peak in %zu contexts\n",
                sum.bytes_freed >> 20, sum.frees, space_peaks[PROF_HOST].live.peak >> 20,
                context_count());
  end(&out);
}

static void resolve_and_print(struct output *out, const struct stack *stack) {
  struct prof_frame frames[MAX_FRAMES];
  uint64_t identity;
  has_symbolizer = sanitizer_prepare_symbolizer();
  print_stack(out, stack->api, frames, modules_resolve(stack, frames, &identity));
}

void text_print_stack(const struct stack *stack) {
  struct output out = begin();
  resolve_and_print(&out, stack);
  end(&out);
}

void text_die_of_allocation(const struct call_site *site, const char *problem,
                            const char *summary) {
  struct stack stack;
  unwind(site, &stack);
  checkpoint_prepare_to_end();
  bool was_own_work = checkpoint_lock();
  struct output out = begin();
  output_printf(&out, "==%d==ERROR: MemProfiler: %s\n", getpid(), problem);
  resolve_and_print(&out, &stack);
  output_printf(&out,
                "==%d==HINT: to have such calls fail instead, set allocator_may_return_null=1\n",
                getpid());
  if (options.print_summary)
    output_printf(&out, "SUMMARY: MemProfiler: %s in %s\n", summary, site->api);
  end(&out);
  checkpoint_unlock(was_own_work);
  _exit((int)options.exitcode);
}
