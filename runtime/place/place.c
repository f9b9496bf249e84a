// Allocates the placed buffers, and remembers them until they are freed.
#include "place.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

// Both runtimes have these numbers.
enum { HOST_PORTABLE = 1, HOST_MAPPED = 2 };

struct placed {
  void *address; // As kernels and the program know it.
  void *host_address;
  const struct runtime_names *names;
  int device;
};

PER_THREAD uint64_t place_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

// A search that fails leaves a message, which the program must not find with dlerror.
void *next_function(const char *name) {
  void *found = dlsym(RTLD_NEXT, name);
  if (!found)
    dlerror();
  return found;
}

static int compare(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const struct placed *)left)->address;
  uintptr_t b = (uintptr_t)((const struct placed *)right)->address;
  return (a > b) - (a < b);
}

// The caller frees the result.
static struct placed *take(void *address) {
  pthread_mutex_lock(&lock);
  struct placed **node =
      (struct placed **)tfind(&(struct placed){.address = address}, &tree, compare);
  struct placed *buffer = node ? *node : NULL;
  if (buffer)
    tdelete(buffer, &tree, compare);
  pthread_mutex_unlock(&lock);
  return buffer;
}

static bool remember(struct placed buffer) {
  struct placed *copy = malloc(sizeof *copy);
  if (!copy)
    return false;
  *copy = buffer;
  free(take(buffer.address)); // One that was freed behind our back.
  pthread_mutex_lock(&lock);
  bool is_kept = tsearch(copy, &tree, compare);
  pthread_mutex_unlock(&lock);
  if (!is_kept)
    free(copy);
  return is_kept;
}

bool is_placed(void *address) {
  pthread_mutex_lock(&lock);
  bool found = tfind(&(struct placed){.address = address}, &tree, compare);
  pthread_mutex_unlock(&lock);
  return found;
}

static int current_device(const struct runtime_names *names) {
  int (*get_device)(int *) = next_function(names->get_device);
  int device = 0;
  if (get_device)
    get_device(&device);
  return device;
}

static bool allocate(const struct runtime_names *names, void **out, size_t bytes) {
  int (*host_alloc)(void **, size_t, unsigned) = next_function(names->host_alloc);
  int (*device_view)(void **, void *, unsigned) = next_function(names->device_view);
  int (*host_free)(void *) = next_function(names->host_free);
  struct placed buffer = {.names = names, .device = current_device(names)};
  if (!host_alloc || !device_view || !host_free ||
      host_alloc(&buffer.host_address, bytes, HOST_PORTABLE | HOST_MAPPED) != 0)
    return false;
  if (device_view(&buffer.address, buffer.host_address, 0) != 0 || !remember(buffer)) {
    host_free(buffer.host_address);
    return false;
  }
  *out = buffer.address;
  return true;
}

bool place_buffer(const struct runtime_names *names, void **out, size_t bytes) {
  int (*peek_error)(void) = next_function(names->peek_error);
  int (*take_error)(void) = next_function(names->take_error);
  if (!out || !bytes || !peek_error || !take_error)
    return false;
  bool had_error = peek_error();
  bool is_done = allocate(names, out, bytes);
  if (!is_done && !had_error) // The program made no call that failed.
    take_error();
  return is_done;
}

bool free_placed(const struct runtime_names *names, void *address, int *result) {
  struct placed *buffer = take(address);
  if (!buffer)
    return false;
  int (*host_free)(void *) = next_function(names->host_free);
  *result = host_free(buffer->host_address);
  if (*result != 0) // As during a capture; the program may try again.
    remember(*buffer);
  free(buffer);
  return true;
}

struct reset {
  const struct runtime_names *names;
  int device;
  void *survivors;
};

static void sort_out(const void *node, VISIT order, void *data) {
  struct reset *reset = data;
  struct placed *buffer = *(struct placed *const *)node;
  if (order != postorder && order != leaf)
    return;
  bool is_gone = buffer->names == reset->names && buffer->device == reset->device;
  if (is_gone || !tsearch(buffer, &reset->survivors, compare))
    free(buffer);
}

static void leave_alone(void *buffer) {
  (void)buffer;
}

void forget_placed(const struct runtime_names *names) {
  struct reset reset = {names, current_device(names), NULL};
  pthread_mutex_lock(&lock);
  twalk_r(tree, sort_out, &reset);
  tdestroy(tree, leave_alone);
  tree = reset.survivors;
  pthread_mutex_unlock(&lock);
}
