// Writes a JSON object whose long arrays never have to be in memory all at once.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json_stream {
  FILE *out;
  bool in_html; // Escapes '<', so that no string can end the script element.
  bool has_member, has_element;
};

// Each of these takes over the reference to `value`. A NULL value is left out.
void stream_member(struct json_stream *stream, const char *key, json_t *value);
void stream_begin_array(struct json_stream *stream, const char *key);
void stream_element(struct json_stream *stream, json_t *value);
// An object with the members of `first`, then those in `encoded`, then those of `last`. None is empty.
void stream_spliced_element(struct json_stream *stream, json_t *first, const char *encoded,
                            json_t *last);
void stream_end_array(struct json_stream *stream);
void stream_end(struct json_stream *stream);

// These add a member to an object. Empty text is left out.
void put_count(json_t *object, const char *key, uint64_t count);
void put_text(json_t *object, const char *key, const char *text);

json_t *json_count(uint64_t count);
json_t *json_counts(const uint64_t *counts, size_t length);
json_t *json_number(double value); // An integer if it is whole.
