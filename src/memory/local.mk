libanalysis_la_SOURCES += \
	src/memory/contents.c src/memory/contents.h \
	src/memory/location.c src/memory/location.h \
	src/memory/references.c src/memory/references.h \
	src/memory/registry.c src/memory/registry.h \
	src/memory/world.h
