// Predicts a space's peak once advice is followed, by replaying when each context held memory.
//
// A context is taken to hold its own peak from its first allocation to its last free. That is exact
// for a context of one buffer and too much for others, so a predicted peak is never too low. The
// replay is trusted only where, with nothing changed, it gives the measured peak.
#include "findings/kinds.h"

#include <string.h>

// Each prediction replays the whole space, so smaller findings get only an upper bound.
enum { MAX_REPLAYS = 100 };

// When a context holds memory, in the event positions of prof_usage. If there is a pause, it holds
// nothing strictly between pause_from and pause_to.
struct span {
  uint64_t bytes, start, end, pause_from, pause_to;
};

struct edge {
  uint64_t step;
  bool is_end;
  uint64_t bytes;
};

// Returns a new array of spans, by context id.
static struct span *spans_of(const struct profile *profile, enum prof_space space) {
  struct span *spans = g_new0(struct span, profile->contexts->len + 1);
  EACH_POINTER (struct context, context, profile->contexts) {
    const struct prof_usage *usage = context->usage;
    if (context->space == space)
      spans[context->id] =
          usage ? (struct span){usage->held_bytes, usage->opened_at, .end = usage->closed_at}
                : (struct span){context->totals.peak_bytes, .end = PROF_NEVER};
  }
  return spans;
}

static uint64_t total_of(const struct finding *finding, enum measure_id id) {
  if (!finding->contexts)
    return measures[id].of(finding->context);
  uint64_t total = 0;
  EACH_POINTER (struct context, context, finding->contexts)
    total += measures[id].of(context);
  return total;
}

// `peaks` is the sum of the peaks of all the finding's contexts.
static void apply_to(struct span *spans, const struct finding *finding,
                     const struct context *context, uint64_t peaks) {
  struct span *span = &spans[context->id];
  const struct prof_usage *usage = context->usage;
  if (!usage)
    return;
  if (finding->change == CHANGE_REMOVE || finding->change == CHANGE_SHARE)
    span->bytes = 0;
  else if (finding->change == CHANGE_SHRINK)
    span->bytes -=
        MIN(span->bytes, (__uint128_t)finding->bytes * context->totals.peak_bytes / MAX(peaks, 1));
  else if (finding->change == CHANGE_START_LATER)
    span->start = usage->first_use_at;
  else if (finding->change == CHANGE_END_SOONER)
    span->end = usage->last_use_at;
  else if (finding->change == CHANGE_PAUSE && usage->idle_from < usage->idle_to)
    *span = (struct span){span->bytes, span->start, span->end, usage->idle_from, usage->idle_to};
}

static void apply(struct span *spans, const struct finding *finding) {
  uint64_t peaks = total_of(finding, MEASURE_MAX);
  if (!finding->contexts) {
    apply_to(spans, finding, finding->context, peaks);
    return;
  }
  EACH_POINTER (struct context, context, finding->contexts)
    apply_to(spans, finding, context, peaks);
}

// The donor is held until the recipient would have been freed, whatever other advice says of it.
static void apply_share(struct span *spans, const struct finding *finding) {
  struct span *donor = &spans[finding->other->id];
  donor->bytes = MAX(donor->bytes, finding->context->usage->held_bytes);
  donor->end = MAX(donor->end, spans[finding->context->id].end);
}

static int compare_edges(const void *left, const void *right) {
  const struct edge *a = left, *b = right;
  return a->step != b->step ? COMPARE(a->step, b->step) : COMPARE(a->is_end, b->is_end);
}

static void add_stretch(GArray *edges, uint64_t start, uint64_t end, uint64_t bytes) {
  struct edge pair[] = {{start, false, bytes}, {MAX(start, end), true, bytes}};
  g_array_append_vals(edges, pair, G_N_ELEMENTS(pair));
}

static uint64_t peak_of(const struct span *spans, size_t count) {
  g_autoptr(GArray) edges = NEW_ARRAY(struct edge);
  for (const struct span *span = spans; span < spans + count; span++) {
    if (span->bytes)
      add_stretch(edges, span->start, span->pause_to ? span->pause_from : span->end, span->bytes);
    if (span->bytes && span->pause_to)
      add_stretch(edges, span->pause_to, span->end, span->bytes);
  }
  g_array_sort(edges, compare_edges);
  uint64_t held = 0, peak = 0;
  EACH (struct edge, edge, edges) {
    held += edge->is_end ? -edge->bytes : edge->bytes;
    peak = MAX(peak, held);
  }
  return peak;
}

