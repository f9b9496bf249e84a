// Tells a process's rank from what MPI launchers and Slurm put in its environment.
#pragma once

#include <stddef.h>
#include <stdint.h>

// 0 outside MPI and Slurm. `get` is getenv, or works like it.
static inline uint64_t prof_rank_plus_one(char *(*get)(const char *name)) {
  // Slurm comes last: an mpirun inside a job step gives all its ranks the step's id.
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                      "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    const char *text = get(names[i]), *digit = text;
    uint64_t rank = 0;
    for (; digit && *digit >= '0' && *digit <= '9'; digit++)
      rank = 10 * rank + (*digit - '0');
    if (digit != text && !*digit)
      return rank + 1;
  }
  return 0;
}
