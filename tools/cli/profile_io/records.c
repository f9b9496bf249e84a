// The first pass over a profile file: checks every record and notes where the needed ones are.
#include "profile_io/records.h"

#include "format/mib.h"
#include "profile_io/site_records.h"

#include <math.h>
#include <string.h>

static void free_context(void *data) {
  g_clear_pointer(&((struct raw_context *)data)->type, element_type_release);
  g_free(((struct raw_context *)data)->callers);
  g_free(data);
}

static void free_fault(void *data) {
  g_free(((struct raw_fault *)data)->callers);
  g_free(data);
}

static void free_stack(void *data) {
  g_free(((struct raw_stack *)data)->callers);
  g_free(data);
}

struct records *records_new(struct symbolizer *symbolizer) {
  struct records *records = g_new(struct records, 1);
  *records = (struct records){
      .symbolizer = symbolizer,
      .processes = NEW_ARRAY(struct process),
      .suppression_file = "",
      .default_suppressions = "",
      .contexts = g_ptr_array_new_with_free_func(free_context),
      .faults = g_ptr_array_new_with_free_func(free_fault),
      .history = g_ptr_array_new(),
      .ranges = NEW_ARRAY(struct named_range),
      .numbered_frames = g_ptr_array_new(),
      .contexts_by_id = g_hash_table_new(NULL, NULL),
      .faults_by_id = g_hash_table_new(NULL, NULL),
      .modules_by_id = g_hash_table_new(NULL, NULL),
      .frames_by_id = g_hash_table_new_full(NULL, NULL, NULL, stack_free),
      .kernels_by_id = g_hash_table_new(NULL, NULL),
      .launch_stacks_by_id = g_hash_table_new_full(NULL, NULL, NULL, free_stack),
      .sites_by_id = g_hash_table_new_full(NULL, NULL, NULL, free_stack),
      .device_frames_by_id = g_hash_table_new(NULL, NULL),
      .shared_lines_by_id = g_hash_table_new(NULL, NULL),
  };
  g_hash_table_insert(records->modules_by_id, NULL,
                      symbolizer_module(symbolizer, "", "", &(struct prof_module){0}));
  return records;
}

void records_free(struct records *records) {
  g_array_unref(records->processes);
  g_ptr_array_unref(records->contexts);
  g_ptr_array_unref(records->faults);
  g_ptr_array_unref(records->history);
  g_array_unref(records->ranges);
  g_ptr_array_unref(records->numbered_frames);
  g_hash_table_unref(records->contexts_by_id);
  g_hash_table_unref(records->faults_by_id);
  g_hash_table_unref(records->modules_by_id);
  g_hash_table_unref(records->frames_by_id);
  g_hash_table_unref(records->kernels_by_id);
  g_hash_table_unref(records->launch_stacks_by_id);
  g_hash_table_unref(records->sites_by_id);
  g_hash_table_unref(records->device_frames_by_id);
  g_hash_table_unref(records->shared_lines_by_id);
  g_free(records);
}

struct prof_view record_view(record_ref record) {
  struct prof_view view;
  prof_decode(record, SIZE_MAX, &view);
  return view;
}

struct prof_totals record_totals(record_ref record) {
  struct prof_view view = record_view(record);
  if (view.type == PROF_BRIEF_TOTALS) {
    struct prof_brief_totals brief;
    prof_read_fields(&view, &brief, sizeof brief);
    return prof_totals_of_brief(&brief);
  }
  struct prof_totals totals;
  prof_read_fields(&view, &totals, sizeof totals);
  return totals;
}

static void put(GHashTable *table, uint64_t id, const void *value) {
  g_hash_table_insert(table, GSIZE_TO_POINTER(id), (void *)value);
}

static uint64_t first_field(const struct prof_view *view) {
  uint64_t field;
  prof_read_fields(view, &field, sizeof field);
  return field;
}

static bool add_process(struct records *records, struct prof_view *view) {
  bool is_member = view->type == PROF_MEMBER;
  if (records->processes->len && !(is_member && records->merged))
    return false;
  struct process process = {.host = intern(view->strings[0]),
                            .command = intern(view->strings[1]),
                            .executable = intern(view->strings[2])};
  if (is_member) {
    prof_read_fields(view, &process.figures, sizeof process.figures);
  } else {
    struct prof_process record;
    prof_read_fields(view, &record, sizeof record);
    process.figures = (struct prof_member){.pid = record.pid,
                                           .parent_pid = record.parent_pid,
                                           .start_unix_ns = record.start_unix_ns,
                                           .rank_plus_one = record.rank_plus_one};
    records->suppression_file = view->strings[3];
    records->default_suppressions = view->strings[4];
  }
  records->merged = is_member;
  g_array_append_val(records->processes, process);
  return process.figures.ending <= PROF_SIGNALLED;
}

