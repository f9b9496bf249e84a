// C++'s allocation functions.
#pragma once

// Looks up which of them the program replaces, ahead of a call that could not afford to.
void new_start(void);
