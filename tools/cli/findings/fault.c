// Turns the bad frees and accesses that the runtime caught into findings.
#include "findings/kinds.h"

#include <string.h>

static const struct {
  const char *kind, *operation, *advice;
} faults[] = {
    [PROF_DOUBLE_FREE] = {"double-free", "second free", "free it in one place only"},
    [PROF_INVALID_READ] = {"invalid-read", "read", "check the index, or allocate more"},
    [PROF_INVALID_WRITE] = {"invalid-write", "write", "check the index, or allocate more"},
    [PROF_USE_AFTER_FREE] = {"use-after-free", "access", "free it after its last use"},
};

static const struct frame *host_frame(const struct fault *fault) {
  const struct frame *frame = stack_user_frame(&fault->stack);
  return frame ? frame : fault->stack.frames[0];
}

static char *fault_location_text(const struct fault *fault) {
  if (fault->stack.depth)
    return frame_text(host_frame(fault));
  return g_strdup(*fault->device_location ? fault->device_location : "an unknown place");
}

bool fault_frame(const struct fault *fault, struct frame *frame) {
  if (fault->stack.depth) {
    *frame = *host_frame(fault);
    return true;
  }
  const char *colon = strrchr(fault->device_location, ':');
  guint64 line;
  if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
    return false;
  g_autofree char *file = g_strndup(fault->device_location, colon - fault->device_location);
  *frame = (struct frame){.file = intern(file), .line = line};
  return true;
}

static char *evidence_of(const struct fault *fault) {
  const struct prof_fault *figures = &fault->figures;
  g_autofree char *location = fault_location_text(fault);
  GString *text = g_string_new(faults[figures->kind].operation);
  if (figures->kind != PROF_DOUBLE_FREE)
    g_string_append_printf(text, " of %s at offset %" PRId64 " of a %sblock of %s",
                           counted(figures->access_bytes, "byte").text, (int64_t)figures->offset,
                           figures->kind == PROF_USE_AFTER_FREE ? "freed " : "",
                           counted(figures->block_bytes, "byte").text);
  g_string_append_printf(text, " in %s", location);
  if (figures->count > 1)
    g_string_append_printf(text, ", %s", counted(figures->count, "time").text);
  return g_string_free(text, false);
}

void detect_faults(const struct profile *profile, const struct finding_kind *kind,
                   GArray *findings) {
  EACH (struct fault, fault, profile->faults) {
    if (!g_str_equal(faults[fault->figures.kind].kind, kind->name))
      continue;
    struct finding finding = {.kind = kind,
                              .context = profile_context(profile, fault->figures.context),
                              .fault = fault,
                              .bytes = fault->figures.block_bytes,
                              .evidence = evidence_of(fault),
                              .advice = g_strdup(faults[fault->figures.kind].advice)};
    g_array_append_val(findings, finding);
  }
}