static bool add_status(struct records *records, const struct prof_view *view) {
  struct prof_status status;
  prof_read_fields(view, &status, sizeof status);
  if (status.ending > PROF_SIGNALLED)
    return false;
  if (records->merged)
    return true;
  struct prof_member *figures = &LAST(struct process, records->processes)->figures;
  figures->duration_ns = status.time_ns;
  figures->measured = status.measured;
  figures->ending = status.ending;
  figures->signal = status.signal;
  figures->peak_rss_bytes = status.peak_rss_bytes;
  return true;
}

static bool add_module(struct records *records, const struct prof_view *view) {
  struct prof_module module;
  prof_read_fields(view, &module, sizeof module);
  put(records->modules_by_id, module.id,
      symbolizer_module(records->symbolizer, view->strings[0], view->strings[1], &module));
  return true;
}

static bool add_source_frame(struct records *records, const struct prof_view *view) {
  struct prof_source_frame record;
  prof_read_fields(view, &record, sizeof record);
  if (by_id(records->frames_by_id, record.id))
    return false;
  const struct frame *frame = intern_frame(&(struct frame){
      .function = intern_name(view->strings[0]),
      .file = intern(view->strings[1]),
      .module = intern(view->strings[2]),
      .offset = record.offset,
      .line = record.line,
      .column = record.column,
      .function_line = record.function_line,
      .inlined = record.inlined,
      .in_system_header = record.in_system_header,
      .has_allocator_type = record.has_allocator_type,
  });
  struct stack stack = stack_copy(&(struct stack){&frame, 1});
  put(records->frames_by_id, record.id, g_memdup2(&stack, sizeof stack));
  return true;
}

// In a merged profile the offset is the id of a source frame. Returns NULL for an unknown id.
static const struct stack *frames_of(struct records *records, const struct prof_frame *frame) {
  if (records->merged)
    return by_id(records->frames_by_id, frame->offset);
  if (!frame->module && by_id(records->device_frames_by_id, frame->offset - PROF_DEVICE_FRAMES))
    return by_id(records->device_frames_by_id, frame->offset - PROF_DEVICE_FRAMES);
  struct module *module = by_id(records->modules_by_id, frame->module);
  return module ? module_request(module, frame->offset) : NULL;
}

// Returns a new array with the frames of each row, or NULL if the rows are not a valid stack.
static const struct stack **read_callers(struct records *records, struct prof_view *view) {
  if (view->row_count > MAX_STACK_DEPTH)
    return NULL;
  const struct stack **callers = g_new(const struct stack *, view->row_count + 1);
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_frame frame;
    prof_read_row(view, &frame, sizeof frame);
    callers[i] = frames_of(records, &frame);
    if (!callers[i]) {
      g_free(callers);
      return NULL;
    }
  }
  return callers;
}

static bool add_numbered_frame(struct records *records, const struct prof_view *view) {
  struct prof_numbered_frame record;
  prof_read_fields(view, &record, sizeof record);
  const struct stack *frames = frames_of(records, &record.frame);
  if (!frames || record.id != records->numbered_frames->len + 1)
    return false;
  g_ptr_array_add(records->numbered_frames, (void *)frames);
  return true;
}

// The same as read_callers for a prof_short_context.
static const struct stack **read_short_callers(const struct records *records,
                                               struct prof_view *view, uint64_t shared) {
  const struct raw_context *last = records->last_short_context;
  if (shared > (last ? last->caller_count : 0) || view->row_count > MAX_STACK_DEPTH - shared)
    return NULL;
  const struct stack **callers = g_new(const struct stack *, view->row_count + shared + 1);
  for (size_t i = 0; i < view->row_count; i++) {
    uint64_t id;
    prof_read_row(view, &id, sizeof id);
    if (id - 1 >= records->numbered_frames->len) {
      g_free(callers);
      return NULL;
    }
    callers[i] = records->numbered_frames->pdata[id - 1];
  }
  for (size_t i = 0; i < shared; i++)
    callers[view->row_count + i] = last->callers[last->caller_count - shared + i];
  return callers;
}

static void share_stack(struct raw_context *raw, struct raw_context *unlabelled) {
  g_free(raw->callers);
  raw->callers = g_memdup2(unlabelled->callers, unlabelled->caller_count * sizeof(void *));
  raw->caller_count = unlabelled->caller_count;
  raw->pool = unlabelled->pool;
  unlabelled->labelled = raw;
  unlabelled->label_count++;
}

