// Finds structs whose hot fields would fill far fewer cache lines if the cold ones were elsewhere.
#include "analysis/fields.h"
#include "analysis/lines.h"
#include "findings/kinds.h"

enum {
  COLD_RATIO =
      10,       // A field is cold if the hottest byte has this many times the accesses of its own.
  MIN_GAIN = 2, // The change must at least halve the lines.
  MIN_ARRAY_LENGTH = 16, // Shorter ones are taken as single objects.
  NAMED_FIELDS = 4,
  LINE = PROF_CACHE_LINE_BYTES,
};

struct split {
  uint64_t hottest, warmest_cold; // Accesses to one byte.
  uint64_t hot_bytes;
  bool *is_hot; // For each byte of an element.
};

static bool is_hot(const struct split *split, const struct field_use *use) {
  return use->hottest_byte > split->hottest / COLD_RATIO;
}

static struct split split_of(const struct layout *layout) {
  struct split split = {.is_hot = g_new0(bool, layout->bytes)};
  EACH (struct field_use, use, layout->uses)
    split.hottest = MAX(split.hottest, use->hottest_byte);
  EACH (struct field_use, use, layout->uses) {
    if (!is_hot(&split, use)) {
      split.warmest_cold = MAX(split.warmest_cold, use->hottest_byte);
      continue;
    }
    for (uint64_t at = use->field.offset;
         at < MIN(use->field.offset + use->field.bytes, layout->bytes); at++) {
      split.hot_bytes += !split.is_hot[at];
      split.is_hot[at] = true;
    }
  }
  return split;
}

// The lines that the hot bytes of `count` elements in a row lie in, if the first starts a line.
static uint64_t lines_touched(const struct split *split, uint64_t element_bytes, uint64_t count) {
  uint64_t lines = 0, last = UINT64_MAX;
  for (uint64_t at = 0; at < count * element_bytes; at++) {
    if (split->is_hot[at % element_bytes] && at / LINE != last) {
      last = at / LINE;
      lines++;
    }
  }
  return lines;
}

// "a, b and 3 more", of the hot fields or of the cold ones.
static char *names_of(const struct layout *layout, const struct split *split, bool wants_hot) {
  GString *names = g_string_new(NULL);
  size_t count = 0;
  EACH (struct field_use, use, layout->uses)
    if (is_hot(split, use) == wants_hot && count++ < NAMED_FIELDS)
      g_string_append_printf(names, "%s`%s`", names->len ? ", " : "", use->field.name);
  if (count > NAMED_FIELDS)
    g_string_append_printf(names, " and %zu more", count - NAMED_FIELDS);
  return g_string_free(names, false);
}

static bool judge_split(const struct layout *layout, const struct split *split,
                        struct finding *finding) {
  const struct context *context = finding->context;
  uint64_t elements = context->totals.peak_bytes / (layout->bytes + layout->type->header_bytes);
  bool is_array = context->totals.mib.size.max / layout->bytes >= MIN_ARRAY_LENGTH;
  uint64_t period = is_array ? LINE : 1; // After so many elements, one starts a line again.
  uint64_t now = elements * lines_touched(split, layout->bytes, period) / period;
  uint64_t after = is_array ? (elements * split->hot_bytes + LINE - 1) / LINE
                            : elements * ((split->hot_bytes + LINE - 1) / LINE);
  g_autofree char *hot = names_of(layout, split, true), *cold = names_of(layout, split, false);
  uint64_t passes = split->hottest / MAX(context->totals.bytes_allocated / layout->bytes, 1);
  if (!*cold || !after || !passes || now < MIN_GAIN * after)
    return false;
  bool is_on_device =
      context->totals.device.reads + context->totals.device.writes > context->totals.host_accesses;
  g_autofree char *change =
      is_array ? g_strdup_printf("move %s to a second array, or use a struct of arrays", cold)
               : g_strdup_printf("put %s next to each other at the start", hot);
  finding->weight = (now - after) * LINE * passes;
  struct short_text others = split->warmest_cold
                                 ? short_text("no other is accessed more than %s as often",
                                              percent(split->warmest_cold, split->hottest).text)
                                 : short_text("no other is accessed");
  finding->evidence = g_strdup_printf("%s of the %s bytes of %s are hot, those of %s; %s",
                                      grouped(split->hot_bytes).text, grouped(layout->bytes).text,
                                      layout->type->name, hot, others.text);
  finding->advice = g_strdup_printf(
      "%s; a pass over the hot fields then touches %s %s of %d bytes, not %s", change,
      grouped(after).text, is_on_device ? "segments" : "cache lines", LINE, grouped(now).text);
  return true;
}

static const struct stack *busiest_line(const struct context *context) {
  g_autoptr(GArray) uses = line_uses_of(context);
  const struct line_use *busiest = NULL;
  EACH (struct line_use, use, uses)
    if (!busiest || use->counts.accesses > busiest->counts.accesses)
      busiest = use;
  return busiest ? busiest->stack : NULL;
}

static void judge_site(const struct finding_kind *kind, const struct site *site, GArray *findings) {
  const struct context *sum = &site->sum;
  struct layout layout = layout_of(sum);
  if (layout.type && layout.is_whole && !layout.type->is_open) {
    struct split split = split_of(&layout);
    struct finding finding = {kind, sum, .bytes = sum->totals.peak_bytes};
    if (judge_split(&layout, &split, &finding)) {
      struct finding of_site = finding_of_site(kind, site);
      finding.context = of_site.context;
      finding.contexts = of_site.contexts;
      finding.access = busiest_line(sum);
      g_array_append_val(findings, finding);
    }
    g_free(split.is_hot);
  }
  g_array_unref(layout.uses);
}

void detect_cold_fields(const struct profile *profile, const struct finding_kind *kind,
                        GArray *findings) {
  g_autoptr(GPtrArray) typed = g_ptr_array_new();
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->type && context->type->fields->len && has_offsets(context) &&
        !has_escaped(context) && !context->backs_pool && !is_runtimes_own(context))
      g_ptr_array_add(typed, context);
  g_autoptr(GPtrArray) sites = group_by_site(typed, &measures[MEASURE_MAX]);
  EACH_POINTER (struct site, site, sites)
    if (site->sum.totals.peak_bytes >= MIN_HOST_BYTES)
      judge_site(kind, site, findings);
}
