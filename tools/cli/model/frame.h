// Strings, function names and stack frames. Each is stored once for all profiles, so two of them
// are equal if their pointers are.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Returns the one copy of `text`, made valid UTF-8.
const char *intern(const char *text);

// A function or a kernel. All three are "" when it is unknown.
struct name {
  const char *linkage; // _ZNSt6vectorIiSaIiEE7reserveEm
  const char *full;    // std::vector<int, std::allocator<int>>::reserve(unsigned long)
  const char *brief;   // std::vector::reserve
  bool has_long_body;  // Some access site lies past its second line, so it is no accessor.
};
const struct name *intern_name(const char *linkage);

struct frame {
  const struct name *function;
  const char *file, *module; // "" when unknown.
  uint64_t offset;           // In the module.
  uint32_t line, column;     // 0 when unknown.
  uint32_t function_line;    // Where the function starts.
  bool inlined;              // Into the next frame outwards.
  bool in_system_header;     // By the folders that the compiler was given.
  bool has_allocator_type;   // Its function takes a size, and gives back a void *.

  // Set by intern_frame.
  bool in_library;           // In a library, a system header or a wrapper: no site.
  bool in_wrapper;           // Its function only passes memory on.
  const struct frame *place; // The same for all frames that stand for one place in the source.
};
// The strings and the name in `frame` must be interned.
const struct frame *intern_frame(const struct frame *frame);

bool is_system_module(const char *path);
// The same, or a shared library in one of the folders below.
bool is_library_binary(const char *path);

// Takes this folder's sources and binaries for a library's. Call it before any frame is interned.
void add_library_folder(const char *path);
// Sets `in_wrapper` and `in_library` in all the frames so far for which `is_wrapper` holds.
void mark_wrapper_frames(bool (*is_wrapper)(const struct frame *, void *data), void *data);

// New strings: "main a.cpp:31", or "main (app+0x1234)" when there is no line.
char *frame_text(const struct frame *frame);
// The function's brief name, or failing that "app+0x1234".
char *frame_function_text(const struct frame *frame);
// As Valgrind writes it: "0x1234: main (a.cpp:31)".
char *frame_valgrind_text(const struct frame *frame);

struct stack {
  const struct frame **frames; // Innermost first.
  size_t depth;
};
// Stacks are equal if their frames stand for the same places.
unsigned stack_hash(const struct stack *stack);
bool stack_equal(const struct stack *a, const struct stack *b);
// The same over the user's frames alone, if there are any. They suit a GHashTable.
unsigned user_stack_hash(const void *stack);
int user_stack_equal(const void *a, const void *b);
struct stack stack_copy(const struct stack *stack);
// Frees a struct stack that is on the heap, and its array.
void stack_free(void *stack);
// The one copy of the stack with these very frames.
const struct stack *intern_stack(const struct stack *stack);

// The innermost frame of the user's own code, or NULL.
const struct frame *stack_user_frame(const struct stack *stack);

// Frees all that was interned.
void intern_clear(void);
