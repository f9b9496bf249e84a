// Compares a file's paths with the word that the pass left in the linked objects.
#include "path_report.h"

#include "link_inputs.h"
#include "mapped.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static void add_found(struct mapped_file file, struct args *found) {
  const size_t prefix_bytes = strlen(ABI_FOUND_PREFIX), word_bytes = 17;
  struct mapped_file section = elf_section(file, ".gpu_memprof.found");
  const char *at = section.data, *end = section.data + section.size;
  while (at && at < end) {
    at = memmem(at, end - at, ABI_FOUND_PREFIX, prefix_bytes);
    if (!at || (size_t)(end - at) <= prefix_bytes + word_bytes)
      return;
    at += prefix_bytes;
    args_push(found, formatted("%.*s", (int)word_bytes, at));
  }
}

static int compare_words(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Objects and archives add nothing of their own: what the link took from them is in the output.
static struct args found_in_link(const struct request *request) {
  struct args found = {0}, files = linked_files(request);
  args_push(&files, output_of(request));
  for (size_t i = 0; i < files.count; ++i) {
    struct mapped_file file = map_file(files.items[i]);
    if (is_linked_elf(file))
      add_found(file, &found);
    unmap_file(file);
  }
  if (found.count)
    qsort((void *)found.items, found.count, sizeof *found.items, compare_words);
  return found;
}

static bool was_found(const struct args *found, char what, uint64_t key) {
  char text[32];
  const char *word = text;
  snprintf(text, sizeof text, "%c%016" PRIx64, what, key);
  return found->count && bsearch((const void *)&word, (const void *)found->items, found->count,
                                 sizeof *found->items, compare_words);
}

static const char *text_of(struct path_text text) {
  return formatted("%.*s", (int)(text.end - text.start), text.start);
}

static const char *function_of(struct path_call call) {
  const char *name = text_of(call.function);
  const char *plain = after_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
  return plain ? plain : name;
}

static bool has_function(const struct args *found, struct path_call call) {
  return was_found(found, ABI_FOUND_FUNCTION, path_function_key(call.function));
}

// NULL if it is followed. Of several missing calls it names the outermost, which is the user's own.
// A shared library's callers are for the program's link to judge.
static const char *why_not_followed(const struct request *request, struct call_path path,
                                    const struct args *found, const struct path_report *report) {
  if (path.kind == PATH_LOST)
    return "the same calls also make blocks that are not cold; if the stacks were cut short, "
           "profile with a larger malloc_context_size";
  struct path_call call, first = {0}, missing = {0};
  while (path_take_call(&path.calls, &call)) {
    if (!first.function.start)
      first = call;
    if (!was_found(found, ABI_FOUND_CALL, path_call_key(call)) &&
        (!request->shared || has_function(found, call)))
      missing = call;
  }
  if (missing.function.start && has_function(found, missing))
    return formatted("%s has no call at line +%u, column %u; profile again if it has changed",
                     function_of(missing), missing.line, missing.column);
  if (missing.function.start)
    return formatted("nothing in this link has %s compiled with %s; compile it so, or if it is in "
                     "a library that stays as it is, export with --library-path",
                     function_of(missing), report->flag);
  return was_found(found, ABI_FOUND_NEW, path_call_key(first)) ? NULL : report->why_unseen;
}

static bool concerns_link(const struct request *request, struct call_path path,
                          const struct args *found) {
  struct path_call first;
  if (path.kind != PATH_CHOSEN && path.kind != PATH_LOST)
    return false;
  return !request->shared || (path_take_call(&path.calls, &first) && has_function(found, first));
}

// After an edit, another call may stand where a listed one stood.
static void warn_of_changes(struct path_reader reader, const struct args *found,
                            const char *consequence) {
  struct args named = {0};
  for (struct call_path path; path_read(&reader, &path);) {
    for (struct path_call call; path_take_call(&path.calls, &call);) {
      if (!has_function(found, call) || was_found(found, ABI_FOUND_CALL, path_call_key(call)) ||
          args_contain(&named, function_of(call)))
        continue;
      args_push(&named, function_of(call));
      diagnose("warning", "%s lacks a call that was profiled, %s", function_of(call), consequence);
    }
  }
}

void report_paths(const struct request *request, struct path_reader reader,
                  const struct path_report *report) {
  struct args found = found_in_link(request), misses = {0};
  uint64_t bytes = 0, followed_bytes = 0;
  size_t followed = 0;
  if (report->if_changed)
    warn_of_changes(reader, &found, report->if_changed);
  for (struct call_path path; path_read(&reader, &path);) {
    if (!concerns_link(request, path, &found))
      continue;
    const char *reason = why_not_followed(request, path, &found, report);
    bytes += path.bytes;
    if (reason) {
      args_push(&misses, formatted("%s for %" PRIu64 " bytes from %s: %s", report->lack, path.bytes,
                                   text_of(path.description), reason));
    } else {
      followed++;
      followed_bytes += path.bytes;
    }
  }
  if (bytes)
    diagnose("note", "%s: %" PRIu64 " of %" PRIu64 " %s (%d%%), at %zu of %zu sites%s",
             report->file, followed_bytes, bytes, report->outcome,
             (int)(100.0L * followed_bytes / bytes), followed, followed + misses.count,
             request->shared ? " in this library, if its callers are built with it too" : "");
  for (size_t i = 0; i < misses.count; ++i)
    diagnose("note", "%s", misses.items[i]);
  if (!followed && !request->shared)
    diagnose("warning", "%s", misses.count ? report->if_none : report->if_empty);
}
