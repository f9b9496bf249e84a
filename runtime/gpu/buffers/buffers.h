// The blocks that kernels can reach, by address. Callers hold gpu_lock, except where noted.
#pragma once

#include "base/range_set.h"
#include "blocks/tracked_block.h"
#include "gpu/buffers/buffer_usage.h"

#include <sys/queue.h>

// What an unmeasured launch or copy can make unknown.
enum buffer_figure { BUFFER_ACCESSES, BUFFER_COPIES, BUFFER_FIGURES };

struct buffer {
  struct range_node range; // First, so that the pointers convert.
  struct range_node *children;
  struct block *block;
  struct buffer *parent; // For a pool's sub-block.
  struct api *api;
  int device;
  const void *context; // libcuda's, if the buffer ends with it.
  unsigned references;
  bool is_freed;   // It is kept only so that detail builds can see uses after the free.
  bool may_adjoin; // One pointer may reach both it and another buffer.
  bool is_unknown[BUFFER_FIGURES];
  TAILQ_ENTRY(buffer) still_known[BUFFER_FIGURES];

  // The versions of the set of buffers in which these happened; UINT64_MAX until they do.
  uint64_t added_at, freed_at, removed_at;
  uint64_t child_removed_at; // The last time; 0 before the first.
  STAILQ_ENTRY(buffer) by_removal;

  size_t scratch_index; // For one pass over some buffers. It is 0 whenever the lock is free.

  // For host_use.c.
  uint32_t samples_left;
  bool is_watched, was_sampled;
  uint64_t host_accesses; // At the last sample.
  TAILQ_ENTRY(buffer) watched;

  struct buffer_usage usage;
};

// The block observer. They take the lock.
void buffers_block_opened(struct block *block);
void buffers_block_closing(struct block *block);
void buffers_block_labelled(struct block *block);

void buffer_release(struct buffer *buffer);

// The innermost buffer at `address`, or NULL. `*end` gets the address where that changes. The
// first leaves out those that are freed.
struct buffer *buffer_at(uintptr_t address, uintptr_t *end);
struct buffer *buffer_or_freed_at(uintptr_t address, uintptr_t *end);

// What takes its buffers with it: a runtime's device, or with no `api` one of libcuda's contexts.
struct buffer_owner {
  const struct api *api;
  int device;
  const void *context;
};
bool buffer_belongs_to(const struct buffer *buffer, struct buffer_owner owner);
// Any of its allocations, or NULL.
struct buffer *buffer_of_owner(struct buffer_owner owner);

size_t buffer_count(void);

void buffer_note_adjoining(struct buffer *buffer);

// Whether one pointer may reach several buffers, as in a pool.
bool buffers_may_share_pointers(void);

// The buffers as they were at a launch, whose counts may come after some have gone.
struct buffer_view {
  uint64_t version;
  TAILQ_ENTRY(buffer_view) by_age;
};

// No buffer in a view is released while that is open.
void buffer_view_open(struct buffer_view *view);
void buffer_view_close(struct buffer_view *view);
struct buffer *buffer_in_view(const struct buffer_view *view, uintptr_t address);

// Its counts may now be too low, and nothing may be concluded from its uses.
void buffer_mark_unmeasured(struct buffer *buffer);
void buffers_mark_all_unmeasured(bool copies_too);
void buffers_mark_view_unmeasured(const struct buffer_view *view);

// Makes the last few freed allocations stay, or lets them go.
void buffers_keep_freed(void);
void buffers_forget_freed(void);
