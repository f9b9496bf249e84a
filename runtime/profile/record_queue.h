// The records that wait to be written to the profile.
#pragma once

#include "base/compiler.h"
#include "format/record.h"
#include "format/schema.h"

// Queues a record. It reaches the file at the next checkpoint, or when the queue is full.
void profile_add(const struct prof_record *record);

// Moves the waiting records to the file. Returns false if this thread has no descriptor left.
bool queue_flush(void);

// No record goes to the profile before the queue is opened. Until then, a full queue is spilled.
void queue_open(void);
bool queue_is_open(void);

// Drops all later records, for a child that writes no profile.
void queue_discard_all(void);

// Something that happened will not be in the profile. The second also tells the user why.
void profile_note_loss(void);
void profile_note_out_of_memory(void);
bool profile_has_losses(void);
