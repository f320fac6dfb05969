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
	src/kernel/reach.c \
	src/kernel/reach.h
