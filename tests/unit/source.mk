check_PROGRAMS += tests/unit/source_text_test tests/unit/source_file_test tests/unit/source_live_test
TESTS += tests/unit/source_text_test tests/unit/source_file_test tests/unit/source_live_test

tests_unit_source_text_test_SOURCES = tests/unit/source_text_test.c
tests_unit_source_file_test_SOURCES = tests/unit/source_file_test.c
tests_unit_source_live_test_SOURCES = tests/unit/source_live_test.cpp

# This test reads its own variables, so no CXXFLAGS may optimise them away or move them.
tests/unit/source_live_test.$(OBJEXT): override CXXFLAGS += -O0 -fno-sanitize=address
