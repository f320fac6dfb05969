libanalysis_la_SOURCES += \
	src/rules/host/data_guard.c \
	src/rules/host/data_guard.h \
	src/rules/host/file_io.c \
	src/rules/host/file_io.h \
	src/rules/host/freed_block.c \
	src/rules/host/freed_block.h \
	src/rules/host/graph_buffer.c \
	src/rules/host/graph_buffer.h \
	src/rules/host/member_pointer.c \
	src/rules/host/member_pointer.h \
	src/rules/host/still_registered.c \
	src/rules/host/still_registered.h \
	src/rules/host/unset_variable.c \
	src/rules/host/unset_variable.h \
	src/rules/host/variable_uses.c \
	src/rules/host/variable_uses.h \
	src/rules/host/wrong_device.c \
	src/rules/host/wrong_device.h
