// Prints rows of text in aligned columns.
#include "support/table.h"

#include <string.h>

struct table {
  char **columns;
  size_t column_count;
  GPtrArray *cells; // Row by row, the header first.
  size_t first_row; // 1 when there is no header to show.
};

struct table *table_new(const char *header) {
  struct table *table = g_new0(struct table, 1);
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
