// Chooses between text and the raw profile, and gathers what the latter holds.
#include "checkpoint/memprof_dump.h"

#include "base/log.h"
#include "checkpoint/memprof_text.h"
#include "checkpoint/totals.h"
#include "format/memprof_raw.h"
#include "options/options.h"
#include "options/output_paths.h"
#include "stacks/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

struct gathered {
  struct array segments, contexts, addresses;
  bool lacks_memory;
};

void memprof_keep_offsets(struct context *context, const struct array *rows) {
  const size_t row_bytes = sizeof(struct prof_offset_counts);
  struct context_extras *extras = options_ask_for_dumps() ? context_extras(context) : NULL;
  if (!extras || !rows->count)
    return;
  extras->offsets.count = 0;
  void *copy = array_grow(&extras->offsets, row_bytes, rows->count);
  if (copy)
    memcpy(copy, rows->items, rows->count * row_bytes);
}

static void append(struct gathered *all, struct array *array, const void *item, size_t bytes) {
  void *room = array_grow(array, bytes, 1);
  if (room)
    memcpy(room, item, bytes);
  all->lacks_memory |= !room;
}

// Another module may have come to the addresses of one that was unloaded.
static uint64_t bias_of(const struct module *module) {
  return module->is_loaded ? module->load_bias : raw_spare_bias(module->id);
}

static void add_segment(struct gathered *all, const struct module *module) {
  uint64_t bias = bias_of(module);
  struct raw_segment segment = {bias + module->code_start, bias + module->code_end, bias,
                                .build_id_bytes =
                                    min_u64(module->build_id_bytes, sizeof segment.build_id)};
  memcpy(segment.build_id, module->build_id, segment.build_id_bytes);
  append(all, &all->segments, &segment, sizeof segment);
}

static void add_context(struct context *context, const struct prof_totals *totals, void *data) {
  struct gathered *all = data;
  if (context->space != PROF_HOST || !totals->mib.blocks)
    return;
  struct raw_context raw = {context->id,
                            totals->mib,
                            totals->first_alloc_ms,
                            totals->last_free_ms,
                            memprof_offsets(context),
                            all->addresses.count,
                            context->extras->frame_count};
  append(all, &all->contexts, &raw, sizeof raw);
  for (size_t i = 0; i < context->extras->frame_count; i++) {
    const struct module *module = module_by_id(context->extras->frames[i].module);
    uint64_t address = context->extras->frames[i].offset + (module ? bias_of(module) : 0);
    append(all, &all->addresses, &address, sizeof address);
  }
}

static void put(const void *data, size_t bytes, void *out) {
  output_bytes(out, data, bytes);
}

// Each dump has all the counts so far, so it replaces the last: a reader would add the two up.
static void write_gathered(const struct gathered *all) {
  static char path[PATH_MAX];
  struct output out = {.fd = text_destination(path)};
  if (out.fd < 0) {
    make_parent_directories(path);
    out = (struct output){.fd = open_file(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_TRUNC),
                          .owns_fd = true};
  }
  if (out.fd < 0) {
    WARN_ONCE("cannot write %s: %s; there is no raw profile; check log_path", path,
              errno == ELOOP ? "it is a symbolic link" : strerrordesc_np(errno));
    return;
  }
  struct raw_profile profile = {all->segments.items, all->contexts.items, all->segments.count,
                                all->contexts.count, all->addresses.items};
  raw_profile_write(&profile, put, &out);
  output_finish(&out);
  if (out.error)
    WARN_ONCE("cannot write %s: %s; the raw profile is cut short; make room, or change log_path",
              out.owns_fd ? path : options.log_path, strerrordesc_np(out.error));
  if (out.owns_fd)
    close_file(out.fd);
}

static void write_raw_profile(void) {
  struct gathered all = {0};
  totals_collect(true, add_context, &all);
  for (uint64_t id = 1; module_by_id(id); id++)
    add_segment(&all, module_by_id(id));
  if (all.lacks_memory)
    WARN_ONCE("no memory is left for the raw profile; raise `ulimit -v`");
  else
    write_gathered(&all);
  array_release(&all.segments);
  array_release(&all.contexts);
  array_release(&all.addresses);
}

static bool has_host_detail(void) {
  FOR_EACH_CONTEXT (context)
    if (context->extras->details)
      return true;
  return false;
}

void memprof_dump(void) {
  if (!options_ask_for_dumps())
    return;
  if (has_host_detail()) // Recording them brings the copies up to date.
    totals_write(true);
  if (options.print_text)
    text_print_mibs();
  else
    write_raw_profile();
}
