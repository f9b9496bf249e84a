// Prints rows of text in aligned columns.
#include "support/table.h"

#include "support/arrays.h"

#include <stdlib.h>
#include <string.h>

struct distinct_cell {
  size_t index;
  const void *subject;
  unsigned group;
  cell_detail *detail;
};

struct table {
  GArray *distinct_cells;
  char **columns;
  size_t column_count;
  GPtrArray *cells; // Row by row, the header first.
  size_t first_row; // 1 when there is no header to show.
};

struct table *table_new(const char *header) {
  struct table *table = g_new0(struct table, 1);
  table->distinct_cells = NEW_ARRAY(struct distinct_cell);
  table->columns = g_strsplit(header, "|", -1);
  table->column_count = g_strv_length(table->columns);
  table->cells = g_ptr_array_new_with_free_func(g_free);
  table->first_row = strspn(header, "|>@") == strlen(header);
  for (char **column = table->columns; *column; column++)
    table_cell(table, "%s", *column + strspn(*column, ">@"));
  return table;
}

void table_cell(struct table *table, const char *format, ...) {
  g_autofree char *text = FORMAT_ARGUMENTS(format);
  g_ptr_array_add(table->cells, printable(text));
}

void table_text(struct table *table, struct short_text cell) {
  table_cell(table, "%s", cell.text);
}

void table_distinguish(struct table *table, const void *subject, unsigned group,
                       cell_detail *detail) {
  struct distinct_cell cell = {table->cells->len - 1, subject, group, detail};
  g_array_append_val(table->distinct_cells, cell);
}

static int compare_cells(const void *left, const void *right, void *texts) {
  const struct distinct_cell *a = left, *b = right;
  char **text = texts;
  return a->group != b->group ? COMPARE(a->group, b->group)
                              : strcmp(text[a->index], text[b->index]);
}

// Adds the details of one level to cells that are alike, if those differ. False if none has any.
static bool add_details(struct table *table, const struct distinct_cell *cells, size_t count,
                        size_t level) {
  g_autoptr(GPtrArray) details = g_ptr_array_new_with_free_func(g_free);
  bool has_any = false, differ = false;
  for (size_t i = 0; i < count; i++) {
    g_ptr_array_add(details, cells[i].detail(cells[i].subject, level));
    has_any |= details->pdata[i] != NULL;
    differ |= g_strcmp0(details->pdata[i], details->pdata[0]) != 0;
  }
  for (size_t i = 0; differ && i < count; i++) {
    g_autofree char *old = table->cells->pdata[cells[i].index];
    g_autofree char *more = printable(details->pdata[i] ? details->pdata[i] : "");
    table->cells->pdata[cells[i].index] = g_strconcat(old, more, NULL);
  }
  return has_any;
}

static void distinguish_cells(struct table *table, struct distinct_cell *cells, size_t count,
                              size_t level) {
  void *texts = table->cells->pdata;
  qsort_r(cells, count, sizeof *cells, compare_cells, texts);
  for (size_t first = 0, end; first < count; first = end) {
    for (end = first + 1; end < count && compare_cells(&cells[first], &cells[end], texts) == 0;)
      end++;
    if (end - first > 1 && add_details(table, cells + first, end - first, level))
      distinguish_cells(table, cells + first, end - first, level + 1);
  }
}

static const char *cell_at(const struct table *table, size_t row, size_t column) {
  return table->cells->pdata[row * table->column_count + column];
}

// Returns 0 for a column that is empty below its header.
static int column_width(const struct table *table, size_t row_count, size_t column) {
  long width = 0;
  for (size_t row = 1; row < row_count; row++)
    width = MAX(width, g_utf8_strlen(cell_at(table, row, column), -1));
  return width ? MAX(width, (long)strlen(cell_at(table, 0, column))) : 0;
}

static enum style cell_style(const struct table *table, size_t row, size_t column) {
  if (row == 0)
    return DIM;
  return table->columns[column][0] == '@' ? LOCATION : PLAIN;
}

static void print_row(const struct table *table, size_t row, const int *widths) {
  int blanks = 0; // Printed only before the next cell, so that no line ends in spaces.
  for (size_t column = 0; column < table->column_count; column++) {
    if (!widths[column])
      continue;
    const char *cell = cell_at(table, row, column);
    bool aligns_right = table->columns[column][0] == '>';
    int padding = widths[column] - g_utf8_strlen(cell, -1);
    blanks += 2 + (aligns_right ? padding : 0);
    if (*cell) {
      print(cell_style(table, row, column), "%*s%s", blanks, "", cell);
      blanks = 0;
    }
    blanks += aligns_right ? 0 : padding;
  }
  print(PLAIN, "\n");
}

void table_print(struct table *table) {
  GArray *distinct = table->distinct_cells;
  if (distinct->len)
    distinguish_cells(table, (struct distinct_cell *)distinct->data, distinct->len, 0);
  g_array_unref(distinct);
  size_t row_count = table->cells->len / table->column_count;
  int *widths = g_new0(int, table->column_count);
  for (size_t column = 0; column < table->column_count; column++)
    widths[column] = column_width(table, row_count, column);
  for (size_t row = table->first_row; row_count > 1 && row < row_count; row++)
    print_row(table, row, widths);
  g_free(widths);
  g_strfreev(table->columns);
  g_ptr_array_unref(table->cells);
  g_free(table);
}
