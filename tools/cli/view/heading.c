// Says what ran, and what its profile lacks.
#include "view/parts.h"

#include <string.h>

enum { COMMAND_WIDTH = 60 };

static size_t count_endings(const struct profile *profile, enum prof_ending ending) {
  size_t count = 0;
  EACH (struct process, process, profile->processes)
    count += process->figures.ending == ending;
  return count;
}

static void print_endings(const struct profile *profile) {
  size_t unfinished = count_endings(profile, PROF_RUNNING);
  if (unfinished && profile->processes->len > 1)
    print(BAD, "Incomplete: %zu of %u processes were killed or are still running.\n", unfinished,
          profile->processes->len);
  else if (unfinished)
    print(BAD, "Incomplete: the process was killed or is still running, or the file was cut.\n");
  if (profile_count_measured(profile, PROF_LOST_RECORDS))
    print(BAD, "Incomplete: some records were lost, so any figure may be too low.\n");
  EACH (struct process, process, profile->processes) {
    if (process->figures.ending != PROF_SIGNALLED)
      continue;
    int number = (int)MIN(process->figures.signal, INT_MAX);
    print(BAD, "Signal %d (%s) ended %s.\n", number, strsignal(number), process_text(process).text);
    break;
  }
}

// Shortens a long command: first by the program's folder, and then by its last arguments.
static char *command_text(const char *command) {
  const char *slash = memrchr(command, '/', strcspn(command, " "));
  return shortened(slash && strlen(command) > COMMAND_WIDTH ? slash + 1 : command, COMMAND_WIDTH);
}

void print_heading(const struct profile *profile) {
  const struct process *first = profile_process(profile, 0);
  size_t count = profile->processes->len;
  g_autofree char *command = command_text(first->command);
  print(BOLD, "%s", command);
  print(DIM, "  (%s, %s)\n", count == 1 ? process_text(first).text : counted(count, "process").text,
        human_duration(profile_duration_ns(profile)).text);
  print_endings(profile);
  EACH_POINTER (const char, note, profile->notes)
    print(DIM, "Note: %s\n", note);
}

const char *leak_scan_gap(const struct profile *profile) {
  if (!profile_sees_host_heap(profile))
    return "the program's own allocator is not seen";
  return profile_count_measured(profile, PROF_LOST_RECORDS) ? "some records were lost" : NULL;
}

const char *no_scan_reason(const struct profile *profile) {
  if (count_endings(profile, PROF_EXITED) < profile->processes->len)
    return "the scan runs when the program returns from main or calls exit, and it did not";
  return "it was turned off (detect_leaks=0), or could not run";
}
