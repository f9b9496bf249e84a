// Tells the blocks that the user's code asked for from those that a library made for itself.
#pragma once

#include "model/context.h"

// A parallel runtime made it to start up or to run: nothing about it is the user's to change.
bool is_runtimes_own(const struct context *context);
// The same, or any library made it and does not hand it out. The user can still leak such blocks.
bool is_librarys_own(const struct context *context);
// Whether the name of a library's frame between the allocation and the site has this text in it.
bool comes_through(const struct context *context, const char *text);
