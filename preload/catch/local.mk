libptrguard_core_la_SOURCES += \
	preload/catch/callbacks.c \
	preload/catch/callbacks.h \
	preload/catch/calls.c \
	preload/catch/calls.def \
	preload/catch/calls.h \
	preload/catch/coverage.c \
	preload/catch/coverage.h \
	preload/catch/decode.c \
	preload/catch/decode.h \
	preload/catch/decode_structs.c \
	preload/catch/decode_structs.h \
	preload/catch/driver.c \
	preload/catch/driver.h \
	preload/catch/driver_peers.c \
	preload/catch/driver_peers.h \
	preload/catch/launch_callbacks.c \
	preload/catch/launch_callbacks.h \
	preload/catch/libraries.c \
	preload/catch/libraries.h \
	preload/catch/watch.c \
	preload/catch/watch.h \
	preload/catch/words.h
