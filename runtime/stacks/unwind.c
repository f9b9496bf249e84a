// Walks a stack by cached rules, one for each return address.
#include "stacks/unwind.h"

#include "base/address_space.h"
#include "base/hash.h"
#include "base/os.h"
#include "options/options.h"
#include "stacks/cfi.h"

#include <sys/syscall.h>
#include <unistd.h>

// A word of the cache holds the high bits of a return address as its tag, and below them the rule.
// The low bits of the address are the word's index.
enum {
  SET_BITS = 13,
  BP_SHIFT = RULE_KIND_BITS,
  OFFSET_SHIFT = BP_SHIFT + RULE_BP_BITS,
  TAG_SHIFT = OFFSET_SHIFT + RULE_OFFSET_BITS,
  WAYS = 4,
};
_Static_assert(ADDRESS_BITS - SET_BITS + TAG_SHIFT == 64, "a tag and a rule fill a word");

static _Atomic uint64_t cache[WAYS][1 << SET_BITS];

// The part of this thread's own stack that is known to be readable.
static THREAD_LOCAL struct {
  uintptr_t low, high;
  bool is_whole;
} own_stack;

struct registers {
  uintptr_t pc, sp, bp;
};

struct window {
  uintptr_t low, high;
};

ALWAYS_INLINE uint64_t cached(size_t way, uintptr_t pc) {
  return atomic_load_explicit(&cache[way][pc % (1 << SET_BITS)], memory_order_relaxed);
}

NOINLINE static uint64_t find_rule(uintptr_t pc) {
  size_t way = 0;
  for (; way < WAYS && cached(way, pc); way++)
    if (cached(way, pc) >> TAG_SHIFT == pc >> SET_BITS)
      return cached(way, pc);
  if (pc >> ADDRESS_BITS)
    return FRAME_LAST;
  struct frame_rule rule = cfi_rule_at(pc - 1);
  uint64_t word = pc >> SET_BITS << TAG_SHIFT | (uint64_t)rule.offset_words << OFFSET_SHIFT |
                  rule.bp_words << BP_SHIFT | rule.kind;
  cache[way < WAYS ? way : arch_cycles() / 64 % WAYS][pc % (1 << SET_BITS)] = word;
  return word;
}

void unwind_forget(void) {
  for (size_t way = 0; way < WAYS; way++)
    for (size_t set = 0; set < 1 << SET_BITS; set++)
      if (cached(way, set))
        cache[way][set] = 0;
}

// A fiber or a signal stack has no known bounds, so it starts with the page that is in use.
NOINLINE static struct window window_around(uintptr_t sp) {
  enum { MAX_STACK_BYTES = 1 << 30 };
  if (!own_stack.high) {
    uintptr_t thread_block = (uintptr_t)__builtin_thread_pointer();
    // A child forked from a thread is its own main thread, but stays on that thread's stack.
    bool on_first_stack = syscall(SYS_gettid) == getpid() && sp > thread_block;
    own_stack.high = on_first_stack ? (uintptr_t)__libc_stack_end : thread_block;
    own_stack.low = own_stack.high;
  }
  while (!own_stack.is_whole && sp < own_stack.low && own_stack.high - sp < MAX_STACK_BYTES) {
    if (page_is_readable(own_stack.low - 1))
      own_stack.low = round_down(own_stack.low - 1, PAGE_BYTES);
    else
      own_stack.is_whole = true;
  }
  if (sp >= own_stack.low && sp < own_stack.high)
    return (struct window){own_stack.low, own_stack.high};
  return (struct window){sp, round_up(sp + 1, PAGE_BYTES)};
}

static bool load(struct window *window, uintptr_t address, uintptr_t *value) {
  if (address % WORD_BYTES)
    return false;
  if (address < window->low || address >= window->high) {
    if (!page_is_readable(address))
      return false;
    window->low = round_down(address, PAGE_BYTES);
    window->high = window->low + PAGE_BYTES;
  }
  *value = *(const uintptr_t *)address;
  return true;
}

