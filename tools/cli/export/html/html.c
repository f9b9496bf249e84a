// Exports one web page that needs no network: the files in page/, and the profile's data.
#include "export/export.h"
#include "export/html/data.h"
#include "source_lookup/sources.h"

#include <string.h>

extern const char html_page[], html_style[], html_script[];

// Writes the page up to `marker`, and returns what follows it.
static const char *write_up_to(const char *page, const char *marker, FILE *out) {
  const char *at = strstr(page, marker);
  fwrite(page, 1, at - page, out);
  return at + strlen(marker);
}

static void write_html(const struct profile *profile, FILE *out) {
  name_variables(profile);
  const char *rest = write_up_to(html_page, "@STYLE@", out);
  fputs(html_style, out);
  rest = write_up_to(rest, "@DATA@", out);
  write_page_data(profile, out);
  rest = write_up_to(rest, "@SCRIPT@", out);
  fputs(html_script, out);
  fputs(rest, out);
}

const struct exporter html_exporter = {
    .name = "html",
    .description = "one offline page: timeline, flame graph, kernels, findings",
    .write = write_html};
