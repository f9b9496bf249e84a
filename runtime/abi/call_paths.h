// Call paths: how a build is told which allocations to treat differently, and how the built code
// tells the allocator. The exporters write them, and the pass and the drivers read them. One a line:
//
//   move 50331648 _Z4grabm+2:10 main+7:19 ; words for people
//
// That is a kind, the bytes at stake, and calls from the innermost outwards. A call is its
// function, its line counted from the function's first, and its column.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Around each listed call, the built code keeps a thread-local word that stands for the listed
// calls on the stack. This bit of it is set while those end in a chosen path.
#define ABI_PATH_IS_CHOSEN 1
#define ABI_HINT_STATE "__gpu_memprof_hint_state"
#define ABI_PLACE_STATE "__gpu_memprof_place_state"

// The hints of operator new, as LLVM gives them.
#define ABI_HINT_COLD 1
#define ABI_HINT_NOT_COLD 128

// In a hint profile, the paths follow LLVM's data and this line.
#define ABI_HINT_PATHS_START "\n# gpu-memprof call paths\n"

// The pass leaves a string in the object for each thing that it finds: this prefix, a letter below,
// and a key in 16 hex digits.
#define ABI_FOUND_PREFIX "gpu-memprof-found:"
enum {
  ABI_FOUND_FUNCTION = 'f',
  ABI_FOUND_CALL = 'c',
  ABI_FOUND_NEW = 'n', // The call is one of operator new, and passes its hint itself.
};

enum path_kind {
  PATH_CHOSEN, // "cold" or "move".
  PATH_OTHER,  // "other" or "keep": these calls tell other allocations from the chosen ones.
  PATH_VIA,    // "via": these calls lie between listed ones, and tell nothing apart.
  PATH_LOST,   // "lost": cold, but no path leads to it alone.
};

struct path_text {
  const char *start, *end;
};

struct call_path {
  enum path_kind kind;
  uint64_t bytes;
  struct path_text calls, description;
};

struct path_call {
  struct path_text function;
  uint32_t line, column;
};

static inline bool path_is_blank(char c) {
  return (unsigned char)c <= ' ';
}

// What stands for a character of a name in a path.
static inline char path_character(char c) {
  return path_is_blank(c) || c == ';' ? '?' : c;
}

static inline uint64_t path_mix(uint64_t key, uint64_t more) {
  key = (key ^ more) * 0x9e3779b97f4a7c15;
  return key ^ key >> 29;
}

// The optimiser's clones, such as f.cold.1, have their function's key. So do the two forms of a
// constructor or a destructor, C1 and C2 or D1 and D2, since one is often an alias of the other.
static inline uint64_t path_function_key(struct path_text name) {
  uint64_t key = 1;
  for (const char *c = name.start; c < name.end && *c != '.'; c++) {
    bool is_form = *c == '1' && c > name.start && (c[-1] == 'C' || c[-1] == 'D') &&
                   c + 1 < name.end && (c[1] == 'E' || c[1] == 'I' || c[1] == 'B');
    key = path_mix(key, is_form ? '2' : (unsigned char)path_character(*c));
  }
  return key;
}

// Keys leave out the top bit, so that none is a value that a hash table reserves.
static inline uint64_t path_call_key(struct path_call call) {
  return path_mix(path_function_key(call.function), (uint64_t)call.line << 32 | call.column) >> 1;
}

static inline struct path_text path_trimmed(struct path_text text) {
  while (text.start < text.end && path_is_blank(*text.start))
    text.start++;
  while (text.start < text.end && path_is_blank(text.end[-1]))
    text.end--;
  return text;
}

// Returns what precedes the first `separator`, and leaves the rest in `text`.
static inline struct path_text path_take_until(struct path_text *text, char separator) {
  const char *found = (const char *)memchr(text->start, separator, text->end - text->start);
  struct path_text taken = {text->start, found ? found : text->end};
  text->start = found ? found + 1 : text->end;
  return taken;
}

static inline struct path_text path_take_word(struct path_text *text) {
  *text = path_trimmed(*text);
  struct path_text word = {text->start, text->start};
  while (word.end < text->end && !path_is_blank(*word.end))
    word.end++;
  text->start = word.end;
  return word;
}

