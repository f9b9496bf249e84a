// Prepares threads for instrumented code.
#pragma once

// Call it before the thread runs the program's code. Without it the counts are right, but slower.
void host_start_thread(void);
