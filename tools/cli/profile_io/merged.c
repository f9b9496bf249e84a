// Writes the model as a profile that carries its own names and needs no binaries.
#include "profile_io/merged.h"

#include "analysis/live.h"
#include "format/record.h"
#include "format/sample.h"
#include "support/numbering.h"

#define ARRAY_ROWS(type, array) PROF_ROWS((const type *)(array)->data, (array)->len)

struct writer {
  FILE *out;
  GByteArray *bytes;
  GArray *callers; // struct prof_frame
  struct numbering frames, kernels, launch_stacks, range_paths, sites;
  uint64_t shared_line_count;
};

static void put(struct writer *writer, struct prof_record record) {
  g_byte_array_set_size(writer->bytes, prof_encoded_bound(&record));
  fwrite(writer->bytes->data, 1, prof_encode(&record, writer->bytes->data), writer->out);
}

// Fills `writer->callers`, and writes the frames that are new.
static void put_frames(struct writer *writer, const struct stack *stack, size_t first) {
  g_array_set_size(writer->callers, 0);
  for (size_t i = first; i < stack->depth; i++) {
    const struct frame *frame = stack->frames[i];
    size_t known = writer->frames.items->len;
    struct prof_frame row = {.offset = number_of(&writer->frames, frame)};
    g_array_append_val(writer->callers, row);
    struct prof_source_frame fields = {row.offset,
                                       frame->offset,
                                       frame->line,
                                       frame->column,
                                       frame->function_line,
                                       frame->inlined,
                                       frame->in_system_header,
                                       frame->has_allocator_type};
    if (row.offset > known)
      put(writer,
          (struct prof_record){PROF_SOURCE_FRAME, PROF_FIELDS(fields),
                               .strings = {frame->function->linkage, frame->file, frame->module}});
  }
}

// Writes a record whose first field is a context's id.
static void put_context_record(struct writer *writer, uint64_t type, const struct context *context,
                               const void *fields, size_t bytes) {
  g_autofree uint64_t *copy = g_memdup2(fields, bytes);
  copy[0] = context->id;
  put(writer, (struct prof_record){type, .fields = copy, .fields_bytes = bytes});
}

// Returns its id.
static uint64_t put_site(struct writer *writer, const struct stack *stack) {
  size_t known = writer->sites.items->len;
  struct prof_access_site fields = {number_of(&writer->sites, stack)};
  if (fields.id > known) {
    put_frames(writer, stack, 0);
    put(writer, (struct prof_record){PROF_ACCESS_SITE, PROF_FIELDS(fields),
                                     ARRAY_ROWS(struct prof_frame, writer->callers)});
  }
  return fields.id;
}

static void put_accesses(struct writer *writer, uint64_t context, const struct accesses *accesses) {
  for (int side = 0; side < SIDES; side++) {
    g_autoptr(GArray) rows = NEW_ARRAY(struct prof_site_counts);
    EACH (struct access_site, site, accesses->sites[side]) {
      g_array_append_val(rows, site->counts);
      LAST(struct prof_site_counts, rows)->site = put_site(writer, site->stack);
    }
    put(writer, (struct prof_record){PROF_HOST_SITES + side, PROF_FIELDS(context),
                                     ARRAY_ROWS(struct prof_site_counts, rows)});
    put(writer,
        (struct prof_record){PROF_HOST_OFFSETS + side, PROF_FIELDS(context),
                             ARRAY_ROWS(struct prof_offset_counts, accesses->offsets[side])});
  }
  EACH (struct shared_line, line, accesses->shared_lines) {
    writer->shared_line_count++;
    struct prof_shared_line fields = {writer->shared_line_count, context,
                                      .handovers = line->handovers};
    for (int i = 0; i < 2; i++) {
      fields.writes[i].site = put_site(writer, line->writes[i].stack);
      fields.writes[i].offset = line->writes[i].offset;
      fields.writes[i].bytes = line->writes[i].bytes;
    }
    put(writer, (struct prof_record){PROF_SHARED_LINE, PROF_FIELDS(fields)});
  }
}

