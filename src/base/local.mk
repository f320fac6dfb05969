libanalysis_la_SOURCES += \
	src/event.h \
	src/base/alloc.c src/base/alloc.h \
	src/base/bits.h \
	src/base/cupti_places.c src/base/cupti_places.h \
	src/base/hash.h \
	src/base/peek.c src/base/peek.h \
	src/base/place.h \
	src/base/text.c src/base/text.h
