libanalysis_la_SOURCES += \
	src/rules/sizes/host_size.c \
	src/rules/sizes/host_size.h \
	src/rules/sizes/launch_numbers.c \
	src/rules/sizes/launch_numbers.h \
	src/rules/sizes/overrun.c \
	src/rules/sizes/overrun.h \
	src/rules/sizes/size_overflow.c \
	src/rules/sizes/size_overflow.h
