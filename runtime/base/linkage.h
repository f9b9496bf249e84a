// How the symbols of the libraries for hints and placement appear in the user's program.
#pragma once

// Keeps a function of ours from clashing with one of the program's.
#define OWN_NAME(name) __asm__("__gpu_memprof_" #name) __attribute__((visibility("hidden")))
#define VISIBLE __attribute__((visibility("default")))
// The program's own definition wins over one of these.
#define REPLACEABLE __attribute__((visibility("default"), weak))
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
