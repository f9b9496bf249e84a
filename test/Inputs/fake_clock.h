// A monotonic clock that only the test moves. Link the program with %fake_clock, and the runtime reads
// it in place of libc's.
#pragma once

// Moves the clock and returns at once.
void move_clock(long ms);

// Also waits until the writer thread has acted on the new time, however long that takes. No other
// thread may be allocating.
void advance_clock(long ms);
