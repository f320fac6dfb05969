libanalysis_la_SOURCES += \
	src/footprint/access.h
