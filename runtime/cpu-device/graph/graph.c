// The structure of a graph: its nodes, its edges, their order and copies of them.
#include "graph/graph.h"

void append_node(struct node_list *list, struct node *node) {
  list->items = own_grow(list->items, &list->capacity, list->count + 1, sizeof(struct node *));
  list->items[list->count++] = node;
}

static size_t index_of(const struct node_list *list, const struct node *node) {
  size_t index = 0;
  while (index < list->count && list->items[index] != node)
    ++index;
  return index;
}

bool has_node(const struct node_list *list, const struct node *node) {
  return index_of(list, node) < list->count;
}

static bool take_out(struct node_list *list, const struct node *node) {
  size_t index = index_of(list, node);
  if (index == list->count)
    return false;
  --list->count;
  copy_bytes(&list->items[index], &list->items[index + 1],
             (list->count - index) * sizeof(struct node *));
  return true;
}

void clear_list(struct node_list *list) {
  own_free(list->items, list->capacity * sizeof(struct node *));
  *list = (struct node_list){0};
}

struct graph *new_graph(void) {
  struct graph *graph = own_alloc(sizeof *graph);
  graph->handle.tag = GRAPH;
  return graph;
}

static void free_node(struct node *node) {
  free_content(&node->content);
  clear_list(&node->dependencies);
  clear_list(&node->dependents);
  own_free(node, sizeof *node);
}

void free_graph(struct graph *graph) {
  for (size_t i = 0; i < graph->nodes.count; ++i)
    free_node(graph->nodes.items[i]);
  clear_list(&graph->nodes);
  own_free(graph, sizeof *graph);
}

void add_edge(struct node *from, struct node *to) {
  append_node(&from->dependents, to);
  append_node(&to->dependencies, from);
}

bool remove_edge(struct node *from, struct node *to) {
  return take_out(&from->dependents, to) && take_out(&to->dependencies, from);
}

struct node *add_node(struct graph *graph, const struct content *content,
                      const struct node_list *dependencies) {
  struct node *node = own_alloc(sizeof *node);
  node->handle.tag = NODE;
  node->graph = graph;
  node->content = *content;
  node->may_dangle = true;
  append_node(&graph->nodes, node);
  for (size_t i = 0; i < dependencies->count; ++i)
    add_edge(dependencies->items[i], node);
  return node;
}

void remove_node(struct node *node) {
  while (node->dependencies.count)
    remove_edge(node->dependencies.items[0], node);
  while (node->dependents.count)
    remove_edge(node, node->dependents.items[0]);
  if (node->original.bytes)
    remove_range(&node->graph->originals, &node->original);
  take_out(&node->graph->nodes, node);
  free_node(node);
}

bool sort_nodes(const struct graph *graph, struct node_list *sorted) {
  *sorted = (struct node_list){0};
  for (size_t i = 0; i < graph->nodes.count; ++i) {
    struct node *node = graph->nodes.items[i];
    node->unmet = node->dependencies.count;
    if (!node->unmet)
      append_node(sorted, node);
  }
  for (size_t done = 0; done < sorted->count; ++done) {
    const struct node_list *dependents = &sorted->items[done]->dependents;
    for (size_t i = 0; i < dependents->count; ++i) {
      --dependents->items[i]->unmet;
      if (!dependents->items[i]->unmet)
        append_node(sorted, dependents->items[i]);
    }
  }
  if (sorted->count == graph->nodes.count)
    return true;
  clear_list(sorted);
  return false;
}

static bool clone_node(struct graph *clone, struct node *node) {
  struct content content;
  if (!copy_content(&content, &node->content))
    return false;
  struct node *copy = add_node(clone, &content, &(struct node_list){0});
  node->copy = copy;
  copy->is_disabled = node->is_disabled;
  copy->original = (struct range){.start = (uintptr_t)node, .bytes = 1};
  add_range(&clone->originals, &copy->original);
  for (size_t i = 0; i < node->dependencies.count; ++i)
    add_edge(node->dependencies.items[i]->copy, copy);
  return true;
}

struct graph *clone_graph(const struct graph *graph) {
  struct node_list sorted;
  bool is_whole = sort_nodes(graph, &sorted);
  struct graph *clone = new_graph();
  for (size_t i = 0; is_whole && i < sorted.count; ++i)
    is_whole = clone_node(clone, sorted.items[i]);
  clear_list(&sorted);
  if (is_whole)
    return clone;
  free_graph(clone);
  return NULL;
}

struct node *find_copy(const struct graph *clone, const void *original) {
  struct range *found = find_range(clone->originals, (uintptr_t)original, 1);
  return found ? (struct node *)((char *)found - offsetof(struct node, original)) : NULL;
}

bool has_memory_nodes(const struct graph *graph) {
  for (size_t i = 0; i < graph->nodes.count; ++i)
    if (graph->nodes.items[i]->content.block)
      return true;
  return false;
}

hipError_t find_graph(struct graph **graph, hipGraph_t handle) {
  REQUIRE(is_a(GRAPH, handle), hipErrorInvalidValue);
  *graph = (struct graph *)handle;
  return hipSuccess;
}

hipError_t find_instance(struct graph **instance, hipGraphExec_t handle) {
  REQUIRE(is_a(INSTANCE, handle), hipErrorInvalidValue);
  *instance = (struct graph *)handle;
  return hipSuccess;
}

hipError_t find_node(struct node **node, hipGraphNode_t handle) {
  REQUIRE(is_a(NODE, handle), hipErrorInvalidValue);
  *node = (struct node *)handle;
  return hipSuccess;
}

// As in ROCm, the node must still exist, and be none of a child graph.
hipError_t find_in_instance(struct node **copy, hipGraphExec_t instance, hipGraphNode_t node) {
  REQUIRE(is_a(INSTANCE, instance) && is_a(NODE, node), hipErrorInvalidValue);
  *copy = find_copy((struct graph *)instance, node);
  REQUIRE(*copy, hipErrorInvalidValue);
  return hipSuccess;
}

hipError_t find_nodes(struct node_list *list, const struct graph *graph,
                      const hipGraphNode_t *handles, size_t count) {
  REQUIRE(handles || !count, hipErrorInvalidValue);
  *list = (struct node_list){.items = (struct node **)handles};
  for (; list->count < count; ++list->count) {
    const struct node *node = list->items[list->count];
    REQUIRE(is_a(NODE, node) && node->graph == graph && !has_node(list, node),
            hipErrorInvalidValue);
  }
  return hipSuccess;
}
