// Graphs and their nodes. The caller holds LOCK_STREAMS, except where a function says otherwise.
#pragma once

#include "api/ranges.h"
#include "graph/content.h"

struct node_list {
  struct node **items;
  size_t count, capacity;
};

struct node {
  struct handle handle;
  struct graph *graph;
  struct content content;
  struct node_list dependencies, dependents;
  struct range original; // In a clone: the address of the node that this is a copy of.
  bool is_disabled;
  bool may_dangle; // A capture may end although nothing depends on this node.
  // Scratch, for sorting, cloning and launching.
  size_t unmet;
  struct node *copy;
  struct command *command;
  volatile uint64_t *times;
};

// An instance, which is what a hipGraphExec_t points to, is a clone with another tag.
struct graph {
  struct handle handle;
  struct node_list nodes; // In an instance, each comes after its dependencies.
  struct range *originals;
  bool is_child, is_being_captured, was_instantiated;
  unsigned long long flags; // Of an instance.
};

void append_node(struct node_list *list, struct node *node);
bool has_node(const struct node_list *list, const struct node *node);
void clear_list(struct node_list *list);

struct graph *new_graph(void);
void free_graph(struct graph *graph);

// Takes over `content`.
struct node *add_node(struct graph *graph, const struct content *content,
                      const struct node_list *dependencies);
void remove_node(struct node *node);
void add_edge(struct node *from, struct node *to);
bool remove_edge(struct node *from, struct node *to);

// Lists each node after its dependencies. Fails, and lists nothing, if there is a cycle.
bool sort_nodes(const struct graph *graph, struct node_list *sorted);
// The clone's nodes are sorted. NULL if there is a cycle.
struct graph *clone_graph(const struct graph *graph);
// `original` is only compared, so it may have been destroyed. NULL if there is no such copy.
struct node *find_copy(const struct graph *clone, const void *original);
bool has_memory_nodes(const struct graph *graph);

hipError_t find_graph(struct graph **graph, hipGraph_t handle);
hipError_t find_instance(struct graph **instance, hipGraphExec_t handle);
hipError_t find_node(struct node **node, hipGraphNode_t handle);
// Finds an instance's copy of a node.
hipError_t find_in_instance(struct node **copy, hipGraphExec_t instance, hipGraphNode_t node);
// Checks that the handles are different nodes of the graph. `list` borrows the array.
hipError_t find_nodes(struct node_list *list, const struct graph *graph,
                      const hipGraphNode_t *handles, size_t count);

// Gives the nodes of `instance` the parameters of those of `graph`, or changes nothing. Returns a
// hipGraphExecUpdateResult, and the node of `graph` that is at fault if there is one.
int update_graph(struct graph *instance, const struct graph *graph, struct node **culprit);
