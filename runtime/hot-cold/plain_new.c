// The usual operator new and operator delete. They give a hint to the blocks that a library makes
// for a cold call, and stand in front of allocators whose own operators bypass malloc and free.
#include "cold_heap.h"
#include "new_forms.h"
#include "next.h"
#include "state.h"

static bool blocks_come_back;
// The next operator delete is the C++ library's, which calls the program's own, or else free.
static bool must_pass_deletes_on;

#define PLAIN(name, parameters, arguments, alignment)                                              \
  REPLACEABLE void *name parameters;                                                               \
  VISIBLE void *name##12__hot_cold_t(UNWRAP parameters, uint8_t hint);                             \
  static void *own##name parameters {                                                              \
    if (is_cold_call() && hint_state != COLD_FOR_FALLBACK) {                                       \
      SET_HINT_STATE(0);                                                                           \
      return name##12__hot_cold_t(UNWRAP arguments, ABI_HINT_COLD);                                \
    }                                                                                              \
    void *block = is_cold_call() && blocks_come_back ? cold_alloc(bytes, alignment) : NULL;        \
    return block ? block : NEXT(name) arguments;                                                   \
  }                                                                                                \
  void *name parameters __attribute__((alias("own" #name)));

EACH_NEW(PLAIN)

#define FORMS_OF_DELETE(FORM, name)                                                                \
  FORM(name, (void *block), (block), )                                                             \
  FORM(name##m, (void *block, size_t bytes), (block, bytes), )                                     \
  FORM(name##RKSt9nothrow_t, (void *block, const void *tag), (block, tag), )                       \
  FORM(name##St11align_val_t, (void *block, size_t align), (block, align), )                       \
  FORM(name##mSt11align_val_t, (void *block, size_t bytes, size_t align), (block, bytes, align), ) \
  FORM(name##St11align_val_tRKSt9nothrow_t, (void *block, size_t align, const void *tag),          \
       (block, align, tag), )
#define EACH_DELETE(FORM) FORMS_OF_DELETE(FORM, _ZdlPv) FORMS_OF_DELETE(FORM, _ZdaPv)

#define DELETE(name, parameters, arguments, unused)                                                \
  REPLACEABLE void name parameters;                                                                \
  static void own##name parameters {                                                               \
    if (is_cold_block(block) && !must_pass_deletes_on)                                             \
      cold_free(block);                                                                            \
    else                                                                                           \
      NEXT(name) arguments;                                                                        \
  }                                                                                                \
  void name parameters __attribute__((alias("own" #name)));

EACH_DELETE(DELETE)

// A program with operators of its own must see every block. If those use malloc, ours serves them.
__attribute__((constructor(101))) static void check_operators(void) {
  bool all_are_ours = true;
#define CHECK(name, ...) all_are_ours &= is_in_force(name, own##name) && next_is_known(#name);
  EACH_NEW(CHECK)
  EACH_DELETE(CHECK)
  blocks_come_back = all_are_ours;
  const void *next = find_next("_ZdlPvm");
  must_pass_deletes_on = !all_are_ours && (is_in(next, "libstdc++") || is_in(next, "libc++"));
}