static bool add_context(struct records *records, struct prof_view *view) {
  struct prof_short_context record;
  prof_read_fields(view, &record, sizeof record);
  bool is_short = view->type == PROF_SHORT_CONTEXT;
  struct prof_context figures = record.context;
  if (!figures.id || figures.space >= PROF_SPACES || by_id(records->contexts_by_id, figures.id))
    return false;
  struct raw_context *unlabelled = by_id(records->contexts_by_id, figures.unlabelled);
  if (figures.unlabelled && !unlabelled)
    return false;
  const struct stack **callers = is_short ? read_short_callers(records, view, record.shared_frames)
                                          : read_callers(records, view);
  if (!callers)
    return false;
  struct raw_context *raw = g_malloc0(sizeof *raw + context_part_count * sizeof *raw->parts);
  raw->figures = figures;
  raw->api = intern_name(view->strings[0]);
  raw->pool = intern(view->strings[1]);
  raw->callers = callers;
  raw->caller_count = view->row_count + (is_short ? record.shared_frames : 0);
  if (is_short)
    records->last_short_context = raw;
  raw->label = *view->strings[2] ? intern(view->strings[2]) : NULL;
  if (unlabelled)
    share_stack(raw, unlabelled);
  g_ptr_array_add(records->contexts, raw);
  put(records->contexts_by_id, figures.id, raw);
  return true;
}

static bool add_fault(struct records *records, struct prof_view *view) {
  struct prof_fault figures;
  prof_read_fields(view, &figures, sizeof figures);
  if (figures.kind > PROF_USE_AFTER_FREE || !by_id(records->contexts_by_id, figures.context))
    return false;
  const struct stack **callers = read_callers(records, view);
  if (!callers)
    return false;
  struct raw_fault *fault = by_id(records->faults_by_id, figures.id);
  if (!fault) {
    fault = g_new0(struct raw_fault, 1);
    g_ptr_array_add(records->faults, fault);
    put(records->faults_by_id, figures.id, fault);
  }
  g_free(fault->callers);
  *fault =
      (struct raw_fault){figures, intern_name(view->strings[0])->brief, callers, view->row_count};
  return true;
}

struct raw_stack *records_read_stack(struct records *records, struct prof_view *view) {
  struct raw_stack raw = {.callers = read_callers(records, view), .caller_count = view->row_count};
  return raw.callers ? g_memdup2(&raw, sizeof raw) : NULL;
}

static bool add_launch_stack(struct records *records, struct prof_view *view) {
  struct raw_stack *raw = first_field(view) ? records_read_stack(records, view) : NULL;
  if (!raw)
    return false;
  raw->api = intern_name(view->strings[0]);
  put(records->launch_stacks_by_id, first_field(view), raw);
  return true;
}

struct named_range *records_range(const struct records *records, uint64_t id) {
  return id - 1 < records->ranges->len ? &g_array_index(records->ranges, struct named_range, id - 1)
                                       : NULL;
}

// The path of a deep range keeps only its end, or a recursion would take quadratic room.
static const char *range_path(const struct named_range *outer, const char *name) {
  enum { KEPT_BYTES = 1000 };
  if (!outer)
    return name;
  size_t length = strlen(outer->path);
  g_autofree char *path =
      length > KEPT_BYTES ? g_strconcat("...", outer->path + length - KEPT_BYTES, " > ", name, NULL)
                          : g_strconcat(outer->path, " > ", name, NULL);
  return intern(path);
}

static bool add_range(struct records *records, const struct prof_view *view) {
  struct prof_named_range record;
  prof_read_fields(view, &record, sizeof record);
  struct named_range range = {.name = intern(view->strings[0])};
  range.path = *view->strings[1] ? intern(view->strings[1])
                                 : range_path(records_range(records, record.outer), range.name);
  if (record.id != records->ranges->len + 1)
    return false;
  g_array_append_val(records->ranges, range);
  return true;
}

static bool add_range_totals(struct records *records, const struct prof_view *view) {
  struct prof_range_totals totals;
  prof_read_fields(view, &totals, sizeof totals);
  struct named_range *range = records_range(records, totals.range);
  if (range)
    *range = (struct named_range){range->name, range->path, totals.count, totals.duration_ns};
  return range;
}

static bool is_valid_rate(const struct prof_growth *rate) {
  return fabs(rate->bytes) < 0x1p100 && fabs(rate->blocks) < 0x1p100;
}

static bool is_valid_summary(const struct records *records, const struct prof_view *view) {
  struct prof_summary summary;
  prof_read_fields(view, &summary, sizeof summary);
  if (!is_valid_rate(&summary.growth[PROF_PER_MARK]) ||
      !is_valid_rate(&summary.growth[PROF_PER_SECOND]) || !is_valid_rate(&summary.per_launch) ||
      !is_valid_rate(&summary.per_allocation))
    return false;
  for (int kind = 0; kind < PROF_SPREADS; kind++)
    if (summary.spread[kind].max_member >= records->processes->len)
      return false;
  return records->merged;
}

