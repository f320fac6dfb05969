/* What each kind of call does to the model: the parts of the three steps in update.h. For src/model alone. */
#ifndef PTRGUARD_MODEL_UPDATE_WRITE_H
#define PTRGUARD_MODEL_UPDATE_WRITE_H

#include "src/model/facts.h"

void allocate_observe(struct call_facts *facts);
/* These two are for calls that succeeded. */
void allocate_end(struct call_facts *facts);
void expose_end(struct call_facts *facts);

void release_observe(struct call_facts *facts);
void release_begin(struct call_facts *facts);
void release_end(struct call_facts *facts);
void reset_end(struct call_facts *facts);

void transfer_observe(struct call_facts *facts);
void transfer_begin(struct call_facts *facts);
void transfer_end(struct call_facts *facts);

void launch_observe(struct call_facts *facts);
void launch_begin(struct call_facts *facts);
/* Something has come between the last launch and the next. */
void launch_forget_last(void);
void launch_note_unseen(void);
/* Samples managed and pinned memory on its way, unless the scope leaves memory out. */
const struct reach *reach_walk(const struct kernel *kernel, const unsigned char *arguments, enum reach_scope scope);

/* Of a launch whose reach is known. */
const struct accesses *accesses_find(struct call_facts *facts);

/* A copy, fill or launch uses this allocation. */
void allocation_note_use(struct call_facts *facts, const struct allocation *allocation);

/* A write whose bytes are not followed: a stream memory operation, or an export to another process. */
void unseen_write_end(struct call_facts *facts);

/* Of a call that succeeded. */
void textures_end(struct call_facts *facts);
void textures_forget_all(void);

void order_note(struct call_facts *facts);
void order_begin(const struct call_facts *facts);
/* Something has happened that the order model cannot follow. */
void order_note_doubt(void);
/* This work may hold its stream until the host says so, or write to shared memory meanwhile. */
void order_note_gate(stream_mark mark);

void launch_history_add(struct call_facts *facts);

/* Whether the call only changes a graph: by capture, or through a node. */
bool graphs_defer(const struct event *event);
void graphs_add_node(struct call_facts *facts);
void graphs_begin_launch(const struct event *event);
/* Before order_note, which forgets a capture that ends. */
void graphs_end(struct call_facts *facts);

void missing_results_note_link(const struct link *link);
void missing_results_note_host_result(void);
void missing_results_note_copy(struct call_facts *facts);
/* A count that a kernel should have produced is 0, and allocating that much gives null. */
void missing_results_note_empty_allocation(void);

/* Returns whether this call is the one that lost the device. */
bool device_state_note(const struct event *event);
void device_state_note_unrun(void);

#endif
