// Chooses the code for the CPU. A port adds a folder that defines the same names.
#pragma once

#ifndef __x86_64__
#error "gpu-memprof runs on x86-64 only"
#elif defined(__ASSEMBLER__)
#include "arch/x86_64/attach.inc"
#else
#include "arch/x86_64/addresses.h"
#include "arch/x86_64/cpu.h"
#include "arch/x86_64/stack_frames.h"
#include "arch/x86_64/thread_storage.h"
#endif