static void put_type(struct writer *writer, uint64_t context, const struct element_type *type) {
  struct prof_element_type fields = {context, type->is_open ? PROF_TYPE_IS_OPEN : 0, type->bytes,
                                     type->header_bytes};
  put(writer,
      (struct prof_record){PROF_ELEMENT_TYPE, PROF_FIELDS(fields), .strings = {type->name}});
  EACH (struct field, field, type->fields) {
    struct prof_field place = {context, field->offset, field->bytes};
    put(writer, (struct prof_record){PROF_FIELD, PROF_FIELDS(place),
                                     .strings = {field->name, field->type}});
  }
}

static void put_context(struct writer *writer, const struct context *context) {
  struct prof_context fields = {context->id, context->space,
                                context->in_driver ? PROF_CONTEXT_DRIVER : 0,
                                .stack_id = context->stack_id};
  put_frames(writer, &context->stack, 1);
  put(writer,
      (struct prof_record){
          PROF_CONTEXT, PROF_FIELDS(fields), ARRAY_ROWS(struct prof_frame, writer->callers),
          .strings = {context->stack.frames[0]->function->linkage, context->pool, context->label}});
  put_context_record(writer, PROF_TOTALS, context, &context->totals, sizeof context->totals);
  struct prof_summary summary = context->summary;
  summary.flags |= context->backs_pool ? PROF_BACKS_POOL : 0;
  summary.context = context->id;
  put(writer, (struct prof_record){
                  PROF_SUMMARY, PROF_FIELDS(summary),
                  .strings = {context->backs_pool ? context->backs_pool : "", context->variable}});
  for (size_t i = 0; i < context_part_count; i++) {
    const struct context_part *part = &context_parts[i];
    if (context_part(context, part))
      put_context_record(writer, part->type, context, context_part(context, part), part->bytes);
  }
  if (context->accesses)
    put_accesses(writer, context->id, context->accesses);
  if (context->type)
    put_type(writer, context->id, context->type);
}

static void put_timeline(struct writer *writer, const GArray *timeline) {
  g_autoptr(GArray) rows = NEW_ARRAY(struct prof_sample_row);
  EACH (struct prof_sample, sample, timeline) {
    struct prof_sample_row row = prof_row_of_sample(sample);
    g_array_append_val(rows, row);
  }
  put(writer, (struct prof_record){PROF_TIMELINE, ARRAY_ROWS(struct prof_sample_row, rows)});
}

static void put_snapshots(struct writer *writer, const struct profile *profile) {
  g_autofree struct amount *live = g_new0(struct amount, profile->contexts->len + 1);
  EACH (struct snapshot, snapshot, profile->snapshots) {
    apply_snapshot(live, snapshot);
    g_autoptr(GArray) rows = g_array_copy(snapshot->changes);
    EACH (struct prof_live, row, rows)
      *row = (struct prof_live){row->context, live[row->context].blocks, live[row->context].bytes};
    struct prof_snapshot fields = {snapshot->time_ns, snapshot->mark, snapshot->events,
                                   snapshot->launches};
    put(writer,
        (struct prof_record){PROF_SNAPSHOT, PROF_FIELDS(fields), ARRAY_ROWS(struct prof_live, rows),
                             .strings = {snapshot->label}});
    if (snapshot->buffers->len)
      put(writer, (struct prof_record){PROF_MARK_BUFFERS, PROF_FIELDS(snapshot->mark),
                                       ARRAY_ROWS(struct prof_buffer, snapshot->buffers)});
  }
}

// Returns its id.
static uint64_t put_launch_stack(struct writer *writer, const struct stack *stack) {
  size_t known = writer->launch_stacks.items->len;
  struct prof_launch_stack fields = {number_of(&writer->launch_stacks, stack)};
  if (fields.id > known) {
    put_frames(writer, stack, 1);
    put(writer, (struct prof_record){PROF_LAUNCH_STACK, PROF_FIELDS(fields),
                                     ARRAY_ROWS(struct prof_frame, writer->callers),
                                     .strings = {stack->frames[0]->function->linkage}});
  }
  return fields.id;
}

