// The commands. To add one, write it in a file of its own and give it a row in command.c.
// Its --help and its part of the man page are made from what it declares here.
#pragma once

#include "model/profile.h"
#include "support/message.h"

struct example {
  const char *arguments, *effect;
};

struct command {
  const char *name;
  const char *operands; // Such as "PROFILE...".
  const char *summary;  // One line.
  const char *details;  // A paragraph.
  // Use G_OPTION_ARG_FILENAME for all text: it takes any bytes in any locale.
  const GOptionEntry *options;
  void (*add_options)(GArray *entries); // For options that come from a table. May be NULL.
  char *(*more_details)(void);          // Lines of "NAME\tMEANING" from a table. May be NULL.
  struct example examples[4];
  bool runs_a_program; // Its operands are a program and its arguments, not profiles.
  int (*run)(char **operands);
};

// Ends with NULL.
extern const struct command *const commands[];

// A new array of GOptionEntry: the command's own, then those of all that read profiles.
GArray *command_options(const struct command *command);
void append_options(GArray *entries, const GOptionEntry *options);

void print_usage(FILE *out);
void print_help(const struct command *command);
void print_man_page(void);
void print_bash_completion(void);