static inline bool path_to_number(struct path_text digits, uint64_t *number) {
  *number = 0;
  for (const char *c = digits.start; c < digits.end; c++)
    if (*c < '0' || *c > '9' || __builtin_mul_overflow(*number, 10, number) ||
        __builtin_add_overflow(*number, *c - '0', number))
      return false;
  return digits.start < digits.end;
}

// Returns false if no call is left, or the next is malformed.
static inline bool path_take_call(struct path_text *calls, struct path_call *call) {
  struct path_text word = path_take_word(calls);
  uint64_t line, column;
  call->function = path_take_until(&word, '+');
  if (!path_to_number(path_take_until(&word, ':'), &line) || !path_to_number(word, &column))
    return false;
  call->line = line;
  call->column = column;
  return call->function.start < call->function.end && (line | column) <= UINT32_MAX;
}

static inline bool path_to_kind(struct path_text word, enum path_kind *kind) {
  static const struct {
    const char *word;
    enum path_kind kind;
  } kinds[] = {{"cold", PATH_CHOSEN}, {"move", PATH_CHOSEN}, {"other", PATH_OTHER},
               {"keep", PATH_OTHER},  {"via", PATH_VIA},     {"lost", PATH_LOST}};
  size_t length = word.end - word.start;
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    *kind = kinds[i].kind;
    if (strlen(kinds[i].word) == length && strncasecmp(word.start, kinds[i].word, length) == 0)
      return true;
  }
  return false;
}

// Returns NULL, or what is wrong. A line that was cut short must not pass for a shorter path, which
// would match more allocations: so the semicolon is required.
static inline const char *path_parse(struct path_text line, struct call_path *path) {
  if (memchr(line.start, 0, line.end - line.start))
    return "this is not plain text; save it as UTF-8";
  if (!path_to_kind(path_take_word(&line), &path->kind))
    return "a line must start with 'move', 'keep' or '#'";
  if (!path_to_number(path_take_word(&line), &path->bytes))
    return "the second word must be a number of bytes, in plain digits";
  if (!memchr(line.start, ';', line.end - line.start))
    return "no ';' ends the calls; keep each buffer on one line";
  path->calls = path_trimmed(path_take_until(&line, ';'));
  path->description = path_trimmed(line);
  if (path->kind == PATH_CHOSEN && path->calls.start == path->calls.end)
    return "it names no call";
  struct path_call call;
  for (struct path_text rest = path->calls; rest.start < rest.end;)
    if (!path_take_call(&rest, &call))
      return "each call must have the form FUNCTION+LINE:COLUMN";
  return NULL;
}

struct path_reader {
  struct path_text rest;
  unsigned line;     // The number of the last that was read.
  const char *error; // What is wrong with it, or NULL.
};

static inline struct path_reader path_reader_of(const char *text, size_t bytes) {
  bool has_byte_order_mark = bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0;
  struct path_reader reader = {{text + (has_byte_order_mark ? 3 : 0), text + bytes}, 0, NULL};
  return reader;
}

// Reads nothing if the hint profile is not one of ours.
static inline struct path_reader path_reader_of_hints(const char *file, size_t bytes) {
  const char *start =
      (const char *)memmem(file, bytes, ABI_HINT_PATHS_START, strlen(ABI_HINT_PATHS_START));
  return start ? path_reader_of(start, file + bytes - start) : path_reader_of(file, 0);
}

// Returns false at the end, or at an error.
static inline bool path_read(struct path_reader *reader, struct call_path *path) {
  while (reader->rest.start < reader->rest.end) {
    struct path_text line = path_take_until(&reader->rest, '\n');
    reader->line++;
    // A carriage return ends a line too, unless a line feed follows it.
    const char *end = (const char *)memchr(line.start, '\r', line.end - line.start);
    if (end && end + 1 < line.end) {
      line.end = end;
      reader->rest.start = end + 1;
    }
    line = path_trimmed(line);
    if (line.start == line.end || *line.start == '#')
      continue;
    reader->error = path_parse(line, path);
    return !reader->error;
  }
  return false;
}
