// Finds call sites that allocate and free over and over, hold little at any time, and cost enough.
#include "findings/kinds.h"

#include <string.h>

// Rough costs, which only rank the sites and decide which are worth a change. A GPU's allocator
// takes a thousand times longer than malloc, and its free waits for the device.
enum { HOST_CALL_NS = 50, MAP_CALL_NS = 2000, GPU_CALL_NS = 400000, PAGE_FAULT_NS = 1000 };
enum { WORTHWHILE_NS = 5000000, PAGE_BYTES = 4096 };
// From this size on, glibc may take a block's pages from the kernel and give them back.
enum { FRESH_PAGES_BYTES = 128 << 10 };
enum { SEVERAL_FREES = 8, MANY_FREES = 1000, FEW_AT_ONCE = 4 };

static uint64_t fresh_pages(const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  bool are_fresh = context->space == PROF_MAPPED ||
                   (context->space == PROF_HOST &&
                    totals->bytes_allocated / MAX(totals->allocs, 1) >= FRESH_PAGES_BYTES);
  uint64_t touched_bytes =
      totals->bytes_allocated - MIN(totals->untouched_bytes, totals->bytes_allocated);
  return are_fresh ? touched_bytes / PAGE_BYTES : 0;
}

static uint64_t cost_ns(const struct context *context) {
  uint64_t call_ns = context->space == PROF_HOST ? HOST_CALL_NS : GPU_CALL_NS;
  if (context->space == PROF_MAPPED)
    call_ns = MAP_CALL_NS;
  return context->totals.frees * call_ns + fresh_pages(context) * PAGE_FAULT_NS;
}

// A pool, or a stream-ordered allocator such as hipMallocAsync, already reuses its memory.
static bool is_pooled(const struct context *context) {
  return context->space == PROF_POOL || strstr(context->stack.frames[0]->function->brief, "Async");
}

// The user can give Thrust an allocator for its temporary storage.
static bool is_thrusts_own(const struct context *context) {
  return !context->in_driver && stack_user_frame(&context->stack) &&
         comes_through(context, "thrust::") && is_librarys_own(context);
}

static bool churns(const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  uint64_t processes = MAX(context->summary.members, 1);
  bool holds_little = totals->peak_bytes / processes / FEW_AT_ONCE <= totals->mib.size.max &&
                      totals->peak_bytes <= totals->bytes_allocated / SEVERAL_FREES;
  return totals->frees / processes >= SEVERAL_FREES && holds_little && totals->mib.size.max &&
         !is_pooled(context) && (is_thrusts_own(context) || !is_librarys_own(context));
}

char *workspace_key(const struct context *context) {
  const struct frame *caller = context_caller(context);
  return g_strdup_printf("churn %p %p %d %" PRIu64, (void *)context_site(context)->function,
                         caller ? (void *)caller->place : NULL, context->space,
                         context->totals.allocs);
}

// A new table from each workspace_key to the cost of all the sites that have it.
static GHashTable *workspace_costs(const GPtrArray *sites) {
  GHashTable *costs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  EACH_POINTER (struct site, site, sites) {
    char *key = workspace_key(site->members->pdata[0]);
    uint64_t sum_ns = GPOINTER_TO_SIZE(g_hash_table_lookup(costs, key)) + cost_ns(&site->sum);
    g_hash_table_insert(costs, key, GSIZE_TO_POINTER(sum_ns));
  }
  return costs;
}

// Cheap churn still counts if it is much of what the program allocates, as in a short trial run.
static bool is_worthwhile(const struct profile *profile, const struct context *site,
                          uint64_t workspace_ns, uint64_t all_ns) {
  uint64_t processes = profile->processes->len, allocs = 0;
  EACH (struct process, process, profile->processes)
    allocs += process->figures.allocs;
  bool dominates = site->totals.frees / processes >= MANY_FREES && site->totals.frees >= allocs / 4;
  return (workspace_ns / processes >= WORTHWHILE_NS || dominates) && cost_ns(site) >= all_ns / 100;
}

static char *advice_for(const struct context *context) {
  if (is_thrusts_own(context) && comes_through(context, "thrust::reference::"))
    return g_strdup("the host reads or writes a device element at a time: copy the range at once");
  if (is_thrusts_own(context))
    return g_strdup("this is the algorithm's temporary storage: pass a caching allocator in its "
                    "execution policy");
  if (context->space == PROF_DEVICE)
    return g_strdup_printf("allocate once before the loop and reuse it, or call %s",
                           api_name(context, "MallocAsync").text);
  return g_strdup("allocate once before the loop and reuse it");
}

static char *evidence_for(const struct profile *profile, const struct context *site) {
  // A site has the sum of its stacks' peaks, which need not have come at once.
  uint64_t most_bytes = MIN(site->totals.peak_bytes, profile->peaks[site->space].bytes);
  GString *text = g_string_new(amount_text(site).text);
  g_string_append_printf(text, ", with at most %s live at once", human_bytes(most_bytes).text);
  if (fresh_pages(site))
    g_string_append_printf(text, ", at a cost of up to %s",
                           counted(fresh_pages(site), "page fault").text);
  return g_string_free(text, false);
}

void detect_churn(const struct profile *profile, const struct finding_kind *kind,
                  GArray *findings) {
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  uint64_t all_ns = 0;
  EACH_POINTER (struct context, context, profile->contexts) {
    if (!churns(context))
      continue;
    g_ptr_array_add(contexts, context);
    all_ns += cost_ns(context);
  }
  g_autoptr(GPtrArray) sites = group_by_site(contexts, &(struct measure){.of = cost_ns});
  g_autoptr(GHashTable) costs = workspace_costs(sites);
  EACH_POINTER (struct site, site, sites) {
    g_autofree char *key = workspace_key(site->members->pdata[0]);
    uint64_t workspace_ns = GPOINTER_TO_SIZE(g_hash_table_lookup(costs, key));
    if (!is_worthwhile(profile, &site->sum, workspace_ns, all_ns))
      continue;
    struct finding finding = finding_of_site(kind, site);
    finding.bytes = site->sum.totals.bytes_allocated;
    finding.weight = cost_ns(&site->sum) / PAGE_FAULT_NS * PAGE_BYTES;
    finding.evidence = evidence_for(profile, &site->sum);
    finding.advice = advice_for(finding.context);
    g_array_append_val(findings, finding);
  }
}
