// Prints how a context's memory was used: reads, writes, copies and heat maps.
#include "analysis/fields.h"
#include "view/parts.h"

static void print_reads_and_writes(const char *side, const struct prof_traffic *traffic,
                                   int indent) {
  print(PLAIN, "%*s%s: %s of %s, %s of %s\n", indent, "", side,
        counted(traffic->reads, "read").text, human_bytes(traffic->bytes_read).text,
        counted(traffic->writes, "write").text, human_bytes(traffic->bytes_written).text);
}

// A character for each 32nd of a block: '.' if untouched, else 1 to 9 in ninths of the hottest.
static void print_heat(const struct context *context, enum side side, int indent) {
  uint64_t heat[PROF_HEAT_BINS], hottest = 1;
  if (!heat_map(context, side, heat))
    return;
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++)
    hottest = MAX(hottest, heat[bin]);
  char map[PROF_HEAT_BINS + 1] = "";
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++) {
    int ninths_rounded_up = ((__uint128_t)heat[bin] * 9 + hottest - 1) / hottest;
    map[bin] = ".123456789"[ninths_rounded_up];
  }
  print(PLAIN, "%*s  heat by offset: [%s]\n", indent, "", map);
}

// A heat map is too coarse to show what is left out of each element.
static void print_used_share(const struct context *context, int indent) {
  if (!has_offsets(context))
    return;
  struct layout layout = layout_of(context);
  uint64_t used_bytes = 0, end = 0;
  EACH (struct field_use, use, layout.uses) {
    uint64_t field_end = use->field.offset + use->field.bytes;
    if ((use->reads || use->writes) && field_end > end) {
      used_bytes += field_end - MAX(end, use->field.offset);
      end = field_end;
    }
  }
  if (layout.is_whole && layout.bytes < context->totals.mib.size.min &&
      2 * used_bytes <= layout.bytes && layout.bytes && !(layout.type && layout.type->is_open))
    print(PLAIN, "%*sonly %s of each %s are accessed (see `gpu-memprof fields`)\n", indent, "",
          grouped(used_bytes).text, counted(layout.bytes, "byte").text);
  g_array_unref(layout.uses);
}

void print_traffic(const struct context *context, int indent) {
  const struct prof_totals *totals = &context->totals;
  if (has_host_detail(context) && context->host_detail) {
    print_reads_and_writes("host", &context->host_detail->traffic, indent);
    print_heat(context, SIDE_HOST, indent);
  } else if (has_host_accesses(context)) {
    print(PLAIN, "%*shost: %s\n", indent, "", counted(totals->host_accesses, "access").text);
  }
  if (has_device_traffic(context))
    print_reads_and_writes("device", &totals->device, indent);
  else if (totals->device.reads || totals->device.writes)
    print_reads_and_writes("device, at least", &totals->device, indent);
  print_heat(context, SIDE_DEVICE, indent);
  print_used_share(context, indent);
  if (has_copies(context) && (totals->copied_in || totals->copied_out))
    print(PLAIN, "%*scopied in %s, out %s\n", indent, "", human_bytes(totals->copied_in).text,
          human_bytes(totals->copied_out).text);
}

void table_traffic(struct table *table, const struct prof_traffic *traffic) {
  table_text(table, grouped(traffic->reads));
  table_text(table, human_bytes(traffic->bytes_read));
  table_text(table, grouped(traffic->writes));
  table_text(table, human_bytes(traffic->bytes_written));
}
