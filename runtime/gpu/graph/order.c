// A depth-first sort with no recursion, since a captured graph is one long chain.
#include "gpu/graph/order.h"

#include "base/hash_table.h"

struct vertex {
  size_t next_edge, end_edge; // Its dependencies that are still to be visited.
  struct vertex *dependent;   // From which it was reached.
  bool is_reached;
};

struct sorter {
  struct array vertices;
  struct array edges; // Of struct vertex *.
  struct hash_table by_node;
  uint64_t hash;
};

static bool add_edges(struct sorter *sorter, const struct graph_calls *calls, void *node,
                      struct vertex *vertex) {
  struct array found = {0};
  bool is_whole = node_dependencies(calls, node, &found);
  vertex->next_edge = sorter->edges.count;
  for (size_t i = 0; is_whole && i < found.count; i++) {
    struct vertex *dependency = hash_table_get(&sorter->by_node, ((uintptr_t *)found.items)[i]);
    struct vertex **edge = dependency ? array_grow(&sorter->edges, sizeof *edge, 1) : NULL;
    is_whole = edge;
    if (edge) {
      *edge = dependency;
      sorter->hash =
          hash_step(sorter->hash, dependency - (struct vertex *)sorter->vertices.items + 2);
    }
  }
  vertex->end_edge = sorter->edges.count;
  sorter->hash = hash_step(sorter->hash, 1);
  array_release(&found);
  return is_whole;
}

static size_t *visit(struct sorter *sorter, struct vertex *vertex, size_t *order) {
  struct vertex **edges = sorter->edges.items;
  vertex->is_reached = true;
  while (vertex) {
    if (vertex->next_edge == vertex->end_edge) {
      *order++ = vertex - (struct vertex *)sorter->vertices.items;
      vertex = vertex->dependent;
      continue;
    }
    struct vertex *dependency = edges[vertex->next_edge++];
    if (!dependency->is_reached) {
      dependency->is_reached = true;
      dependency->dependent = vertex;
      vertex = dependency;
    }
  }
  return order;
}

bool order_nodes(const struct graph_calls *calls, const struct array *nodes, size_t *order,
                 uint64_t *edges_hash) {
  struct sorter sorter = {0};
  void **handles = nodes->items;
  struct vertex *vertices = array_grow(&sorter.vertices, sizeof *vertices, nodes->count);
  bool is_whole = vertices;
  for (size_t i = 0; is_whole && i < nodes->count; i++)
    is_whole = hash_table_put(&sorter.by_node, (uintptr_t)handles[i], &vertices[i]);
  for (size_t i = 0; is_whole && i < nodes->count; i++)
    is_whole = add_edges(&sorter, calls, handles[i], &vertices[i]);
  for (size_t i = 0; is_whole && i < nodes->count; i++)
    if (!vertices[i].is_reached)
      order = visit(&sorter, &vertices[i], order);
  *edges_hash = sorter.hash;
  array_release(&sorter.vertices);
  array_release(&sorter.edges);
  hash_table_release(&sorter.by_node);
  return is_whole;
}
