libanalysis_la_SOURCES += \
	src/kernel/catalog.c \
	src/kernel/catalog.h \
	src/kernel/cubin.c \
	src/kernel/cubin.h \
	src/kernel/fatbin.c \
	src/kernel/fatbin.h \
	src/kernel/image.c \
	src/kernel/image.h \
	src/kernel/kernel.c \
	src/kernel/kernel.h \
	src/kernel/ptx.h \
	src/kernel/ptx_function.c \
	src/kernel/ptx_opcode.c \
	src/kernel/ptx_program.c \
	src/kernel/ptx_scan.c \
	src/kernel/ptx_scan.h \
	src/kernel/reach.c \
	src/kernel/reach.h \
	src/kernel/rehearsal.c \
	src/kernel/rehearsal.h \
	src/kernel/rehearsal_math.c \
	src/kernel/rehearsal_memory.c \
	src/kernel/rehearsal_state.h \
	src/kernel/rehearsal_step.c \
	src/kernel/verdict.c \
	src/kernel/verdict.h
