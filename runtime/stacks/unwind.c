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

THREAD_LOCAL struct readable_stack readable_stack;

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
  if (!readable_stack.high) {
    uintptr_t thread_block = (uintptr_t)__builtin_thread_pointer();
    // A child forked from a thread is its own main thread, but stays on that thread's stack.
    bool on_first_stack = syscall(SYS_gettid) == getpid() && sp > thread_block;
    readable_stack.high = on_first_stack ? (uintptr_t)__libc_stack_end : thread_block;
    readable_stack.low = readable_stack.high;
  }
  while (!readable_stack.is_whole && sp < readable_stack.low &&
         readable_stack.high - sp < MAX_STACK_BYTES) {
    if (page_is_readable(readable_stack.low - 1))
      readable_stack.low = round_down(readable_stack.low - 1, PAGE_BYTES);
    else
      readable_stack.is_whole = true;
  }
  if (sp >= readable_stack.low && sp < readable_stack.high)
    return (struct window){readable_stack.low, readable_stack.high};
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

// Where a walk has read, in words from the frame of the call site.
struct trail {
  bool is_regular; // It has met only the two common kinds of frame.
  size_t return_count, pointer_count, highest_place;
  uint16_t returns[LAYOUT_WORDS], pointers[LAYOUT_WORDS];
};

ALWAYS_INLINE void note_return(struct trail *trail, size_t place) {
  trail->returns[min_u64(trail->return_count, LAYOUT_WORDS - 1)] = place;
  trail->return_count++;
  trail->highest_place = place;
}

ALWAYS_INLINE void note_pointer(struct trail *trail, size_t place, size_t target) {
  size_t at = min_u64(2 * trail->pointer_count, LAYOUT_WORDS - 2);
  trail->pointers[at] = place;
  trail->pointers[at + 1] = target;
  trail->pointer_count++;
}

// `trail` may be NULL.
ALWAYS_INLINE void walk(const struct call_site *site, struct stack *stack, struct trail *trail) {
  // The two common kinds of frame are handled here, with everything in registers.
  const uint64_t frame_pointer_rule = 2 << OFFSET_SHIFT | 2 << BP_SHIFT | FRAME_POINTER;
  const uintptr_t *frame = site->frame, *saved_bp = frame + FRAME_SAVED_POINTER;
  uintptr_t pc = frame[FRAME_RETURN_ADDRESS], bp = *saved_bp;
  uintptr_t sp = (uintptr_t)(frame + FRAME_RECORD_WORDS);
  uintptr_t high = readable_stack.high;
  if (UNLIKELY(sp < readable_stack.low || sp >= high))
    high = window_around(sp).high;

  // The allocating function is frame 0, and counts towards the limit.
  size_t limit = min_u64(max_u64(options.malloc_context_size, 2), MAX_FRAMES) - 1, depth = 0;
  uint64_t hash = stack_hash_start(site->api);
  struct registers unusual; // For the other kinds of frame.
  for (;;) {
    if (trail)
      note_return(trail, (const uintptr_t *)sp - 1 - frame);
    if (!pc)
      break;
    hash += pc * stack_hash_factors[depth];
    stack->returns[depth++] = pc;
    if (depth == limit)
      break;
    uint64_t rule = cached(0, pc) ^ pc >> SET_BITS << TAG_SHIFT;
    if (UNLIKELY(rule >> TAG_SHIFT))
      rule = find_rule(pc) % (UINT64_C(1) << TAG_SHIFT);

    uintptr_t frame_bytes = (rule >> OFFSET_SHIFT) * WORD_BYTES;
    size_t bp_words = (rule >> BP_SHIFT) % (1 << RULE_BP_BITS);
    if (LIKELY(rule % (1 << RULE_KIND_BITS) == FRAME_FROM_SP && frame_bytes &&
               sp + frame_bytes <= high && bp_words * WORD_BYTES <= frame_bytes)) {
      sp += frame_bytes;
      pc = ((const uintptr_t *)sp)[-1];
      saved_bp = bp_words ? (const uintptr_t *)sp - bp_words : saved_bp;
      bp = *saved_bp;
      continue;
    }
    if (rule == frame_pointer_rule && bp >= sp && bp <= high - FRAME_RECORD_WORDS * WORD_BYTES) {
      const uintptr_t *record = (const uintptr_t *)bp;
      if (trail)
        note_pointer(trail, saved_bp - frame, record - frame);
      sp = (uintptr_t)(record + FRAME_RECORD_WORDS);
      pc = record[FRAME_RETURN_ADDRESS];
      saved_bp = record + FRAME_SAVED_POINTER;
      bp = *saved_bp;
      continue;
    }
    if (rule == FRAME_LAST)
      break;
    if (trail)
      trail->is_regular = false;
    struct window window = {sp, high};
    unusual = (struct registers){pc, sp, bp};
    if (!step(&unusual, &window))
      break;
    pc = unusual.pc;
    sp = unusual.sp;
    saved_bp = &unusual.bp;
    bp = *saved_bp;
    high = sp > window.low && sp <= window.high ? window.high : sp;
  }
  stack->api = site->api;
  stack->depth = depth;
  stack->hash = hash | 1;
}

void unwind(const struct call_site *site, struct stack *stack) {
  walk(site, stack, NULL);
}

static void fill_layout(struct stack_layout *layout, const struct call_site *site,
                        const struct trail *trail) {
  layout->frame = site->frame;
  layout->pc = site->frame[FRAME_RETURN_ADDRESS];
  layout->api = site->api;
  layout->last_hash = 0;
  layout->base_hash = stack_hash_start(site->api) + layout->pc * stack_hash_factors[0];
  layout->highest_place = trail->highest_place;
  layout->return_count = round_up(trail->return_count - 1, LAYOUT_GROUP);
  layout->pointer_count = trail->pointer_count;
  size_t count = 0;
  for (; count + 1 < trail->return_count; count++)
    layout->places[count] = trail->returns[count + 1];
  for (; count < layout->return_count; count++) {
    layout->places[count] = FRAME_RETURN_ADDRESS;
    layout->base_hash -= layout->pc * stack_hash_factors[count + 1];
  }
  for (size_t i = 0; i < 2 * trail->pointer_count; i++)
    layout->places[count++] = trail->pointers[i];
  uint64_t hash = 0;
  for (size_t i = 0; i < count; i++)
    hash += layout->places[i] * stack_hash_factors[i];
  layout->id = max_u64(hash >> (64 - LAYOUT_ID_BITS), 1);
}

void unwind_with_layout(const struct call_site *site, struct stack *stack,
                        struct stack_layout *layout) {
  struct trail trail; // Its arrays are left as they are.
  trail.is_regular = true;
  trail.return_count = trail.pointer_count = 0;
  walk(site, stack, &trail);
  layout->frame = NULL;
  if (trail.is_regular && trail.return_count + 2 * trail.pointer_count <= LAYOUT_WORDS &&
      trail.highest_place <= UINT16_MAX)
    fill_layout(layout, site, &trail);
}
