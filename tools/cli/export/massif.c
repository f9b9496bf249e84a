// Exports one space's history in the format of Valgrind's massif, for ms_print and its viewers.
#include "analysis/live.h"
#include "export/export.h"
#include "support/numbering.h"

enum { MAX_SAMPLES = 200, MAX_TREES = 20, NS_PER_MS = 1000000, THRESHOLD_PERCENT = 1 };

// One of massif's snapshots. It has a call tree if it is one of our snapshots or the peak, and none
// if it is a sample of the timeline.
struct point {
  uint64_t time_ns, bytes;
  const struct snapshot *snapshot;
  bool is_peak;
};

// The bytes that one stack holds.
struct holding {
  const struct stack *stack;
  uint64_t bytes;
};

// The holdings whose stacks agree up to and including `frame`.
struct branch {
  const struct frame *frame;
  GArray *holdings;
  uint64_t bytes;
};

// ms_print takes '#' for the start of a comment.
static void write_text(FILE *out, const char *text) {
  g_autofree char *line = printable(text);
  fprintf(out, "%s\n", g_strdelimit(line, "#", '_'));
}

static int compare_branches(const void *a, const void *b) {
  return COMPARE(((const struct branch *)b)->bytes, ((const struct branch *)a)->bytes);
}

// As in massif, stacks end at main.
static GArray *split_by_frame(const GArray *holdings, size_t depth) {
  GArray *branches = NEW_ARRAY(struct branch);
  struct numbering locations = numbering_new();
  EACH (struct holding, holding, holdings) {
    if (depth >= holding->stack->depth ||
        g_str_equal(holding->stack->frames[depth - 1]->function->linkage, "main"))
      continue;
    const struct frame *location = holding->stack->frames[depth]->place;
    unsigned number = number_of(&locations, location);
    if (number > branches->len)
      g_array_append_vals(branches, &(struct branch){location, NEW_ARRAY(struct holding), 0}, 1);
    struct branch *branch = &g_array_index(branches, struct branch, number - 1);
    g_array_append_val(branch->holdings, *holding);
    branch->bytes += holding->bytes;
  }
  numbering_clear(&locations);
  g_array_sort(branches, compare_branches);
  return branches;
}

// Frame 0, the allocating function, is the root.
static void write_node(FILE *out, const struct branch *node, int depth, uint64_t least_bytes) {
  g_autoptr(GArray) branches = split_by_frame(node->holdings, depth + 1);
  size_t small = 0;
  uint64_t small_bytes = 0;
  EACH (struct branch, branch, branches) {
    if (branch->bytes < least_bytes) {
      small++;
      small_bytes += branch->bytes;
    }
  }
  g_autofree char *text = node->frame ? frame_valgrind_text(node->frame) : NULL;
  fprintf(out, "%*sn%zu: %" PRIu64 " ", depth, "", branches->len - small + (small != 0),
          node->bytes);
  write_text(out, text ? text : "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.");
  EACH (struct branch, branch, branches) {
    if (branch->bytes >= least_bytes)
      write_node(out, branch, depth + 1, least_bytes);
    g_array_unref(branch->holdings);
  }
  if (small)
    fprintf(out, "%*sn0: %" PRIu64 " in %zu place%s below massif's threshold (%d.00%%)\n",
            depth + 1, "", small_bytes, small, small == 1 ? "," : "s, all", THRESHOLD_PERCENT);
}

// A label is shown as the innermost caller.
static const struct stack *labelled_stack(const struct context *context) {
  const struct stack *stack = &context->stack;
  if (!context->label)
    return stack;
  g_autofree const struct frame **frames = g_new(const struct frame *, stack->depth + 1);
  memcpy(frames + 1, stack->frames, stack->depth * sizeof(void *));
  frames[0] = stack->frames[0];
  frames[1] = intern_frame(&(struct frame){
      .function = intern_name(context_name(context)), .file = intern(""), .module = intern("")});
  return intern_stack(&(struct stack){frames, stack->depth + 1});
}

static struct branch root_at(const struct profile *profile, enum prof_space space,
                             const struct point *point) {
  struct live_memory memory = point->is_peak ? live_memory_at_peak(profile, space)
                                             : live_memory_at_snapshot(profile, point->snapshot);
  struct branch root = {.holdings = NEW_ARRAY(struct holding)};
  EACH_POINTER (struct context, context, profile->contexts) {
    struct holding holding = {labelled_stack(context), memory.live[context->id].bytes};
    if (context->space == space && holding.bytes) {
      g_array_append_val(root.holdings, holding);
      root.bytes += holding.bytes;
    }
  }
  root.bytes = MAX(root.bytes, point->bytes);
  live_memory_clear(&memory);
  return root;
}

static int compare_times(const void *a, const void *b) {
  return COMPARE(((const struct point *)a)->time_ns, ((const struct point *)b)->time_ns);
}

// Of each run of samples that is thinned to one, the highest is kept.
static GArray *choose_points(const struct profile *profile, enum prof_space space) {
  const struct peak *peak = &profile->peaks[space];
  GArray *points = g_array_set_size(NEW_ARRAY(struct point), 1);
  size_t stride = profile->timeline->len / MAX_SAMPLES + 1;
  for (size_t i = 0; i < profile->timeline->len; i++) {
    const struct prof_sample *sample = &g_array_index(profile->timeline, struct prof_sample, i);
    struct point point = {sample->time_ns, MIN(sample->live_bytes[space], peak->bytes), NULL,
                          false};
    if (i % stride == 0 || i + 1 == profile->timeline->len)
      g_array_append_val(points, point);
    else if (point.bytes > LAST(struct point, points)->bytes)
      *LAST(struct point, points) = point;
  }
  stride = profile->snapshots->len / MAX_TREES + 1;
  for (size_t i = stride - 1; i < profile->snapshots->len; i += stride) {
    const struct snapshot *snapshot = &g_array_index(profile->snapshots, struct snapshot, i);
    g_array_append_vals(points, &(struct point){snapshot->time_ns, 0, snapshot, false}, 1);
  }
  g_array_append_vals(points, &(struct point){peak->time_ns, peak->bytes, NULL, true}, 1);
  g_array_sort(points, compare_times);
  return points;
}

static const char *tree_kind(const struct point *point) {
  if (point->is_peak)
    return "peak";
  return point->snapshot ? "detailed" : "empty";
}

static void write_massif(const struct profile *profile, FILE *out) {
  enum prof_space space = export_space(profile_largest_space(profile));
  fprintf(out, "desc: gpu-memprof, %s memory\ncmd: ", space_names[space]);
  write_text(out, profile_process(profile, 0)->command);
  fputs("time_unit: ms\n", out);
  g_autoptr(GArray) points = choose_points(profile, space);
  size_t number = 0;
  EACH (struct point, point, points) {
    bool has_tree = point->is_peak || point->snapshot;
    struct branch root =
        has_tree ? root_at(profile, space, point) : (struct branch){.bytes = point->bytes};
    fprintf(out,
            "#-----------\nsnapshot=%zu\n#-----------\ntime=%" PRIu64 "\nmem_heap_B=%" PRIu64
            "\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=%s\n",
            number++, point->time_ns / NS_PER_MS, root.bytes, tree_kind(point));
    if (has_tree) {
      write_node(out, &root, 0, root.bytes / 100 * THRESHOLD_PERCENT);
      g_array_unref(root.holdings);
    }
  }
}

const struct exporter massif_exporter = {.name = "massif",
                                         .description =
                                             "memory over time, for ms_print and massif-visualizer",
                                         .write = write_massif};
