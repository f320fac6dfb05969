libanalysis_la_SOURCES += \
	src/rules/order/history.c \
	src/rules/order/history.h \
	src/rules/order/missing_sync.c \
	src/rules/order/missing_sync.h \
	src/rules/order/polling.c \
	src/rules/order/polling.h \
	src/rules/order/race_finding.c \
	src/rules/order/race_finding.h \
	src/rules/order/stream_order.c \
	src/rules/order/stream_order.h \
	src/rules/order/timeline.c \
	src/rules/order/timeline.h \
	src/rules/order/wording.c \
	src/rules/order/wording.h
