// Follows samples of the writes to cache lines, in a table of the lines that were sampled last.
#include "host/false_sharing.h"

#include "base/fork.h"
#include "base/reentrancy.h"
#include "format/schema_sites.h"
#include "profile/record_queue.h"
#include "profile/record_source.h"

// With one handover, the first thread may have ended before the second began.
enum { LINES = 256, FEWEST_HANDOVERS = 2 };

struct line {
  struct lock lock; // Only ever tried.
  uintptr_t start, block;
  uint32_t born_ms;
  bool is_truly_shared;
  uint8_t last_writer, writers[PROF_CACHE_LINE_BYTES]; // By thread number; 0 for none.
  uint64_t written_handovers;
  struct prof_shared_line record;
};

static struct line lines[LINES];
CLEAR_IN_CHILD(lines);

static void write_line(struct line *line) {
  static _Atomic uint64_t last_id;
  struct prof_shared_line record = line->record;
  if (line->is_truly_shared || record.handovers < FEWEST_HANDOVERS)
    record.handovers = 0;
  if (record.handovers == line->written_handovers)
    return;
  if (!record.id)
    record.id = ++last_id;
  line->record.id = record.id;
  line->written_handovers = record.handovers;
  profile_add(&(struct prof_record){PROF_SHARED_LINE, PROF_FIELDS(record)});
}

static void write_lines(void) {
  for (struct line *line = lines; line < lines + LINES; line++) {
    if (!line->record.handovers || !lock_try(&line->lock))
      continue;
    write_line(line);
    lock_drop(&line->lock);
  }
}

static uint8_t own_number(void) {
  static struct record_source source = {.checkpoint = write_lines};
  static _Atomic uint64_t thread_count;
  static THREAD_LOCAL uint8_t number;
  if (number)
    return number;
  uint64_t threads_before = thread_count++;
  if (!threads_before)
    record_source_add(&source);
  number = threads_before % UINT8_MAX + 1;
  return number;
}

// A line that looks falsely shared keeps its place in the table.
static bool take_line(struct line *line, uintptr_t start, struct heap_block block) {
  if (line->start == start && line->block == block.address &&
      line->born_ms == block.header->born_ms)
    return true;
  if (line->written_handovers ||
      (line->record.handovers >= FEWEST_HANDOVERS && !line->is_truly_shared))
    return false;
  *line = (struct line){line->lock, start, block.address, block.header->born_ms,
                        .record.context = header_stats(block.header)->context->id};
  return true;
}

static void note_write(struct line *line, const struct access_part *part, uintptr_t address) {
  uint8_t writer = own_number();
  uint64_t bytes = part->bytes, first = address - line->start;
  for (uint64_t at = first; at < min_u64(first + bytes, PROF_CACHE_LINE_BYTES); at++) {
    line->is_truly_shared |= line->writers[at] && line->writers[at] != writer;
    line->writers[at] = writer;
  }
  struct prof_shared_line *record = &line->record;
  if (line->last_writer && line->last_writer != writer) {
    record->handovers++;
    record->writes[0] = record->writes[1];
  }
  line->last_writer = writer;
  record->writes[1].site = part->site;
  record->writes[1].offset = address - line->block;
  record->writes[1].bytes = bytes;
}

void false_sharing_note_write(const struct access_part *part, struct heap_block block,
                              uintptr_t address) {
  uintptr_t start = round_down(address, PROF_CACHE_LINE_BYTES);
  struct line *line = &lines[hash_step(0, start) % LINES];
  if (!part->site || !lock_try(&line->lock))
    return;
  if (take_line(line, start, block))
    note_write(line, part, address);
  lock_drop(&line->lock);
}
