// The pieces of the JSON export. A figure that was not measured is left out.
#include "export/json_parts.h"

#include "analysis/summary.h"
#include "export/json_accesses.h"

json_t *json_of_frame(const struct frame *frame) {
  json_t *object = json_object();
  put_text(object, "function", frame->function->full);
  put_text(object, "file", frame->file);
  if (frame->line)
    put_count(object, "line", frame->line);
  if (frame->column)
    put_count(object, "column", frame->column);
  if (frame->inlined)
    json_object_set_new(object, "inlined", json_true());
  put_text(object, "module", frame->module);
  if (frame->offset)
    put_count(object, "offset", frame->offset);
  return object;
}

json_t *json_of_stack(const struct stack *stack) {
  json_t *array = json_array();
  for (size_t i = 0; i < stack->depth; i++)
    json_array_append_new(array, json_of_frame(stack->frames[i]));
  return array;
}

static json_t *put_object(json_t *parent, const char *key) {
  json_t *object = json_object();
  json_object_set_new(parent, key, object);
  return object;
}

static void put_host(json_t *parent, const struct context *context) {
  json_t *host = put_object(parent, "host");
  put_count(host, "accesses", context->totals.host_accesses);
  if (!has_host_detail(context))
    return;
  const struct prof_host_detail *detail =
      context->host_detail ? context->host_detail : &(const struct prof_host_detail){0};
  put_traffic(host, &detail->traffic);
  json_object_set_new(host, "heat", json_counts(detail->heat, PROF_HEAT_BINS));
}

static void put_device(json_t *parent, const char *key, const struct context *context) {
  json_t *device = put_object(parent, key);
  put_count(device, "accesses", context_accesses(context) - context->totals.host_accesses);
  put_traffic(device, &context->totals.device);
  if (context->device_detail)
    json_object_set_new(device, "heat", json_counts(context->device_detail->heat, PROF_HEAT_BINS));
}

static void put_allocations(json_t *object, const struct prof_totals *totals) {
  put_count(object, "allocs", totals->allocs);
  put_count(object, "frees", totals->frees);
  put_count(object, "bytes_allocated", totals->bytes_allocated);
  put_count(object, "live_blocks", totals->live_blocks);
  put_count(object, "live_bytes", totals->live_bytes);
  put_count(object, "peak_bytes", totals->peak_bytes);
  put_count(object, "bytes_at_peak", totals->bytes_at_peak);
  put_count(object, "blocks_at_peak", totals->blocks_at_peak);
  if (!totals->mib.blocks)
    return;
  put_count(object, "min_size", totals->mib.size.min);
  put_count(object, "max_size", totals->mib.size.max);
  json_t *lifetime = put_object(object, "lifetime_ms");
  put_count(lifetime, "total", totals->mib.lifetime_ms.total);
  put_count(lifetime, "min", totals->mib.lifetime_ms.min);
  put_count(lifetime, "max", totals->mib.lifetime_ms.max);
}

static void put_spreads(json_t *parent, const struct profile *profile,
                        const struct context *context) {
  static const char *const keys[PROF_SPREADS] = {"peak_bytes", "lost_bytes", "lost_blocks",
                                                 "growth_bytes"};
  json_t *spreads = put_object(parent, "spread");
  put_count(spreads, "processes", context->summary.members);
  for (int kind = 0; kind < PROF_SPREADS; kind++) {
    struct prof_spread spread = context_spread(profile, context, kind);
    if (!spread.max)
      continue;
    json_t *object = put_object(spreads, keys[kind]);
    put_count(object, "min", spread.min);
    put_count(object, "max", spread.max);
    put_count(object, "max_process", spread.max_member);
  }
}

json_t *json_of_context_names(const struct context *context) {
  json_t *object = json_object();
  put_count(object, "id", context->id);
  put_text(object, "space", space_names[context->space]);
  put_text(object, "pool", context->pool);
  put_text(object, "backs_pool", context->backs_pool);
  put_text(object, "label", context->label);
  put_text(object, "variable", context->variable);
  if (context->in_driver)
    json_object_set_new(object, "driver", json_true());
  return object;
}