static uint64_t replay(const struct profile *profile, enum prof_space space,
                       const struct finding *findings, size_t count, const bool *chosen) {
  g_autofree struct span *spans = spans_of(profile, space);
  for (size_t i = 0; i < count; i++)
    if ((!chosen || chosen[i]) && findings[i].context->space == space)
      apply(spans, &findings[i]);
  for (size_t i = 0; i < count; i++)
    if ((!chosen || chosen[i]) && findings[i].context->space == space && findings[i].other)
      apply_share(spans, &findings[i]);
  return peak_of(spans, profile->contexts->len + 1);
}

static bool can_replay(const struct profile *profile, enum prof_space space) {
  return space != PROF_HOST && profile->peaks[space].bytes &&
         replay(profile, space, NULL, 0, NULL) == profile->peaks[space].bytes;
}

bool predict_peak(const struct profile *profile, enum prof_space space, const GArray *findings,
                  const bool *chosen, uint64_t *peak_bytes) {
  if (!can_replay(profile, space))
    return false;
  *peak_bytes = replay(profile, space, (const void *)findings->data, findings->len, chosen);
  return true;
}

static int larger_first(const void *left, const void *right) {
  return COMPARE(((const struct finding *)right)->bytes, ((const struct finding *)left)->bytes);
}

// Changes `kept` to have the share, and nothing that contradicts it, if that lowers the peak.
static void try_share(const struct profile *profile, const GArray *findings, size_t share,
                      bool *kept) {
  const struct finding *all = (const void *)findings->data;
  enum prof_space space = all[share].context->space;
  if (!all[share].peak_saving || all[share].is_upper_bound)
    return;
  g_autofree bool *with_share = g_memdup2(kept, findings->len * sizeof *kept);
  with_share[share] = true;
  for (size_t i = 0; i < findings->len; i++) {
    if (!contradicts_share(&all[share], &all[i]))
      continue;
    if (all[i].peak_saving || all[i].context == all[share].context)
      return;
    with_share[i] = false;
  }
  if (replay(profile, space, all, findings->len, with_share) >=
      replay(profile, space, all, findings->len, kept))
    return;
  memcpy(kept, with_share, findings->len * sizeof *kept);
}

// Sharing a buffer couples two parts of a program, so any other advice on the recipient comes first, and so does advice on the donor that saves something.
void choose_shares(const struct profile *profile, GArray *findings) {
  predict_savings(profile, findings);
  const struct finding *all = (const void *)findings->data;
  g_autofree bool *kept = g_new(bool, findings->len);
  for (size_t i = 0; i < findings->len; i++)
    kept[i] = !all[i].other;
  for (size_t i = 0, tried = 0; i < findings->len && tried < MAX_REPLAYS; i++) {
    if (all[i].other) {
      try_share(profile, findings, i, kept);
      tried++;
    }
  }
  keep_findings(findings, kept);
}

bool only_moves_in_time(const struct finding *finding) {
  return finding->change == CHANGE_START_LATER || finding->change == CHANGE_END_SOONER ||
         finding->change == CHANGE_PAUSE;
}

// A block that is held for less time is still held, so the peak cannot fall below its size.
static uint64_t most_saved(const struct profile *profile, const struct finding *finding) {
  uint64_t peak = profile->peaks[finding->context->space].bytes;
  uint64_t stays = only_moves_in_time(finding) ? finding->context->totals.mib.size.max : 0;
  return MIN(MIN(finding->bytes, total_of(finding, MEASURE_PEAK)), peak - MIN(peak, stays));
}

void predict_savings(const struct profile *profile, GArray *findings) {
  size_t replays_left[PROF_SPACES];
  for (int space = 0; space < PROF_SPACES; space++)
    replays_left[space] = can_replay(profile, space) ? MAX_REPLAYS : 0;
  g_array_sort(findings, larger_first);
  EACH (struct finding, finding, findings) {
    enum prof_space space = finding->context->space;
    if (finding->change == CHANGE_NOTHING)
      continue;
    finding->is_upper_bound = !replays_left[space] || !finding->context->usage;
    if (finding->is_upper_bound) {
      finding->peak_saving = most_saved(profile, finding);
      continue;
    }
    replays_left[space]--;
    uint64_t peak = profile->peaks[space].bytes;
    finding->peak_saving = peak - MIN(peak, replay(profile, space, finding, 1, NULL));
  }
}

char *finding_saving_text(const struct finding *finding) {
  if (!finding->peak_saving && !finding->traffic_saving)
    return NULL;
  GString *text = g_string_new("saves");
  if (finding->peak_saving)
    g_string_append_printf(text, " %s%s at the %s peak", finding->is_upper_bound ? "up to " : "",
                           human_bytes(finding->peak_saving).text,
                           space_names[finding->context->space]);
  if (finding->traffic_saving)
    g_string_append_printf(text, "%s %s of traffic", finding->peak_saving ? " and" : "",
                           human_bytes(finding->traffic_saving).text);
  return g_string_free(text, false);
}
