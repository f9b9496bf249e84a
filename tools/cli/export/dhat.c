// Exports one space's contexts in the format of Valgrind's DHAT, for dh_view.html.
#include "export/export.h"
#include "export/json_stream.h"
#include "support/numbering.h"

#include <math.h>

enum { DHAT_VERSION = 2, NS_PER_US = 1000, US_PER_MS = 1000 };

struct frame_table {
  struct numbering numbers;
  json_t *texts;
};

// Without a frame, `key` is the interned text to show.
static void add_frame(json_t *stack, struct frame_table *table, const void *key,
                      const struct frame *frame) {
  unsigned number = number_of(&table->numbers, key);
  if (number == json_array_size(table->texts)) {
    g_autofree char *text = frame ? frame_valgrind_text(frame) : g_strdup(key);
    json_array_append_new(table->texts, json_string(text));
  }
  json_array_append_new(stack, json_integer(number));
}

// The viewer rejects two entries with the same frames, so frame 0 also names the pool, the label and the
// driver.
static json_t *stack_of(const struct context *context, struct frame_table *table) {
  json_t *stack = json_array();
  g_autofree char *api = g_strconcat(
      "0x0: ", context->stack.frames[0]->function->full, *context->pool ? " " : "", context->pool,
      context->label ? " " : "", context->label ? context_name(context) : "",
      context->in_driver ? " (inside the driver)" : "", NULL);
  add_frame(stack, table, intern(api), NULL);
  for (size_t i = 1; i < context->stack.depth; i++)
    add_frame(stack, table, context->stack.frames[i]->place, context->stack.frames[i]);
  return stack;
}

// DHAT counts bytes, which the host has only in detail builds.
static bool has_bytes(const struct context *context) {
  return has_accesses(context) && (has_host_detail(context) ||
                                   (has_device_traffic(context) && !context->totals.host_accesses));
}

static void put_bytes_accessed(json_t *point, const struct context *context) {
  struct prof_traffic traffic = context->totals.device;
  if (context->host_detail)
    traffic_add(&traffic, &context->host_detail->traffic);
  put_count(point, "rb", traffic.bytes_read);
  put_count(point, "wb", traffic.bytes_written);
}

// What DHAT calls a program point, without its stack.
static json_t *point_of(const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  json_t *point = json_object();
  // DHAT counts a block of no bytes as one of 1.
  put_count(point, "tb", totals->bytes_allocated ? totals->bytes_allocated : totals->allocs);
  put_count(point, "tbk", totals->allocs);
  put_count(point, "tl", totals->mib.lifetime_ms.total * US_PER_MS);
  put_count(point, "mb", totals->peak_bytes);
  // The viewer needs the blocks at the context's own peak, which are not recorded: this is exact
  // when they are all of one size.
  double share = MIN((double)totals->peak_bytes / MAX(totals->bytes_allocated, 1), 1);
  json_object_set_new(point, "mbk", json_number(MAX(round(share * totals->allocs), 1)));
  put_count(point, "gb", totals->bytes_at_peak);
  put_count(point, "gbk", totals->blocks_at_peak);
  put_count(point, "eb", totals->live_bytes);
  put_count(point, "ebk", totals->live_blocks);
  return point;
}

static void write_header(struct json_stream *stream, const struct profile *profile,
                         enum prof_space space, bool with_bytes) {
  const struct process *process = profile_process(profile, 0);
  stream_member(stream, "dhatFileVersion", json_integer(DHAT_VERSION));
  stream_member(stream, "mode", json_string("heap"));
  stream_member(stream, "verb", json_string("Allocated"));
  stream_member(stream, "bklt", json_true());
  stream_member(stream, "bkacc", json_boolean(with_bytes));
  stream_member(stream, "tu", json_string("\u00b5s"));
  stream_member(stream, "Mtu", json_string("s"));
  stream_member(stream, "tuth", json_integer(US_PER_MS)); // Short-lived below this.
  stream_member(stream, "cmd", json_string(process->command));
  stream_member(stream, "pid", json_count(process->figures.pid));
  stream_member(stream, "te", json_count(MAX(profile_duration_ns(profile) / NS_PER_US, 1)));
  stream_member(stream, "tg", json_count(profile->peaks[space].time_ns / NS_PER_US));
}

static void write_dhat(const struct profile *profile, FILE *out) {
  enum prof_space space = export_space(profile_largest_space(profile));
  bool with_bytes = true;
  EACH_POINTER (struct context, context, profile->contexts)
    with_bytes &= context->space != space || has_bytes(context);
  struct json_stream *stream = &(struct json_stream){.out = out};
  struct frame_table table = {numbering_new(), json_pack("[s]", "[root]")};
  write_header(stream, profile, space, with_bytes);
  stream_begin_array(stream, "pps");
  EACH_POINTER (struct context, context, profile->contexts) {
    if (context->space != space || !context->totals.allocs)
      continue;
    json_t *point = point_of(context);
    if (with_bytes)
      put_bytes_accessed(point, context);
    json_object_set_new(point, "fs", stack_of(context, &table));
    stream_element(stream, point);
  }
  stream_end_array(stream);
  stream_member(stream, "ftbl", table.texts);
  stream_end(stream);
  numbering_clear(&table.numbers);
}

const struct exporter dhat_exporter = {
    .name = "dhat", .description = "call stacks, for DHAT's dh_view.html", .write = write_dhat};
