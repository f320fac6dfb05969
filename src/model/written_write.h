/* Changing what may have been written. For src/model alone. */
#ifndef PTRGUARD_MODEL_WRITTEN_WRITE_H
#define PTRGUARD_MODEL_WRITTEN_WRITE_H

#include "src/model/facts.h"
#include "src/model/written.h"

/* A new allocation, of which nothing is written. */
void written_follow(struct allocation *block);
void written_add(struct allocation *block, struct byte_span span);
/* All of it counts as written from now on. */
void written_drop(struct allocation *block);
/* So does every allocation that is live now. */
void written_drop_all(void);

/* Both come before the call is made, since another thread may launch a reader before it returns. */
void written_note_transfer(const struct call_facts *facts);
void written_note_launch(const struct call_facts *facts);

#endif
