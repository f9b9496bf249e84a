// Our own copy of what a graph does, with a step for each node. These functions need own_calls.
#pragma once

#include "gpu/graph/calls.h"
#include "stacks/unwind.h"

enum step_kind {
  STEP_UNKNOWN, // It may do anything to any buffer.
  STEP_NOTHING,
  STEP_KERNEL,
  STEP_TRANSFER,
  STEP_ALLOCATE,
  STEP_FREE,
  STEP_CHILD,
};

struct kernel_step {
  struct kernel_params params; // The program's. Only an instrumented kernel has its arguments.
  bool is_instrumented;
  struct array values, pointers;
  void *extra[5];
  void *stand_in;   // In a child graph: this node in our copy of that.
  bool holds_clone; // The node is set to launch a counting clone.
};

struct step {
  enum step_kind kind;
  void *node; // In the graph that was instantiated. NULL once it is destroyed.
  bool is_disabled;
  union {
    struct kernel_step *kernel;
    struct transfer transfer;
    struct {
      void *address;
      uint64_t bytes;
      struct stack *stack; // NULL if it is not known.
    } memory;
    struct {
      struct steps *steps;
      // A kernel in a child graph can be changed only by replacing the whole child, with this copy.
      // NULL if it has no instrumented kernel, and in a child of a child.
      void *copy;
    } child;
  };
  struct launch *launch; // While its graph is being launched.
};

struct steps {
  size_t count;
  uint64_t shape;      // A hash of the nodes' types and dependencies.
  size_t *order;       // Indexes of `items`, each after those that it depends on.
  struct step items[]; // As the runtime lists the nodes, which is how an update pairs them.
};

// NULL if the graph cannot be read.
struct steps *steps_read(struct api *api, void *graph);
void steps_free(struct api *api, struct steps *steps);

// From the parameters of a node, in the runtime's struct for that type. For a child they are its graph.
struct step step_from_params(struct api *api, enum node_type type, const void *params);
void step_clear(struct api *api, struct step *step);

// After an update, `newer` is still known by the nodes of `older`. Returns false if the two graphs
// were not built alike, so that it is not certain how the runtime paired them.
bool step_take_place(struct step *newer, const struct step *older);
bool steps_take_place(struct steps *newer, const struct steps *older);

bool steps_have_instrumented_kernel(const struct steps *steps);