json_t *json_of_context_figures(const struct profile *profile, const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  json_t *object = json_object();
  put_allocations(object, totals);
  if (has_host_accesses(context))
    put_host(object, context);
  if (has_device_traffic(context))
    put_device(object, "device", context);
  else if (totals->device.reads || totals->device.writes)
    put_device(object, "device_at_least", context);
  put_access_sites(object, context);
  put_fields(object, context);
  if (has_copies(context)) {
    put_count(object, "copied_in", totals->copied_in);
    put_count(object, "copied_out", totals->copied_out);
  }
  if (has_leak_scan(profile) && context->space != PROF_POOL && prof_is_allocated(context->space)) {
    struct leak_totals leaks = {0};
    leak_totals_add(&leaks, context);
    json_object_set_new(object, "leaks", json_of_leaks(&leaks));
  }
  if (profile->processes->len > 1)
    put_spreads(object, profile, context);
  return object;
}

static json_t *json_of_buffer(const struct prof_dispatch_buffer *buffer) {
  json_t *object = json_object();
  put_count(object, "context", buffer->context);
  put_count(object, "accesses", buffer->accesses);
  put_traffic(object, &buffer->traffic);
  if (buffer->segments) {
    put_count(object, "segments", buffer->segments);
    put_count(object, "ideal_segments", buffer->ideal_segments);
  }
  if (has_distinct_bytes(buffer))
    put_count(object, "distinct_bytes", buffer->distinct_bytes);
  return object;
}

json_t *json_of_dispatch(const struct profile *profile, const struct dispatch *dispatch) {
  const struct prof_dispatch *launch = &dispatch->launch;
  json_t *object = json_object(), *buffers = json_array();
  put_count(object, "id", launch->id);
  json_object_set_new(object, "kernel", json_string(dispatch->kernel->full));
  put_text(object, "name", dispatch_name(dispatch));
  put_text(object, "label", dispatch->label);
  put_text(object, "range", dispatch->range_path);
  put_count(object, "time_ns", launch->time_ns);
  put_count(object, "device", launch->device);
  if (launch->stream_plus_one)
    put_count(object, "stream", launch->stream_plus_one - 1);
  if (dispatch->stack)
    json_object_set_new(object, "stack", json_of_stack(dispatch->stack));
  if (dispatch->is_timed) {
    put_count(object, "start_ns", dispatch->start_ns);
    put_count(object, "duration_ns", dispatch->duration_ns);
  }
  double bandwidth;
  if (dispatch_bandwidth(profile, dispatch, &bandwidth))
    json_object_set_new(object, "gb_per_second", json_number(bandwidth));
  json_object_set_new(object, "grid", json_counts(launch->grid, 3));
  json_object_set_new(object, "workgroup", json_counts(launch->workgroup, 3));
  if (launch->wave_size) {
    put_count(object, "lds_bytes", launch->lds_bytes);
    put_count(object, "wave_size", launch->wave_size);
  }
  if (launch->scratch_bytes_plus_one)
    put_count(object, "scratch_bytes", launch->scratch_bytes_plus_one - 1);
  if (launch->registers)
    put_count(object, "registers", launch->registers);
  json_object_set_new(object, "measured", json_boolean(launch->state == PROF_MEASURED));
  if (launch->state != PROF_MEASURED)
    put_text(object, "reason", dispatch_state_text(dispatch));
  put_text(object, "tier", dispatch_tier_text(dispatch));
  put_text(object, "tier_reason", dispatch_tier_reason(dispatch));
  for (size_t i = 0; i < dispatch->buffer_count; i++)
    json_array_append_new(buffers, json_of_buffer(&dispatch->buffers[i]));
  json_object_set_new(object, "buffers", buffers);
  return object;
}

json_t *json_of_process(const struct process *process) {
  static const char *const endings[] = {[PROF_RUNNING] = "unfinished",
                                        [PROF_EXITED] = "exit",
                                        [PROF_EXITED_AT_ONCE] = "_exit",
                                        [PROF_EXECED] = "exec",
                                        [PROF_SIGNALLED] = "signal"};
  const struct prof_member *figures = &process->figures;
  json_t *object = json_object();
  put_count(object, "pid", figures->pid);
  put_count(object, "parent_pid", figures->parent_pid);
  if (figures->rank_plus_one)
    put_count(object, "rank", figures->rank_plus_one - 1);
  put_text(object, "host", process->host);
  put_text(object, "command", process->command);
  put_text(object, "executable", process->executable);
  put_count(object, "duration_ns", figures->duration_ns);
  put_text(object, "ending", endings[figures->ending]);
  if (figures->ending == PROF_SIGNALLED)
    put_count(object, "signal", figures->signal);
  if (figures->measured & PROF_HAS_LEAKS)
    put_count(object, "lost_bytes", figures->lost_bytes);
  if (figures->peak_rss_bytes) {
    put_count(object, "peak_rss_bytes", figures->peak_rss_bytes);
    put_count(object, "unexplained_rss_bytes", unexplained_rss_bytes(process));
  }
  json_t *peaks = put_object(object, "peak_bytes");
  for (int space = 0; space < PROF_SPACES; space++)
    if (figures->peak_bytes[space])
      put_count(peaks, space_names[space], figures->peak_bytes[space]);
  return object;
}

