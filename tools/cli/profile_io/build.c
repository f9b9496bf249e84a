// The second pass over a profile file: builds the model from checked, symbolised records.
// Stacks of addresses that stand for one source stack, as in an unrolled loop, become one context.
#include "profile_io/build.h"

#include "format/sample.h"
#include "profile_io/site_records.h"

#include <string.h>

struct builder {
  struct records *records;
  struct profile *profile;
  GPtrArray *frames; // The stack being put together.
  GArray *times;     // struct prof_dispatch_time
};

// Joins the allocating function, which may be NULL, and the frames of each caller into one stack.
// The result lasts until the next call.
static struct stack expand(struct builder *builder, const struct name *api,
                           const struct stack **callers, size_t caller_count) {
  GPtrArray *frames = builder->frames;
  g_ptr_array_set_size(frames, 0);
  if (api) {
    struct frame frame = {.function = api, .file = intern(""), .module = intern("")};
    g_ptr_array_add(frames, (void *)intern_frame(&frame));
  }
  for (size_t i = 0; i < caller_count; i++)
    for (size_t j = 0; j < callers[i]->depth && frames->len < MAX_STACK_DEPTH; j++)
      g_ptr_array_add(frames, (void *)callers[i]->frames[j]);
  return (struct stack){(const struct frame **)frames->pdata, frames->len};
}

// One that a function declares has that function's name before its own.
static const char *declared_name(const struct stack *stack) {
  const char *name = stack->frames[stack->depth - 1]->function->brief;
  const char *local = g_strrstr(name, ")::");
  return local ? intern(local + strlen(")::")) : name;
}

// Made on first use, so that a stack that was only announced before a kill gives no context.
static struct context *context_of(struct builder *builder, struct raw_context *raw) {
  if (raw->context)
    return raw->context;
  struct context key = {.space = raw->figures.space,
                        .in_driver = raw->figures.flags & PROF_CONTEXT_DRIVER,
                        .pool = raw->pool,
                        .label = raw->label,
                        .stack = expand(builder, raw->api, raw->callers, raw->caller_count),
                        .stack_id = raw->figures.stack_id};
  raw->context = profile_intern_context(builder->profile, &key);
  g_clear_pointer(&raw->callers, g_free);
  if (prof_is_declared(key.space))
    raw->context->variable = declared_name(&key.stack);
  return raw->context;
}

// If all the blocks of a stack got one label, what came before that belongs to it too.
static uint64_t model_id(struct builder *builder, uint64_t raw_id) {
  struct raw_context *raw = by_id(builder->records->contexts_by_id, raw_id);
  return context_of(builder, !raw->context && raw->label_count == 1 ? raw->labelled : raw)->id;
}

static void read_fields(record_ref record, void *fields, size_t bytes) {
  struct prof_view view = record_view(record);
  prof_read_fields(&view, fields, bytes);
}

static void add_totals(struct builder *builder, struct raw_context *raw) {
  struct prof_totals totals = record_totals(raw->totals);
  if (!totals.allocs && !builder->records->merged)
    return;
  struct context *context = context_of(builder, raw);
  // Two raw contexts need not peak at the same time, so their peaks cannot be added. Take the
  // larger; raise_peak then raises it to any sum that a snapshot saw.
  uint64_t peak_bytes = MAX(context->totals.peak_bytes, totals.peak_bytes);
  totals_add(&context->totals, &totals);
  context->totals.peak_bytes = peak_bytes;
}

static void raise_peak(struct context *context, uint64_t bytes) {
  context->totals.peak_bytes = MAX(context->totals.peak_bytes, bytes);
}

static void add_context(struct builder *builder, struct raw_context *raw) {
  if (raw->totals)
    add_totals(builder, raw);
  struct context *context = raw->context;
  if (!context)
    return;
  raise_peak(context, MAX(context->totals.live_bytes, context->totals.bytes_at_peak));
  if (raw->summary) {
    struct prof_view view = record_view(raw->summary);
    prof_read_fields(&view, &context->summary, sizeof context->summary);
    context->backs_pool = context->summary.flags & PROF_BACKS_POOL ? intern(view.strings[0]) : NULL;
    context->variable = *view.strings[1] ? intern(view.strings[1]) : NULL;
  }
  for (size_t i = 0; i < context_part_count; i++) {
    if (!raw->parts[i])
      continue;
    g_autofree void *fields = g_malloc(context_parts[i].bytes);
    read_fields(raw->parts[i], fields, context_parts[i].bytes);
    context_add_part(context, &context_parts[i], fields);
  }
}

