// Writes one note for each of the first few pairs of a function and an error.
#include "gpu/common/failures.h"

#include "base/fork.h"
#include "base/hash.h"
#include "base/log.h"

#include <stdio.h>

enum { MAX_FAILURE_NOTES = 8 };

static _Atomic uint64_t noted[MAX_FAILURE_NOTES];
CLEAR_IN_CHILD(noted);

static bool is_failure(int error) {
  return error != API_SHUTTING_DOWN && error != API_NOT_READY &&
         error != API_PEER_ALREADY_ENABLED && error != API_GRAPH_NOT_UPDATED;
}

static bool is_new(uint64_t key) {
  for (size_t i = 0; i < MAX_FAILURE_NOTES; i++) {
    uint64_t known = 0;
    if (atomic_compare_exchange_strong(&noted[i], &known, key))
      return true;
    if (known == key)
      return false;
  }
  return false;
}

void failure_note(struct api *api, const char *function, int error) {
  if (!is_failure(error) || !is_new(hash_text(error, function) | 1))
    return;
  const char *name = api_error_name(api, error);
  char text[256];
  snprintf(text, sizeof text, "a GPU call failed, and is not in this profile: %s returned %s (%d)",
           function, name ? name : "an error", error);
  log_note(text);
}
