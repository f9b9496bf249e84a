// Exports kernel launches as CSV, with rocprof-compute's column names where they apply.
#include "export/export.h"

#include <string.h>

static gboolean per_buffer;

static const GOptionEntry options[] = {
    {"per-buffer", 0, 0, G_OPTION_ARG_NONE, &per_buffer,
     "For csv: a row for each buffer of each launch.", NULL},
    {0},
};

// A spreadsheet takes a cell that starts like a formula for one, quoted or not.
static void write_text(FILE *out, const char *text) {
  g_autofree char *plain = printable(text);
  g_autoptr(GString) cell = g_string_new(plain);
  const char *first = plain + strspn(plain, " ");
  if (*first && strchr("=+-@", *first))
    g_string_prepend_c(cell, '\'');
  g_string_replace(cell, "\"", "\"\"", 0);
  fprintf(out, ",\"%s\"", cell->str);
}

static void write_count(FILE *out, uint64_t count) {
  fprintf(out, ",%" PRIu64, count);
}

// Figures that were not measured are empty cells.
static void write_empty(FILE *out, int cells) {
  for (int i = 0; i < cells; i++)
    fputc(',', out);
}

static void write_if_known(FILE *out, bool is_known, uint64_t count) {
  if (is_known)
    write_count(out, count);
  else
    write_empty(out, 1);
}

static void write_launch(FILE *out, const struct dispatch *dispatch, const char *mark) {
  const struct prof_dispatch *launch = &dispatch->launch;
  uint64_t workgroup = launch->workgroup[0] * launch->workgroup[1] * launch->workgroup[2];
  fprintf(out, "%" PRIu64, launch->id);
  write_text(out, dispatch->kernel->full);
  write_count(out, launch->device);
  write_count(out, launch->grid[0] * launch->grid[1] * launch->grid[2]);
  write_if_known(out, workgroup, workgroup);
  if (launch->wave_size) {
    write_count(out, launch->lds_bytes);
    write_count(out, launch->wave_size);
  } else {
    write_empty(out, 2);
  }
  write_count(out, launch->time_ns);
  write_text(out, mark);
  write_text(out, dispatch_state_text(dispatch));
}

static void write_traffic(FILE *out, const struct prof_dispatch_buffer *buffer) {
  write_count(out, buffer->accesses);
  write_count(out, buffer->traffic.reads);
  write_count(out, buffer->traffic.writes);
  write_count(out, buffer->traffic.bytes_read);
  write_count(out, buffer->traffic.bytes_written);
}

static void write_segments(FILE *out, const struct prof_dispatch_buffer *buffer) {
  if (buffer->segments) {
    write_count(out, buffer->segments);
    write_count(out, buffer->ideal_segments);
  } else {
    write_empty(out, 2);
  }
}

// The user's innermost frame, or an empty cell.
static void write_launch_site(FILE *out, const struct stack *stack) {
  const struct frame *frame = stack ? stack_user_frame(stack) : NULL;
  g_autofree char *site = frame ? frame_text(frame) : NULL;
  write_text(out, site ? site : "");
}

// No runtime's API tells Accum_VGPR or SGPR.
static void write_row_end(FILE *out, const struct profile *profile,
                          const struct dispatch *dispatch) {
  const struct prof_dispatch *launch = &dispatch->launch;
  write_if_known(out, launch->scratch_bytes_plus_one, launch->scratch_bytes_plus_one - 1);
  write_if_known(out, launch->registers, launch->registers);
  write_empty(out, 2);
  write_if_known(out, dispatch->is_timed, dispatch->start_ns);
  write_if_known(out, dispatch->is_timed, dispatch->start_ns + dispatch->duration_ns);
  write_if_known(out, dispatch->is_timed, dispatch->duration_ns);
  double bandwidth;
  if (dispatch_bandwidth(profile, dispatch, &bandwidth))
    fprintf(out, ",%.6g", bandwidth);
  else
    write_empty(out, 1);
  write_if_known(out, launch->stream_plus_one, launch->stream_plus_one - 1);
  write_launch_site(out, dispatch->stack);
  const char *tier = dispatch_tier_text(dispatch);
  write_text(out, tier ? tier : "");
  write_text(out, tier ? dispatch_tier_reason(dispatch) : "");
  write_text(out, dispatch_name(dispatch));
  write_text(out, dispatch->label ? dispatch->label : "");
  write_text(out, dispatch->label ? dispatch->range_path : "");
  fputc('\n', out);
}

static void write_buffer_rows(FILE *out, const struct profile *profile,
                              const struct dispatch *dispatch, const char *mark) {
  for (size_t i = 0; i < dispatch->buffer_count; i++) {
    const struct context *context = profile_context(profile, dispatch->buffers[i].context);
    g_autofree char *site = context_text(context, 1);
    write_launch(out, dispatch, mark);
    write_count(out, context->id);
    write_text(out, space_names[context->space]);
    write_text(out, site);
    write_traffic(out, &dispatch->buffers[i]);
    write_segments(out, &dispatch->buffers[i]);
    write_row_end(out, profile, dispatch);
  }
}

static void write_total_row(FILE *out, const struct profile *profile,
                            const struct dispatch *dispatch, const char *mark) {
  struct prof_dispatch_buffer total = dispatch_total(profile, dispatch);
  write_launch(out, dispatch, mark);
  if (per_buffer)
    write_empty(out, 3);
  if (dispatch->launch.state == PROF_MEASURED)
    write_traffic(out, &total);
  else
    write_empty(out, 5);
  write_segments(out, &total);
  write_row_end(out, profile, dispatch);
}

// The label of the mark that ends the iteration in which `time_ns` lies. The search starts at
// snapshot `next`, and leaves it there for the next launch.
static const char *closing_mark(const GArray *snapshots, size_t *next, uint64_t time_ns) {
  for (; *next < snapshots->len; ++*next) {
    const struct snapshot *snapshot = &g_array_index(snapshots, struct snapshot, *next);
    if (snapshot->mark && snapshot->time_ns >= time_ns)
      return snapshot->label;
  }
  return "";
}

static void write_csv(const struct profile *profile, FILE *out) {
  fprintf(out,
          "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,wave_size,"
          "Launch_Time_ns,Mark,State,%sAccesses,Reads,Writes,Bytes_Read,Bytes_Written,Segments,"
          "Ideal_Segments,Scratch_Per_Workitem,Arch_VGPR,Accum_VGPR,SGPR,Start_Timestamp,"
          "End_Timestamp,Duration_ns,GB_Per_Second,Stream_ID,Launch_Site,Tier,Tier_Reason,Name,"
          "Label,Range\n",
          per_buffer ? "Buffer_ID,Space,Allocation_Site," : "");
  size_t next = 0;
  EACH (struct dispatch, dispatch, profile->dispatches) {
    const char *mark = closing_mark(profile->snapshots, &next, dispatch->launch.time_ns);
    if (per_buffer && dispatch->buffer_count)
      write_buffer_rows(out, profile, dispatch, mark);
    else
      write_total_row(out, profile, dispatch, mark);
  }
}

const struct exporter csv_exporter = {.name = "csv",
                                      .description = "a row for each kernel launch",
                                      .write = write_csv,
                                      .options = options};
