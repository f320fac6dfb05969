dryrun_sources = \
	preload/dryrun/allocate.c \
	preload/dryrun/allocate.h \
	preload/dryrun/arena.c \
	preload/dryrun/arena.h \
	preload/dryrun/array.c \
	preload/dryrun/array.h \
	preload/dryrun/code.c \
	preload/dryrun/code.h \
	preload/dryrun/device.c \
	preload/dryrun/entries.c \
	preload/dryrun/entries.h \
	preload/dryrun/graph.c \
	preload/dryrun/graph.h \
	preload/dryrun/launch.c \
	preload/dryrun/launch.h \
	preload/dryrun/memory.c \
	preload/dryrun/memory.h \
	preload/dryrun/pointer.c \
	preload/dryrun/pool.c \
	preload/dryrun/properties.c \
	preload/dryrun/properties.h \
	preload/dryrun/redirect.c \
	preload/dryrun/redirect.h \
	preload/dryrun/standin.c \
	preload/dryrun/standin.h \
	preload/dryrun/state.c \
	preload/dryrun/state.h \
	preload/dryrun/step.c \
	preload/dryrun/step.h \
	preload/dryrun/stream.c \
	preload/dryrun/stream.h \
	preload/dryrun/transfer.c \
	preload/dryrun/transfer.h

libptrguard_core_la_SOURCES += $(dryrun_sources)
