// A singly linked list that threads and signal handlers may push to, and walk, without a lock.
#pragma once

#include <stdatomic.h>

// `head` points to an _Atomic pointer, and `link` names the node's member for the next node. A node
// never leaves alone: only the whole list may be taken, with atomic_exchange.
#define ATOMIC_LIST_PUSH(head, node, link)                                                         \
  do {                                                                                             \
    (node)->link = atomic_load(head);                                                              \
  } while (!atomic_compare_exchange_weak(head, &(node)->link, node))
