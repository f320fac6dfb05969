libanalysis_la_SOURCES += \
	src/rules/contents/access_span.h \
	src/rules/contents/host_twin.c \
	src/rules/contents/host_twin.h \
	src/rules/contents/junk.c \
	src/rules/contents/junk.h \
	src/rules/contents/junk_flow.c \
	src/rules/contents/junk_flow.h \
	src/rules/contents/memset_value.c \
	src/rules/contents/memset_value.h \
	src/rules/contents/not_fetched.c \
	src/rules/contents/not_fetched.h \
	src/rules/contents/overlap.c \
	src/rules/contents/overlap.h \
	src/rules/contents/short_write.c \
	src/rules/contents/short_write.h \
	src/rules/contents/texture_format.c \
	src/rules/contents/texture_format.h \
	src/rules/contents/type_mismatch.c \
	src/rules/contents/type_mismatch.h \
	src/rules/contents/unseen_writer.c \
	src/rules/contents/unseen_writer.h \
	src/rules/contents/unwritten.c \
	src/rules/contents/unwritten.h \
	src/rules/contents/unwritten_finding.c \
	src/rules/contents/unwritten_finding.h \
	src/rules/contents/wording.c \
	src/rules/contents/wording.h
