// Reads and writes response files, which a command line names as @FILE.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "args.h"

// Adds the words of `text`, which are quoted as in a response file. `text` may be NULL.
void args_push_words(struct args *args, const char *text);

// Adds `arg`, or the arguments in the response file that it names.
void args_push_expanded(struct args *args, const char *arg);

// Returns "@FILE" for a response file that holds `args` and is gone when the compiler ends.
const char *args_to_response_file(const struct args *args);

#ifdef __cplusplus
}
#endif
