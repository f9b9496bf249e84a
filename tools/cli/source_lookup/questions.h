// Asks gpu-memprof-source about the frames of contexts. Its Main.cpp describes the answers.
#pragma once

#include "model/profile.h"

#include <jansson.h>

extern const GOptionEntry source_options[];
bool may_read_sources(void);

// Whether the file is there, and no newer than the run.
bool is_unchanged_since_run(const struct profile *profile, const char *file);

// How many translation units to parse where the user waits for names, and where for the answer.
size_t few_units(void);
enum { MANY_UNITS = 64 };

struct lookup {
  const struct profile *profile;
  size_t max_units;
  const char *database; // The compile_commands.json that -p names, or NULL.
  struct units *units;
  GArray *batches;
  GHashTable *answers; // By frame: a JSON object, or NULL.
  GPtrArray *problems; // A sentence for each file that could not be read or parsed.
};

// Parses at most `max_units` translation units for the frames of `contexts`.
struct lookup look_up(const struct profile *profile, const GPtrArray *contexts, size_t max_units);
void lookup_clear(struct lookup *lookup);

static inline const char *text_in(json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

static inline const char *text_or_empty(json_t *object, const char *key) {
  const char *text = text_in(object, key);
  return text ? text : "";
}

static inline uint64_t count_in(json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}
