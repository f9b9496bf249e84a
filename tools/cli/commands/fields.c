// `gpu-memprof fields`: the layout of what an allocation holds, with the accesses to each field.
#include "analysis/fields.h"
#include "analysis/lines.h"
#include "commands/command.h"
#include "commands/input.h"
#include "source_lookup/sources.h"
#include "source_lookup/types.h"
#include "view/parts.h"
#include "view/selection.h"

#include <string.h>

enum { DEFAULT_ALLOCATIONS = 10, DEFAULT_OFFSETS = 16, BAR_WIDTH = 10, TYPE_WIDTH = 40 };

static char *type_filter;

static const GOptionEntry options[] = {
    {"type", 0, 0, G_OPTION_ARG_FILENAME, &type_filter,
     "Only types with TEXT in their name, each summed over all its allocations.", "TEXT"},
    {0},
};

static void add_place(struct table *table, const struct layout *layout, struct field field) {
  bool spans_lines = layout->bytes > PROF_CACHE_LINE_BYTES;
  table_cell(table, "%s", spans_lines ? grouped(field.offset / PROF_CACHE_LINE_BYTES).text : "");
  table_text(table, grouped(field.offset));
  table_cell(table, "%s", field.bytes ? grouped(field.bytes).text : "...");
}

static void add_hole(struct table *table, const struct layout *layout, uint64_t start,
                     uint64_t end) {
  if (!layout->type || start >= end)
    return;
  add_place(table, layout, (struct field){.offset = start, .bytes = end - start});
  for (int column = 0; column < 4; column++)
    table_cell(table, "%s", "");
  table_cell(table, "%s", end == layout->bytes ? "(padding)" : "(hole)");
}

static void add_use(struct table *table, const struct layout *layout, const struct field_use *use,
                    uint64_t hottest) {
  g_autofree char *type = shortened(use->field.type ? use->field.type : "", TYPE_WIDTH);
  int bar = (((__uint128_t)use->reads + use->writes) * BAR_WIDTH + hottest - 1) / hottest;
  add_place(table, layout, use->field);
  table_text(table, grouped(use->reads));
  table_text(table, grouped(use->writes));
  table_cell(table, "%.*s", bar, "##########");
  table_cell(table, "%s", type);
  table_cell(table, "%s", use->field.name ? use->field.name : "");
}

static void print_uses(const struct layout *layout) {
  struct table *table = table_new(">cache line|>offset|>size|>reads|>writes|heat|type|field");
  size_t limit = layout->type ? SIZE_MAX : row_limit(DEFAULT_OFFSETS);
  uint64_t hottest = 1, end = 0;
  EACH (struct field_use, use, layout->uses)
    hottest = MAX(hottest, use->reads + use->writes);
  for (size_t i = 0; i < MIN(layout->uses->len, limit); i++) {
    const struct field_use *use = &g_array_index(layout->uses, struct field_use, i);
    add_hole(table, layout, end, use->field.offset);
    add_use(table, layout, use, hottest);
    end = MAX(end, use->field.offset + use->field.bytes);
  }
  if (layout->type && !layout->type->is_open)
    add_hole(table, layout, end, layout->bytes);
  table_print(table);
  print_omitted(layout->uses->len, limit, "offset");
}

static void print_layout(const struct context *context) {
  struct layout layout = layout_of(context);
  if (context->type)
    print(PLAIN, "  %s, %s", context->type->name, counted(context->type->bytes, "byte").text);
  else
    print(PLAIN, "  The type is not known");
  if (context->type && context->type->header_bytes)
    print(PLAIN, ", after a header of %s", grouped(context->type->header_bytes).text);
  if (!layout.type && layout.bytes)
    print(PLAIN, "; offsets are folded by a stride of %s", counted(layout.bytes, "byte").text);
  print(PLAIN, "\n");
  print_uses(&layout);
  if (layout.unplaced)
    print(DIM, "  and %s whose field is not known\n", counted(layout.unplaced, "access").text);
  else if (!layout.is_whole)
    print(DIM, "  These are lower bounds: some accesses were not measured.\n");
  g_array_unref(layout.uses);
}

// Each returns how many it could show. Structs come first, since an array of numbers says little.
static size_t list_allocations(const struct profile *profile) {
  g_autoptr(GPtrArray) sites = group_by_site(profile->contexts, &traffic_measure);
  size_t count = 0, limit = row_limit(DEFAULT_ALLOCATIONS);
  for (int wants_structs = 1; wants_structs >= 0; wants_structs--) {
    EACH_POINTER (struct site, site, sites) {
      bool is_struct = site->sum.type && site->sum.type->fields->len;
      if (is_struct != wants_structs || !has_offsets(&site->sum) || count++ >= limit)
        continue;
      print_site_heading(site);
      print_layout(&site->sum);
    }
  }
  print_omitted(count, limit, "allocation");
  return count;
}

static struct context *sum_for(GPtrArray *sums, const struct context *context) {
  EACH_POINTER (struct context, sum, sums)
    if (sum->space == context->space && is_same_type(sum->type, context->type))
      return sum;
  struct context *sum = g_new0(struct context, 1);
  sum->space = context->space;
  g_ptr_array_add(sums, sum);
  return sum;
}

static void free_sum(void *sum) {
  context_free(sum);
}

static size_t list_types(const struct profile *profile) {
  g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(free_sum);
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->type && strstr(context->type->name, type_filter) && has_offsets(context))
      context_add(sum_for(sums, context), context, 0);
  sort_contexts(sums, &traffic_measure);
  EACH_POINTER (struct context, sum, sums) {
    print(BOLD, "\n%s in %s memory\n", counted(sum->totals.allocs, "allocation").text,
          space_names[sum->space]);
    print_layout(sum);
  }
  return sums->len;
}

static const char *why_no_fields(const struct profile *profile) {
  if (!profile_has_sites(profile))
    return NO_SITES_REASON;
  if (!profile_count_measured(profile, PROF_HAS_HOST_DETAIL))
    return "they need all code built with -fgpu-memprof-detail";
  return "nothing that matches was accessed";
}

static int run_fields(char **paths) {
  struct profile *profile = load_selection(paths);
  name_variables(profile);
  find_types(profile);
  print_heading(profile);
  if (!(type_filter ? list_types(profile) : list_allocations(profile)))
    print(PLAIN, "\nNo fields: %s.\n", why_no_fields(profile));
  profile_free(profile);
  return 0;
}

const struct command fields_command = {
    .name = "fields",
    .operands = "PROFILE...",
    .summary = "Which fields of an allocation's type are hot, cold or padding?",
    .details =
        "Shows each type's layout with the reads and writes of each field, summed over the "
        "elements of arrays and containers, and over host and device. It needs a build with "
        "-fgpu-memprof-detail, and takes the types from the sources. Without a type it shows "
        "offsets, folded by the stride at which they repeat.",
    .options = options,
    .examples = {{"app.prof", "The busiest structs"},
                 {"--match mesh.cpp:88 app.prof", "The blocks from one line"},
                 {"--type Particle app.prof", "One type, wherever it is allocated"}},
    .run = run_fields,
};