json_t *json_of_leaks(const struct leak_totals *totals) {
  json_t *object = json_object();
  for (int kind = 0; kind < LEAK_KINDS; kind++) {
    json_t *amount = put_object(object, leak_kind_keys[kind]);
    put_count(amount, "bytes", totals->kinds[kind].bytes);
    put_count(amount, "blocks", totals->kinds[kind].blocks);
  }
  return object;
}

json_t *json_of_peaks(const struct profile *profile) {
  json_t *object = json_object();
  for (int space = 0; space < PROF_SPACES; space++) {
    if (!profile_uses_space(profile, space))
      continue;
    json_t *peak = put_object(object, space_names[space]);
    put_count(peak, "bytes", profile->peaks[space].bytes);
    if (profile->processes->len == 1)
      put_count(peak, "time_ns", profile->peaks[space].time_ns);
  }
  return object;
}

json_t *json_of_sample(const struct profile *profile, const struct prof_sample *sample) {
  json_t *object = json_object();
  put_count(object, "time_ns", sample->time_ns);
  if (sample->rss_bytes)
    put_count(object, "rss_bytes", sample->rss_bytes);
  json_t *live = put_object(object, "live_bytes"), *highest = put_object(object, "highest_bytes");
  for (int space = 0; space < PROF_SPACES; space++) {
    if (!profile->peaks[space].bytes)
      continue;
    put_count(live, space_names[space], sample->live_bytes[space]);
    put_count(highest, space_names[space], sample->highest_bytes[space]);
  }
  return object;
}

json_t *json_of_finding(const struct finding *finding) {
  json_t *object = json_object();
  put_text(object, "kind", finding->kind->name);
  put_count(object, "context", finding->context->id);
  if (finding->contexts) {
    json_t *ids = json_array();
    EACH_POINTER (struct context, context, finding->contexts)
      json_array_append_new(ids, json_count(context->id));
    json_object_set_new(object, "contexts", ids);
  }
  put_count(object, "bytes", finding->bytes);
  if (finding->peak_saving)
    put_count(object, finding->is_upper_bound ? "peak_saving_at_most" : "peak_saving",
              finding->peak_saving);
  if (finding->traffic_saving)
    put_count(object, "traffic_saving", finding->traffic_saving);
  put_count(object, "cause", finding->cause);
  if (finding->is_minor)
    json_object_set_new(object, "minor", json_true());
  put_text(object, "evidence", finding->evidence);
  put_text(object, "advice", finding->advice);
  if (finding->access)
    json_object_set_new(object, "stack", json_of_stack(finding->access));
  if (finding->other_access)
    json_object_set_new(object, "other_stack", json_of_stack(finding->other_access));
  const struct fault *fault = finding->fault;
  if (!fault)
    return object;
  put_count(object, "count", fault->figures.count);
  if (fault->figures.kind != PROF_DOUBLE_FREE) {
    json_object_set_new(object, "offset", json_integer((int64_t)fault->figures.offset));
    put_count(object, "access_bytes", fault->figures.access_bytes);
  }
  put_text(object, "place", fault->device_location);
  if (fault->stack.depth)
    json_object_set_new(object, "stack", json_of_stack(&fault->stack));
  return object;
}

void write_processes_and_notes(struct json_stream *stream, const struct profile *profile) {
  stream_begin_array(stream, "processes");
  EACH (struct process, process, profile->processes)
    stream_element(stream, json_of_process(process));
  stream_end_array(stream);
  stream_begin_array(stream, "notes");
  EACH_POINTER (const char, note, profile->notes)
    stream_element(stream, json_string(note));
  stream_end_array(stream);
}