static void put_dispatch(struct writer *writer, const struct dispatch *dispatch) {
  struct prof_dispatch fields = dispatch->launch;
  size_t known = writer->kernels.items->len;
  fields.kernel = number_of(&writer->kernels, dispatch->kernel);
  if (fields.kernel > known)
    put(writer, (struct prof_record){PROF_KERNEL, PROF_FIELDS(fields.kernel),
                                     .strings = {dispatch->kernel->linkage}});
  fields.range = dispatch->range_path ? number_of(&writer->range_paths, dispatch->range_path) : 0;
  fields.stack = dispatch->stack ? put_launch_stack(writer, dispatch->stack) : 0;
  put(writer, (struct prof_record){PROF_DISPATCH, PROF_FIELDS(fields),
                                   PROF_ROWS(dispatch->buffers, dispatch->buffer_count)});
  struct prof_dispatch_time time = {fields.id, dispatch->start_ns, dispatch->duration_ns};
  if (dispatch->is_timed)
    put(writer, (struct prof_record){PROF_DISPATCH_TIMES, PROF_ROWS(&time, 1)});
}

static void put_ranges(struct writer *writer, const struct profile *profile) {
  EACH (struct named_range, range, profile->ranges) {
    size_t known = writer->range_paths.items->len;
    struct prof_named_range fields = {.id = number_of(&writer->range_paths, range->path)};
    struct prof_range_totals totals = {fields.id, range->count, range->duration_ns};
    if (fields.id <= known)
      continue;
    put(writer, (struct prof_record){PROF_NAMED_RANGE, PROF_FIELDS(fields),
                                     .strings = {range->name, range->path}});
    put(writer, (struct prof_record){PROF_RANGE_TOTALS, PROF_FIELDS(totals)});
  }
  EACH (struct range_slice, slice, profile->slices) {
    struct prof_range_slice fields = {number_of(&writer->range_paths, slice->path), slice->thread,
                                      slice->start_ns, slice->duration_ns};
    put(writer, (struct prof_record){PROF_RANGE_SLICE, PROF_FIELDS(fields)});
  }
}

static void put_history(struct writer *writer, const struct profile *profile) {
  EACH_POINTER (const char, note, profile->notes)
    put(writer, (struct prof_record){PROF_NOTE, .strings = {note}});
  put_timeline(writer, profile->timeline);
  put_snapshots(writer, profile);
  put(writer, (struct prof_record){PROF_LEAK_LINKS,
                                   ARRAY_ROWS(struct prof_leak_link, profile->leak_links)});
  EACH (struct dispatch, dispatch, profile->dispatches)
    put_dispatch(writer, dispatch);
  for (int space = 0; space < PROF_SPACES; space++) {
    const struct peak *peak = &profile->peaks[space];
    struct prof_peak fields = {space, peak->time_ns, peak->bytes};
    put(writer, (struct prof_record){PROF_PEAK, PROF_FIELDS(fields),
                                     ARRAY_ROWS(struct prof_buffer, peak->buffers)});
  }
  EACH (struct fault, fault, profile->faults) {
    put_frames(writer, &fault->stack, 0);
    put(writer, (struct prof_record){PROF_FAULT, PROF_FIELDS(fault->figures),
                                     ARRAY_ROWS(struct prof_frame, writer->callers),
                                     .strings = {fault->device_location}});
  }
}

void write_merged(const struct profile *profile, FILE *out) {
  struct writer writer = {out,
                          g_byte_array_new(),
                          NEW_ARRAY(struct prof_frame),
                          numbering_new(),
                          numbering_new(),
                          numbering_new(),
                          numbering_new(),
                          .sites = numbering_new()};
  uint8_t header[PROF_HEADER_BYTES];
  prof_encode_header(header);
  fwrite(header, 1, sizeof header, out);
  EACH (struct process, process, profile->processes)
    put(&writer,
        (struct prof_record){PROF_MEMBER, PROF_FIELDS(process->figures),
                             .strings = {process->host, process->command, process->executable}});
  EACH_POINTER (struct context, context, profile->contexts)
    put_context(&writer, context);
  put_ranges(&writer, profile);
  put_history(&writer, profile);
  put(&writer, (struct prof_record){.type = PROF_STATUS});
  g_byte_array_unref(writer.bytes);
  g_array_unref(writer.callers);
  numbering_clear(&writer.sites);
  numbering_clear(&writer.frames);
  numbering_clear(&writer.kernels);
  numbering_clear(&writer.range_paths);
  numbering_clear(&writer.launch_stacks);
}
