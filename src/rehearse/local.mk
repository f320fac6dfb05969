libanalysis_la_SOURCES += \
	src/rehearse/arguments.c \
	src/rehearse/float_compare.c \
	src/rehearse/float_compare.h \
	src/rehearse/probe.c \
	src/rehearse/probe.h \
	src/rehearse/rehearsal.c \
	src/rehearse/rehearsal.h \
	src/rehearse/rehearsal_cache.c \
	src/rehearse/rehearsal_cache.h \
	src/rehearse/rehearsal_math.c \
	src/rehearse/rehearsal_memory.c \
	src/rehearse/rehearsal_state.h \
	src/rehearse/rehearsal_step.c
