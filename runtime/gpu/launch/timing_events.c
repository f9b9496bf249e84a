// Times kernels on a card, by an event before each and one after it.
//
// Events are only ever asked for the time between them. HIP's calls that query or await one look at
// its stream, which may be gone or capturing by then.
#include "gpu/launch/timing_events.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/internal_alloc.h"
#include "base/reentrancy.h"
#include "format/schema_gpu.h"
#include "profile/record_queue.h"

#include <stdlib.h>

// The time between two events is a float, which is too coarse for more than a second or so.
enum { BATCH = 32, MAX_ORIGIN_AGE_MS = 1000 };

struct event_pair {
  struct event_pair *next;
  struct card *card;
  void *start, *stop, *stream;
  uint64_t dispatch, queued_ns;
};

struct card {
  struct card *next;
  struct api *api;
  int device;
  struct event_pair *first, *last, *spare;
  uint64_t launches;

  // Starts are measured from this pair's.
  struct event_pair *origin;
  int64_t origin_ns;
};

// Held across calls into the driver that do not wait. No stream's callback needs it.
static struct lock lock;
static struct card *_Atomic cards;
CLEAR_IN_CHILD(lock);
CLEAR_IN_CHILD(cards);

static void put_back(struct event_pair *pair) {
  pair->next = pair->card->spare;
  pair->card->spare = pair;
}

// No call gives the card's clock. But no kernel starts before it is launched, so the origin moves on
// whenever one seems to, and settles at the first launch that finds the card idle.
static bool write_time(struct card *card, struct event_pair *pair) {
  const struct api_calls *calls = &card->api->calls;
  float duration_ms = 0, start_ms = 0;
  int error = calls->elapsed_ms(&duration_ms, pair->start, pair->stop);
  if (!error && card->origin)
    error = calls->elapsed_ms(&start_ms, card->origin->start, pair->start);
  if (error == API_NOT_READY)
    return false;
  card->first = pair->next;
  if (error || duration_ms < 0) {
    put_back(pair);
    return true;
  }
  int64_t offset_ns = (int64_t)((double)start_ms * NS_PER_MS);
  if (!card->origin || card->origin_ns + offset_ns < (int64_t)pair->queued_ns)
    card->origin_ns = (int64_t)pair->queued_ns - offset_ns;
  struct prof_dispatch_time row = {pair->dispatch, card->origin_ns + offset_ns,
                                   (uint64_t)((double)duration_ms * NS_PER_MS)};
  profile_add(&(struct prof_record){PROF_DISPATCH_TIMES, PROF_ROWS(&row, 1)});
  if (card->origin && start_ms < MAX_ORIGIN_AGE_MS) {
    put_back(pair);
    return true;
  }
  if (card->origin)
    put_back(card->origin);
  card->origin = pair;
  card->origin_ns += offset_ns;
  return true;
}

// "Not ready" would take the place of an error that the program has yet to read.
static void collect(struct card *card, const struct own_calls *own) {
  while (!own->error_before && card->first && write_time(card, card->first))
    continue;
}

void timing_events_collect(void) {
  for (struct card *card = cards; card; card = card->next) {
    guarded_lock(&lock);
    if (card->first) {
      struct own_calls own = own_calls_begin(card->api, CURRENT_DEVICE);
      collect(card, &own);
      own_calls_end(&own);
    }
    guarded_unlock(&lock);
  }
}

static struct card *find_card(const struct api *api, int device) {
  struct card *card = cards;
  while (card && (card->api != api || card->device != device))
    card = card->next;
  return card;
}

// The exit handler comes after the driver has started, so it runs before the driver's own.
static struct card *add_card(struct api *api, int device) {
  struct card *card = internal_alloc(sizeof *card);
  if (!card)
    return NULL;
  *card = (struct card){cards, api, .device = device};
  cards = card;
  bool was_own_work = own_work_begin();
  atexit(timing_events_collect);
  own_work_end(was_own_work);
  return card;
}

static struct event_pair *take_pair(struct card *card) {
  struct event_pair *pair = card->spare ? card->spare : internal_alloc(sizeof *pair);
  if (!pair)
    return NULL;
  card->spare = pair->next;
  pair->card = card;
  const struct api_calls *calls = &card->api->calls;
  if (pair->stop || !(calls->create_event(&pair->start, 0) || calls->create_event(&pair->stop, 0)))
    return pair;
  internal_free(pair, sizeof *pair);
  return NULL;
}

static void count_launch(struct card *card, const struct own_calls *own) {
  card->launches++;
  if (card->launches % BATCH == 0)
    collect(card, own);
}

static void drop_pair(struct event_pair *pair) {
  guarded_lock(&lock);
  put_back(pair);
  guarded_unlock(&lock);
}

struct event_pair *timing_events_begin(struct api *api, int device, void *stream) {
  struct own_calls own = own_calls_begin(api, stream ? device : CURRENT_DEVICE);
  guarded_lock(&lock);
  struct card *card = find_card(api, device);
  if (!card)
    card = add_card(api, device);
  if (card)
    count_launch(card, &own);
  struct event_pair *pair = card ? take_pair(card) : NULL;
  guarded_unlock(&lock);
  if (pair) {
    // HIP's event calls take the legacy stream's handle for a pointer.
    pair->stream = stream == API_LEGACY_STREAM ? NULL : stream;
    pair->queued_ns = clock_ns();
  }
  if (pair && api->calls.record_event(pair->start, pair->stream)) {
    drop_pair(pair);
    pair = NULL;
  }
  own_calls_end(&own);
  return pair;
}

void timing_events_end(struct event_pair *pair, uint64_t dispatch, int error) {
  struct card *card = pair->card;
  if (!error) {
    struct own_calls own = own_calls_begin(card->api, CURRENT_DEVICE);
    error = card->api->calls.record_event(pair->stop, pair->stream);
    own_calls_end(&own);
  }
  if (error) {
    drop_pair(pair);
    return;
  }
  pair->dispatch = dispatch;
  pair->next = NULL;
  guarded_lock(&lock);
  if (card->first)
    card->last->next = pair;
  else
    card->first = pair;
  card->last = pair;
  guarded_unlock(&lock);
}

static void free_pairs(struct event_pair *pair) {
  while (pair) {
    struct event_pair *next = pair->next;
    internal_free(pair, sizeof *pair);
    pair = next;
  }
}

void timing_events_forget(struct api *api, int device) {
  guarded_lock(&lock);
  struct card *card = find_card(api, device);
  if (card) {
    if (card->origin)
      put_back(card->origin);
    free_pairs(card->first);
    free_pairs(card->spare);
    card->first = card->spare = card->origin = NULL;
  }
  guarded_unlock(&lock);
}
