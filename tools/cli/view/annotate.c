// Prints source code with each line's traffic in the margin, and under it what the line touched.
#include "view/annotate.h"

#include "source_lookup/questions.h"
#include "support/lines.h"
#include "view/parts.h"
#include "view/selection.h"

enum { AROUND = 3, COUNT_WIDTH = 14, BYTES_WIDTH = 9, TEXT_WIDTH = 160, DEFAULT_ALLOCATIONS = 4 };
enum { MARGIN_WIDTH = 2 * (COUNT_WIDTH + 1 + BYTES_WIDTH + 1) };

struct listing {
  char **lines; // NULL if the file cannot be shown.
  size_t count;
  size_t next; // The first line that has not been printed.
};

static void print_margin(enum style style, const struct prof_traffic *traffic) {
  print(style, "%*s %*s %*s %*s ", COUNT_WIDTH, traffic->reads ? grouped(traffic->reads).text : "",
        BYTES_WIDTH, traffic->reads ? human_bytes(traffic->bytes_read).text : "", COUNT_WIDTH,
        traffic->writes ? grouped(traffic->writes).text : "", BYTES_WIDTH,
        traffic->writes ? human_bytes(traffic->bytes_written).text : "");
}

static void print_line(struct listing *listing, size_t number, const struct prof_traffic *traffic) {
  g_autofree char *text =
      shortened(number <= listing->count ? listing->lines[number - 1] : "", TEXT_WIDTH);
  print_margin(BOLD, traffic);
  print(PLAIN, "%5zu | %s\n", number, text);
  listing->next = number + 1;
}

static void print_plain_lines(struct listing *listing, size_t first, size_t end) {
  end = MIN(end, listing->count + 1);
  if (first > listing->next && listing->next > 1 && first < end)
    print(DIM, "%*s  ...\n", MARGIN_WIDTH, "");
  for (size_t number = MAX(first, listing->next); number < end; number++)
    print_line(listing, number, &(struct prof_traffic){0});
}

// A pool's blocks lie in others, whose traffic has theirs. Shared memory is no traffic to memory.
static struct prof_traffic line_traffic(const struct line_use *first, const struct line_use *end) {
  struct prof_traffic sum = {0};
  for (const struct line_use *use = first; use < end; use++) {
    enum prof_space space = use->context->space;
    if (space == selected_space() || (space != PROF_POOL && space != PROF_SHARED))
      traffic_add(&sum, &use->counts.traffic);
  }
  return sum;
}

static void print_allocations(struct line_use *first, struct line_use *end) {
  size_t count = end - first, limit = row_limit(DEFAULT_ALLOCATIONS);
  qsort(first, count, sizeof *first, compare_by_bytes);
  for (const struct line_use *use = first; use < first + MIN(count, limit); use++) {
    g_autofree char *text = context_text(use->context, 0);
    print_margin(DIM, &use->counts.traffic);
    print(DIM, "      = %s ", space_text(use->context).text);
    print(LOCATION, "%s", text);
    print(DIM, "%s\n", has_whole_traffic(use->context, use->side) ? "" : " (at least)");
  }
  if (count > limit)
    print(DIM, "%*s      = and %s (--top 0 shows all)\n", MARGIN_WIDTH, "",
          counted(count - limit, "more allocation").text);
}

static const char *file_of(const struct line_use *use) {
  return use->frame ? use->frame->file : "";
}

static void print_place(struct listing *listing, struct line_use *first, struct line_use *end) {
  struct prof_traffic traffic = line_traffic(first, end);
  size_t number = first->frame ? first->frame->line : 0;
  if (number) {
    print_plain_lines(listing, listing->next,
                      listing->next > 1 ? MIN(listing->next + AROUND, number) : 0);
    print_plain_lines(listing, number - MIN(number - 1, AROUND), number);
    print_line(listing, number, &traffic);
  } else {
    g_autofree char *text = line_text(first->frame);
    print_margin(BOLD, &traffic);
    print(PLAIN, "      | %s\n", text);
  }
  print_allocations(first, end);
}

static void print_file(const struct profile *profile, struct line_use *first,
                       struct line_use *end) {
  const char *file = file_of(first);
  bool may_show = may_read_sources() && is_unchanged_since_run(profile, file);
  g_auto(GStrv) lines = may_show ? read_source_lines(file) : NULL;
  struct listing listing = {lines, lines ? g_strv_length(lines) : 0, 1};
  print(BOLD, "\n%s", *file ? file : "Code with no source");
  print(DIM, "%s\n",
        lines || !*file || !may_read_sources() ? ""
                                               : " (it is gone, or was changed after the run)");
  print(DIM, "%*s %*s %*s %*s\n", COUNT_WIDTH, "reads", BYTES_WIDTH, "bytes", COUNT_WIDTH, "writes",
        BYTES_WIDTH, "bytes");
  for (struct line_use *next = first; first < end; first = next) {
    while (next < end && compare_lines(first, next) == 0)
      next++;
    print_place(&listing, first, next);
  }
  if (listing.next > 1)
    print_plain_lines(&listing, listing.next, listing.next + AROUND);
}

void print_annotated(const struct profile *profile, GArray *uses) {
  g_array_sort(uses, compare_lines);
  struct line_use *first = (struct line_use *)uses->data, *end = first + uses->len;
  for (struct line_use *next = first; first < end; first = next) {
    while (next < end && g_str_equal(file_of(first), file_of(next)))
      next++;
    print_file(profile, first, next);
  }
}
