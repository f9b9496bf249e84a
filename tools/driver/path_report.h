// After a link: which of a file's call paths the program follows, and why not the others.
#pragma once

#include "abi/call_paths.h"
#include "request.h"

struct path_report {
  const char *flag, *file;
  const char *outcome, *lack; // Such as "cold bytes get their hint" and "no hint".
  const char *if_empty;       // What to say of a file that chooses nothing.
  const char *if_none;        // And of a program that follows none of its paths.
  // Why only the calls of operator new can be served, or NULL.
  const char *only_new_because;
};

void report_paths(const struct request *request, struct path_reader reader,
                  const struct path_report *report);