static void add_samples(struct builder *builder, struct prof_view *view) {
  GArray *timeline = builder->profile->timeline;
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_sample_row row;
    prof_read_row(view, &row, sizeof row);
    struct prof_sample sample = prof_sample_of_row(&row);
    if (timeline->len)
      sample.time_ns = MAX(sample.time_ns, LAST(struct prof_sample, timeline)->time_ns);
    g_array_append_val(timeline, sample);
  }
}

static void add_snapshot(struct builder *builder, struct prof_view *view) {
  struct prof_snapshot record;
  prof_read_fields(view, &record, sizeof record);
  struct snapshot snapshot = {record.time_ns,
                              record.mark,
                              intern(view->strings[0]),
                              NEW_ARRAY(struct prof_live),
                              NEW_ARRAY(struct prof_buffer),
                              record.events,
                              record.launches};
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_live live;
    prof_read_row(view, &live, sizeof live);
    struct raw_context *raw = by_id(builder->records->contexts_by_id, live.context);
    if (!raw->context && raw->label_count > 1) // It was seen just before it got its label.
      continue;
    struct prof_live change = {model_id(builder, live.context), live.blocks - raw->live.blocks,
                               live.bytes - raw->live.bytes};
    raw->live = live;
    g_array_append_val(snapshot.changes, change);
  }
  compact_changes(snapshot.changes);
  g_array_append_val(builder->profile->snapshots, snapshot);
}

static void read_buffers(struct builder *builder, struct prof_view *view, GArray *buffers) {
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_buffer buffer;
    prof_read_row(view, &buffer, sizeof buffer);
    buffer.context = buffer.context ? model_id(builder, buffer.context) : 0;
    g_array_append_val(buffers, buffer);
  }
}

static void add_mark_buffers(struct builder *builder, struct prof_view *view) {
  GArray *snapshots = builder->profile->snapshots;
  if (snapshots->len)
    read_buffers(builder, view, LAST(struct snapshot, snapshots)->buffers);
}

static const struct stack *launch_stack(struct builder *builder, uint64_t id) {
  struct raw_stack *raw = by_id(builder->records->launch_stacks_by_id, id);
  if (raw && !raw->expanded) {
    struct stack stack = expand(builder, raw->api, raw->callers, raw->caller_count);
    raw->expanded = intern_stack(&stack);
  }
  return raw ? raw->expanded : NULL;
}

static void add_dispatch(struct builder *builder, struct prof_view *view) {
  struct dispatch dispatch = {.buffers = g_new(struct prof_dispatch_buffer, view->row_count),
                              .buffer_count = view->row_count};
  prof_read_fields(view, &dispatch.launch, sizeof dispatch.launch);
  dispatch.kernel = by_id(builder->records->kernels_by_id, dispatch.launch.kernel);
  dispatch.stack = launch_stack(builder, dispatch.launch.stack);
  const struct named_range *range = records_range(builder->records, dispatch.launch.range);
  dispatch.label = range ? range->name : NULL;
  dispatch.range_path = range ? range->path : NULL;
  for (size_t i = 0; i < view->row_count; i++) {
    prof_read_row(view, &dispatch.buffers[i], sizeof *dispatch.buffers);
    dispatch.buffers[i].context = model_id(builder, dispatch.buffers[i].context);
  }
  compact_buffers(&dispatch);
  g_array_append_val(builder->profile->dispatches, dispatch);
}

static void set_time(struct dispatch *dispatch, const struct prof_dispatch_time *time) {
  dispatch->is_timed = true;
  dispatch->start_ns = time->start_ns;
  dispatch->duration_ns = time->duration_ns;
}

static void add_times(struct builder *builder, struct prof_view *view) {
  GArray *dispatches = builder->profile->dispatches;
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_dispatch_time time;
    prof_read_row(view, &time, sizeof time);
    if (!builder->records->merged)
      g_array_append_val(builder->times, time);
    else if (dispatches->len)
      set_time(LAST(struct dispatch, dispatches), &time);
  }
}

static int compare_time_to_dispatch(const void *time, const void *dispatch) {
  return COMPARE(((const struct prof_dispatch_time *)time)->dispatch,
                 ((const struct dispatch *)dispatch)->launch.id);
}

// The dispatches must be in order. A profile that was cut short may lack the one that a time is for.
static void match_times(const GArray *times, GArray *dispatches) {
  if (!dispatches->len)
    return;
  EACH (struct prof_dispatch_time, time, times) {
    struct dispatch *dispatch = bsearch(time, dispatches->data, dispatches->len, sizeof *dispatch,
                                        compare_time_to_dispatch);
    if (dispatch)
      set_time(dispatch, time);
  }
}

