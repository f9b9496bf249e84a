// Lets a library that was loaded with RTLD_DEEPBIND free and resize the runtime's blocks.
#pragma once

// Call it once, after the real functions were looked up.
void deep_bind_start(void);
