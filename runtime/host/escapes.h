// Notes the blocks that code may use without counting, so that nobody calls them unused or unread.
#pragma once

#include "heap/chunk.h"

ALWAYS_INLINE void note_escape(struct heap_block block) {
  const struct context_stats *stats = header_stats(block.header);
  if (stats && UNLIKELY(!(stats->context->flags & PROF_ESCAPED)))
    stats->context->flags |= PROF_ESCAPED;
}
