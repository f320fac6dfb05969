libanalysis_la_SOURCES += \
	src/source/argument.c src/source/argument.h \
	src/source/call.c src/source/call.h \
	src/source/definition.c src/source/definition.h \
	src/source/evaluate.c src/source/evaluate.h \
	src/source/expansion.c src/source/expansion.h \
	src/source/expression.c src/source/expression.h \
	src/source/file.c src/source/file.h \
	src/source/macro.c src/source/macro.h \
	src/source/scope.c src/source/scope.h \
	src/source/size.c src/source/size.h \
	src/source/syntax.c src/source/syntax.h \
	src/source/token.c src/source/token.h \
	src/source/touching.c \
	src/source/type_name.c src/source/type_name.h \
	src/source/value.c src/source/value.h
