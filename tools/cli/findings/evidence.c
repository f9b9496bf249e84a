// Says what a profile has measured in full. A finding may rely only on that.
#include "findings/kinds.h"

static gboolean mpi_leaves_buffers_alone;

const GOptionEntry finding_options[] = {
    {"no-gpu-aware-mpi", 0, 0, G_OPTION_ARG_NONE, &mpi_leaves_buffers_alone,
     "The program never gives GPU buffers to MPI or to a network library, so advise on them.",
     NULL},
    {0},
};

bool is_worth_advice(const struct context *context) {
  uint64_t least = context->usage ? MIN_BUFFER_BYTES : MIN_HOST_BYTES;
  return !context->backs_pool && context->space != PROF_OPENCL &&
         prof_is_allocated(context->space) && context->totals.allocs &&
         context->totals.bytes_allocated >= least && context->totals.mib.size.max >= least &&
         !is_librarys_own(context);
}

bool ran_to_end(const struct profile *profile) {
  EACH (struct process, process, profile->processes)
    if (process->figures.ending == PROF_RUNNING || process->figures.ending == PROF_SIGNALLED)
      return false;
  return profile_is_complete(profile);
}

static bool may_be_used_by_mpi(const struct context *context) {
  return context->usage && (context->usage->flags & PROF_USE_BESIDE_MPI) &&
         !mpi_leaves_buffers_alone;
}

bool knows_device_use(const struct profile *profile, const struct context *context) {
  return context->usage && context->usage->blocks == context->totals.allocs &&
         !(context->usage->flags & PROF_USE_UNSEEN) && !may_be_used_by_mpi(context) &&
         has_device_traffic(context) && has_copies(context) && ran_to_end(profile);
}

bool knows_timeline(const struct profile *profile, const struct context *context) {
  return knows_device_use(profile, context) && !(context->usage->flags & PROF_USE_HOST_VISIBLE);
}

bool knows_host_use(const struct profile *profile, const struct context *context) {
  // A system library's own blocks are used by code that is not instrumented, and so are the
  // characters of a string.
  const struct stack *stack = &context->stack;
  return has_host_accesses(context) && has_copies(context) && !has_escaped(context) &&
         !comes_through(context, "basic_string") && stack->depth > 1 &&
         !is_system_module(stack->frames[1]->module) && ran_to_end(profile) &&
         profile_count_measured(profile, PROF_HAS_ALL_HOST_CODE) == profile->processes->len;
}

const char *findings_caveat(const struct profile *profile) {
  if (profile_count_measured(profile, PROF_LOST_RECORDS))
    return "Some records were lost, so nothing is called unused or idle.";
  if (!ran_to_end(profile))
    return "The program was cut short, so nothing is called unused or idle.";
  bool has_unmeasured = false, has_mpi_buffers = false;
  EACH_POINTER (struct context, context, profile->contexts) {
    has_unmeasured |= context->usage && !has_device_traffic(context);
    has_mpi_buffers |= may_be_used_by_mpi(context);
  }
  if (has_unmeasured)
    return "There is no advice on the use of buffers that unmeasured kernels could reach.";
  if (has_mpi_buffers)
    return "MPI may use GPU buffers unseen, so there is no advice on their use. If it never gets "
           "one, pass --no-gpu-aware-mpi.";
  return NULL;
}

struct short_text amount_text(const struct context *context) {
  struct short_text bytes = human_bytes(context->totals.bytes_allocated);
  if (context->totals.allocs == 1)
    return bytes;
  return short_text("%s of %s in all", counted(context->totals.allocs, context_noun(context)).text,
                    bytes.text);
}

struct short_text api_name(const struct context *context, const char *suffix) {
  bool is_cuda = g_str_has_prefix(context->stack.frames[0]->function->brief, "cu");
  return short_text("%s%s", is_cuda ? "cuda" : "hip", suffix);
}