static bool leave_signal_frame(struct registers *at, struct window *window) {
  uintptr_t frame = at->sp;
  if (!load(window, frame + SIGNAL_FRAME_PC, &at->pc) ||
      !load(window, frame + SIGNAL_FRAME_BP, &at->bp) ||
      !load(window, frame + SIGNAL_FRAME_SP, &at->sp))
    return false;
  at->pc++; // Everything downstream subtracts 1, as from a return address.
  return true;
}

NOINLINE static bool step(struct registers *at, struct window *window) {
  uint64_t word = find_rule(at->pc);
  enum frame_kind kind = word % (1 << RULE_KIND_BITS);
  uintptr_t offset = (word >> OFFSET_SHIFT) % (1 << RULE_OFFSET_BITS) * WORD_BYTES;
  uintptr_t bp_below = (word >> BP_SHIFT) % (1 << RULE_BP_BITS) * WORD_BYTES;
  if (kind == FRAME_LAST)
    return false;
  if (kind == FRAME_SIGNAL)
    return leave_signal_frame(at, window);

  uintptr_t sp = (kind == FRAME_FROM_SP ? at->sp : at->bp) + offset;
  uintptr_t bp_address = bp_below ? sp - bp_below : 0;
  if (kind == FRAME_REALIGNED) {
    bp_address = at->bp;
    if (!load(window, at->bp - offset, &sp))
      return false;
  }
  if (sp <= at->sp || !load(window, sp - WORD_BYTES, &at->pc))
    return false;
  at->sp = sp;
  return !bp_address || load(window, bp_address, &at->bp);
}

void unwind(const struct call_site *site, struct stack *stack) {
  // The two common kinds of frame are handled here, with everything in registers.
  const uint64_t frame_pointer_rule = 2 << OFFSET_SHIFT | 2 << BP_SHIFT | FRAME_POINTER;
  uintptr_t pc = site->frame[FRAME_RETURN_ADDRESS];
  uintptr_t sp = (uintptr_t)(site->frame + FRAME_RECORD_WORDS);
  uintptr_t bp = site->frame[FRAME_SAVED_POINTER];
  uintptr_t high = own_stack.high;
  if (UNLIKELY(sp < own_stack.low || sp >= high))
    high = window_around(sp).high;

  // The allocating function is frame 0, and counts towards the limit.
  size_t limit = min_u64(max_u64(options.malloc_context_size, 2), MAX_FRAMES) - 1, depth = 0;
  uint64_t hash = hash_step(0, (uintptr_t)site->api);
  while (pc) {
    stack->returns[depth++] = pc;
    hash = hash_step(hash, pc);
    if (depth == limit)
      break;
    uint64_t rule = cached(0, pc) ^ pc >> SET_BITS << TAG_SHIFT;
    if (UNLIKELY(rule >> TAG_SHIFT))
      rule = find_rule(pc) % (UINT64_C(1) << TAG_SHIFT);

    if (LIKELY(rule == frame_pointer_rule && bp >= sp &&
               bp <= high - FRAME_RECORD_WORDS * WORD_BYTES)) {
      const uintptr_t *record = (const uintptr_t *)bp;
      sp = (uintptr_t)(record + FRAME_RECORD_WORDS);
      pc = record[FRAME_RETURN_ADDRESS];
      bp = record[FRAME_SAVED_POINTER];
      continue;
    }
    uintptr_t frame_bytes = (rule >> OFFSET_SHIFT) * WORD_BYTES;
    size_t bp_words = (rule >> BP_SHIFT) % (1 << RULE_BP_BITS);
    if (rule % (1 << RULE_KIND_BITS) == FRAME_FROM_SP && frame_bytes && sp + frame_bytes <= high &&
        bp_words * WORD_BYTES <= frame_bytes) {
      sp += frame_bytes;
      pc = ((const uintptr_t *)sp)[-1];
      bp = bp_words ? *((const uintptr_t *)sp - bp_words) : bp;
      continue;
    }
    if (rule == FRAME_LAST)
      break;
    struct registers at = {pc, sp, bp};
    struct window window = {sp, high};
    if (!step(&at, &window))
      break;
    pc = at.pc;
    sp = at.sp;
    bp = at.bp;
    high = sp > window.low && sp <= window.high ? window.high : sp;
  }
  stack->api = site->api;
  stack->depth = depth;
  stack->hash = hash | 1;
}
