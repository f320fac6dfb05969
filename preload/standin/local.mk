standin_sources = \
	preload/standin/exports.c \
	preload/standin/exports.h \
	preload/standin/jumps.c \
	preload/standin/jumps.h \
	preload/standin/managed.c \
	preload/standin/managed.h \
	preload/standin/peers.c \
	preload/standin/peers.h \
	preload/standin/redirect.c \
	preload/standin/redirect.h \
	preload/standin/runtime/array.c \
	preload/standin/runtime/capture.c \
	preload/standin/runtime/channel.c \
	preload/standin/runtime/channel.h \
	preload/standin/runtime/code.c \
	preload/standin/runtime/device.c \
	preload/standin/runtime/edge.c \
	preload/standin/runtime/entries.c \
	preload/standin/runtime/entries.h \
	preload/standin/runtime/graph.c \
	preload/standin/runtime/ipc.c \
	preload/standin/runtime/launch.c \
	preload/standin/runtime/library.c \
	preload/standin/runtime/node.c \
	preload/standin/runtime/node_query.c \
	preload/standin/runtime/notice.c \
	preload/standin/runtime/pointer.c \
	preload/standin/runtime/pool.c \
	preload/standin/runtime/properties.c \
	preload/standin/runtime/standin.c \
	preload/standin/runtime/standin.h \
	preload/standin/runtime/state.c \
	preload/standin/runtime/state.h \
	preload/standin/runtime/stream.c \
	preload/standin/runtime/texture.c

libptrguard_core_la_SOURCES += $(standin_sources) \
	preload/standin/cpu.c \
	preload/standin/cpu.h \
	preload/standin/dry_run.c \
	preload/standin/dry_run.h \
	preload/standin/runtime/call.c \
	preload/standin/runtime/call.h \
	preload/standin/trapped.c \
	preload/standin/trapped.h \
	preload/standin/tripwire.c \
	preload/standin/tripwire.h
