check_PROGRAMS += tests/footprint/property_test
TESTS += tests/footprint/property_test
tests_footprint_property_test_SOURCES = \
	tests/footprint/generate.c \
	tests/footprint/generate.h \
	tests/footprint/property_test.c \
	tests/footprint/trace.c \
	tests/footprint/trace.h
EXTRA_DIST += tests/footprint/idioms.cu tests/footprint/kernels.cuh
