// Prints sites with their callers below them, and those callers' callers.
#include "analysis/sites.h"
#include "view/parts.h"
#include "view/selection.h"

enum { DEFAULT_BRANCHES = 8, MAX_INDENT = 60 };

// A branch with less than this share of its space's sum is left out, unless --top is given.
static const double negligible = 0.01;

struct tree {
  struct table *table;
  const struct measure *measure;
  uint64_t total;
};

static void add_row(const struct tree *tree, uint64_t value, size_t level, const char *text) {
  table_text(tree->table, tree->measure->text(value));
  table_text(tree->table, percent(value, tree->total));
  table_cell(tree->table, "%*s%s%s", (int)MIN(2 * level, MAX_INDENT), "", level ? "< " : "", text);
}

static void add_branches(const struct tree *tree, const GPtrArray *contexts, size_t level) {
  g_autoptr(GPtrArray) branches = group_by_frame(contexts, level, tree->measure);
  size_t shown = 0, rest = 0;
  uint64_t rest_value = 0;
  EACH_POINTER (struct site, branch, branches) {
    uint64_t value = measure_value(tree->measure, &branch->sum);
    if (!value)
      continue;
    if (shown >= row_limit(value < negligible * tree->total ? 0 : DEFAULT_BRANCHES)) {
      rest++;
      rest_value += value;
      continue;
    }
    shown++;
    g_autofree char *frame = frame_text(branch->frame);
    const char *label = branch->sum.label && !level ? context_name(&branch->sum) : NULL;
    g_autofree char *text = g_strjoin(" ", frame, label, NULL);
    add_row(tree, value, level, text);
    add_branches(tree, branch->members, level + 1);
  }
  if (rest)
    add_row(tree, rest_value, level, counted(rest, level ? "other caller" : "other site").text);
}

void print_tree(const GPtrArray *contexts, const struct measure *measure) {
  for (unsigned space = 0; space < PROF_SPACES; space++) {
    struct tree tree = {.measure = measure};
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    EACH_POINTER (struct context, context, contexts) {
      if (context->space != space)
        continue;
      g_ptr_array_add(own, context);
      tree.total += measure_value(measure, context);
    }
    if (!tree.total)
      continue;
    print(BOLD, "\nSites and their callers in %s memory, by %s\n", space_names[space],
          measure->meaning);
    tree.table = table_new(">|>|@");
    add_branches(&tree, own, 0);
    table_print(tree.table);
  }
}