static void add_leak_links(struct builder *builder, struct prof_view *view) {
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_leak_link link;
    prof_read_row(view, &link, sizeof link);
    link.context = model_id(builder, link.context);
    link.parent = model_id(builder, link.parent);
    link.leader = model_id(builder, link.leader);
    g_array_append_val(builder->profile->leak_links, link);
  }
}

static void add_slice(struct builder *builder, const struct prof_view *view) {
  struct prof_range_slice record;
  prof_read_fields(view, &record, sizeof record);
  const struct named_range *range = records_range(builder->records, record.range);
  struct range_slice slice = {range->name, range->path, record.thread, record.start_ns,
                              record.duration_ns};
  g_array_append_val(builder->profile->slices, slice);
}

static void add_history(struct builder *builder, record_ref record) {
  struct prof_view view = record_view(record);
  if (view.type == PROF_NOTE)
    profile_add_note(builder->profile, view.strings[0]);
  else if (view.type == PROF_LEAK_LINKS)
    add_leak_links(builder, &view);
  else if (view.type == PROF_RANGE_SLICE)
    add_slice(builder, &view);
  else if (view.type == PROF_TIMELINE)
    add_samples(builder, &view);
  else if (view.type == PROF_SNAPSHOT)
    add_snapshot(builder, &view);
  else if (view.type == PROF_MARK_BUFFERS)
    add_mark_buffers(builder, &view);
  else if (view.type == PROF_DISPATCH_TIMES)
    add_times(builder, &view);
  else
    add_dispatch(builder, &view);
}

// The runtime times a peak with a clock that lags a little, so the peak can seem to come before the
// allocation that caused it. Use the time of the timeline's sample that reaches it.
static uint64_t peak_time_ns(const GArray *timeline, const struct prof_peak *peak) {
  enum { MAX_LAG_NS = 200000 };
  EACH (struct prof_sample, sample, timeline)
    if (sample->time_ns - peak->time_ns < MAX_LAG_NS &&
        sample->live_bytes[peak->space] == peak->bytes)
      return sample->time_ns;
  return peak->time_ns;
}

static void add_peak(struct builder *builder, record_ref record) {
  struct prof_view view = record_view(record);
  struct prof_peak figures;
  prof_read_fields(&view, &figures, sizeof figures);
  struct peak *peak = &builder->profile->peaks[figures.space];
  peak->time_ns = peak_time_ns(builder->profile->timeline, &figures);
  peak->bytes = figures.bytes;
  read_buffers(builder, &view, peak->buffers);
}

static void add_fault(struct builder *builder, const struct raw_fault *raw) {
  struct fault fault = {.figures = raw->figures, .device_location = raw->device_location};
  fault.figures.context = model_id(builder, raw->figures.context);
  fault.stack = expand(builder, NULL, raw->callers, raw->caller_count);
  profile_add_fault(builder->profile, &fault);
}

static void raise_peaks_to_snapshots(struct profile *profile) {
  g_autofree uint64_t *bytes = g_new0(uint64_t, profile->contexts->len + 1);
  EACH (struct snapshot, snapshot, profile->snapshots) {
    EACH (struct prof_live, change, snapshot->changes) {
      bytes[change->context] += change->bytes;
      raise_peak(profile_context(profile, change->context), bytes[change->context]);
    }
  }
}

struct profile *build_profile(struct records *records) {
  g_autoptr(GPtrArray) frames = g_ptr_array_new();
  g_autoptr(GArray) times = NEW_ARRAY(struct prof_dispatch_time);
  struct builder builder = {records, profile_new(), frames, times};
  struct profile *profile = builder.profile;
  g_array_append_vals(profile->processes, records->processes->data, records->processes->len);
  g_array_append_vals(profile->ranges, records->ranges->data, records->ranges->len);
  EACH_POINTER (struct raw_context, raw, records->contexts)
    add_context(&builder, raw);
  EACH_POINTER (const uint8_t, record, records->history)
    add_history(&builder, record);
  for (int space = 0; space < PROF_SPACES; space++)
    if (records->peaks[space])
      add_peak(&builder, records->peaks[space]);
  EACH_POINTER (struct raw_fault, fault, records->faults)
    add_fault(&builder, fault);
  site_records_build(records, profile);
  g_array_sort(profile->dispatches, compare_dispatches);
  match_times(times, profile->dispatches);
  raise_peaks_to_snapshots(profile);
  return profile;
}