static bool is_totals(uint64_t type) {
  return type == PROF_TOTALS || type == PROF_BRIEF_TOTALS;
}

// Where the latest record of this type is noted, or NULL for a type that is not of one context.
static record_ref *latest_record_of(struct raw_context *raw, uint64_t type) {
  if (is_totals(type))
    return &raw->totals;
  if (type == PROF_SUMMARY)
    return &raw->summary;
  for (size_t i = 0; i < context_part_count; i++)
    if (context_parts[i].type == type)
      return &raw->parts[i];
  return NULL;
}

// Types that this version does not know are skipped.
static bool add_context_record(struct records *records, record_ref record,
                               const struct prof_view *view) {
  struct raw_context *raw = by_id(records->contexts_by_id, first_field(view));
  record_ref *latest = raw ? latest_record_of(raw, view->type) : NULL;
  if (view->type == PROF_SUMMARY && !is_valid_summary(records, view))
    return false;
  if (latest)
    *latest = record;
  return latest || !is_totals(view->type);
}

// Whether every row, which starts with a context's id, names a known context.
static bool names_known_contexts(const struct records *records, struct prof_view *view) {
  for (size_t i = 0; i < view->row_count; i++) {
    uint64_t context;
    prof_read_row(view, &context, sizeof context);
    if (!by_id(records->contexts_by_id, context))
      return false;
  }
  return true;
}

// Whether every row, a prof_buffer, names a known context. Only at a mark may it name none, which
// says that the buffer was freed.
static bool has_valid_buffers(const struct records *records, struct prof_view *view) {
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_buffer buffer;
    prof_read_row(view, &buffer, sizeof buffer);
    bool is_freed = view->type == PROF_MARK_BUFFERS && !buffer.context;
    if (!is_freed && !by_id(records->contexts_by_id, buffer.context))
      return false;
  }
  return true;
}

static bool has_valid_links(const struct records *records, struct prof_view *view) {
  GHashTable *contexts = records->contexts_by_id;
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_leak_link link;
    prof_read_row(view, &link, sizeof link);
    if (!by_id(contexts, link.context) || !by_id(contexts, link.parent) ||
        !by_id(contexts, link.leader))
      return false;
  }
  return true;
}

static bool is_valid_history(const struct records *records, struct prof_view *view) {
  struct prof_dispatch dispatch;
  switch (view->type) {
  case PROF_SNAPSHOT:
    return names_known_contexts(records, view);
  case PROF_MARK_BUFFERS:
    return has_valid_buffers(records, view);
  case PROF_RANGE_SLICE:
    return records_range(records, first_field(view));
  case PROF_LEAK_LINKS:
    return has_valid_links(records, view);
  case PROF_DISPATCH:
    prof_read_fields(view, &dispatch, sizeof dispatch);
    return by_id(records->kernels_by_id, dispatch.kernel) && names_known_contexts(records, view);
  default:
    return true;
  }
}

bool records_add(struct records *records, record_ref record, struct prof_view *view) {
  if (view->type == PROF_PROCESS || view->type == PROF_MEMBER)
    return add_process(records, view);
  if (!records->processes->len)
    return false;
  if (is_site_record(view->type))
    return site_records_add(records, record, view);
  switch (view->type) {
  case PROF_STATUS:
    return add_status(records, view);
  case PROF_MODULE:
    return add_module(records, view);
  case PROF_SOURCE_FRAME:
    return add_source_frame(records, view);
  case PROF_NUMBERED_FRAME:
    return add_numbered_frame(records, view);
  case PROF_CONTEXT:
  case PROF_SHORT_CONTEXT:
    return add_context(records, view);
  case PROF_FAULT:
    return add_fault(records, view);
  case PROF_LAUNCH_STACK:
    return add_launch_stack(records, view);
  case PROF_NAMED_RANGE:
    return add_range(records, view);
  case PROF_RANGE_TOTALS:
    return add_range_totals(records, view);
  case PROF_KERNEL:
    put(records->kernels_by_id, first_field(view), intern_name(view->strings[0]));
    return true;
  case PROF_PEAK:
    if (first_field(view) >= PROF_SPACES || !has_valid_buffers(records, view))
      return false;
    records->peaks[first_field(view)] = record;
    return true;
  case PROF_NOTE:
  case PROF_RANGE_SLICE:
  case PROF_LEAK_LINKS:
  case PROF_TIMELINE:
  case PROF_SNAPSHOT:
  case PROF_MARK_BUFFERS:
  case PROF_DISPATCH:
  case PROF_DISPATCH_TIMES:
    if (!is_valid_history(records, view))
      return false;
    g_ptr_array_add(records->history, (void *)record);
    return true;
  default:
    return add_context_record(records, record, view);
  }
}
