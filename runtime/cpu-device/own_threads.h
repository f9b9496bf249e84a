// The device's own threads.
#pragma once

// Starts a thread soon. It takes no signals but those of its own faults.
void start_thread(void (*run)(void));
