libcli_la_SOURCES += \
	src/cli/explain/command.c \
	src/cli/explain/explanation.c \
	src/cli/explain/explanation.h \
	src/cli/explain/manual.c

rule_pages = $(call sources_matching,src/cli/explain/rules/*.md)

nodist_libcli_la_SOURCES = src/cli/explain/pages.c src/cli/html/style.c
CLEANFILES += src/cli/explain/pages.c
EXTRA_DIST += src/cli/embed.sh $(rule_pages)

src/cli/explain/pages.c: $(addprefix $(srcdir)/,$(rule_pages)) $(srcdir)/src/cli/embed.sh
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    $(SHELL) $(srcdir)/src/cli/embed.sh explanation_pages $(filter %.md,$^) >$@.new && mv $@.new $@
