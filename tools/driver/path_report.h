// After a link: which of a file's call paths the program follows, and why not the others.
#pragma once

#include "abi/call_paths.h"
#include "request.h"

struct path_report {
  const char *flag, *file;
  const char *outcome, *lack; // Such as "cold bytes get their hint" and "no hint".
  const char *if_empty;       // What to say of a file that chooses nothing.
  const char *if_none;        // And of a program that follows none of its paths.
  const char *if_changed;     // And of a function that lacks a listed call; or NULL.
  // Why our library does not get the calls that allocate, or NULL. Calls of operator new pass their
  // hint themselves.
  const char *why_unseen;
};

void report_paths(const struct request *request, struct path_reader reader,
                  const struct path_report *report);
