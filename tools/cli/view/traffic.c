// Prints how a context's memory was used: reads, writes, copies and heat maps.
#include "view/parts.h"

static void print_reads_and_writes(const char *side, const struct prof_traffic *traffic,
                                   int indent) {
  print(PLAIN, "%*s%s: %s of %s, %s of %s\n", indent, "", side,
        counted(traffic->reads, "read").text, human_bytes(traffic->bytes_read).text,
        counted(traffic->writes, "write").text, human_bytes(traffic->bytes_written).text);
}

// A character for each 32nd of a block: '.' if untouched, else 1 to 9 in ninths of the hottest.
static void print_heat(const uint64_t *heat, int indent) {
  uint64_t hottest = 0;
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++)
    hottest = MAX(hottest, heat[bin]);
  if (!hottest)
    return;
  char map[PROF_HEAT_BINS + 1] = "";
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++) {
    int ninths_rounded_up = ((__uint128_t)heat[bin] * 9 + hottest - 1) / hottest;
    map[bin] = ".123456789"[ninths_rounded_up];
  }
  print(PLAIN, "%*s  heat by offset: [%s]\n", indent, "", map);
}

void print_traffic(const struct context *context, int indent) {
  const struct prof_totals *totals = &context->totals;
  if (has_host_detail(context) && context->host_detail) {
    print_reads_and_writes("host", &context->host_detail->traffic, indent);
    print_heat(context->host_detail->heat, indent);
  } else if (has_host_accesses(context)) {
    print(PLAIN, "%*shost: %s\n", indent, "", counted(totals->host_accesses, "access").text);
  }
  if (has_device_traffic(context))
    print_reads_and_writes("device", &totals->device, indent);
  else if (totals->device.reads || totals->device.writes)
    print_reads_and_writes("device, at least", &totals->device, indent);
  if (context->device_detail)
    print_heat(context->device_detail->heat, indent);
  if (has_copies(context) && (totals->copied_in || totals->copied_out))
    print(PLAIN, "%*scopied in %s, out %s\n", indent, "", human_bytes(totals->copied_in).text,
          human_bytes(totals->copied_out).text);
}
