libptrguard_core_la_SOURCES += \
	preload/callbacks.c \
	preload/callbacks.h \
	preload/calls.c \
	preload/calls.def \
	preload/calls.h \
	preload/core.c \
	preload/coverage.c \
	preload/coverage.h \
	preload/decode.c \
	preload/decode.h \
	preload/decode_structs.c \
	preload/decode_structs.h \
	preload/driver.c \
	preload/driver.h \
	preload/dry_run.c \
	preload/dry_run.h \
	preload/guard.c \
	preload/guard.h \
	preload/launch_callbacks.c \
	preload/launch_callbacks.h \
	preload/libraries.c \
	preload/libraries.h \
	preload/watch.c \
	preload/watch.h \
	preload/words.h
