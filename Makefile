# The commands that people type. CMake does the building, and scripts/ gets the tools.
BUILD ?= build
export WARPWISE_BUILD := $(BUILD)
MAKEFLAGS += --no-print-directory --no-builtin-rules

.PHONY: commands warpwise checker watch list doctor check-all test bench mutants book docs package lint clean help

# `warpwise class` too, if its libraries can be had.
commands:
	@scripts/build.sh commands

warpwise:
	@scripts/build.sh warpwise-cuda

# Only `warpwise why` needs more than this, and it builds that when it is first used.
checker:
	@scripts/build.sh warpwise

check-chapter%: checker
	@"$(BUILD)/warpwise" check $*

watch list doctor: checker
	@"$(BUILD)/warpwise" $@

reset-chapter%: checker
	@"$(BUILD)/warpwise" reset $*

hint-chapter%: checker
	@"$(BUILD)/warpwise" hint $*

trace-chapter%: checker
	@"$(BUILD)/warpwise" trace $*

sweep-chapter%: checker
	@"$(BUILD)/warpwise" sweep $*

# Without nvdisasm there is still the PTX to read.
asm-chapter%: checker
	@scripts/with-tool.sh nvdisasm true || true
	@"$(BUILD)/warpwise" asm $*

check-all: checker
	@status=0; for number in $$(ls chapters/*/chapter.json | sed 's|chapters/0*||; s|-.*||' | sort -nu); do \
	  "$(BUILD)/warpwise" check "$$number" || status=1; echo; done; exit $$status

test:
	@scripts/build.sh test

bench:
	@scripts/build.sh warpwise-bench
	@scripts/with-tool.sh nvdisasm "$(BUILD)/warpwise-bench" $(STEPS)

mutants:
	@scripts/build.sh warpwise-mutants
	@"$(BUILD)/warpwise-mutants" $(OPTIONS)

book:
	@scripts/with-tool.sh mdbook scripts/book.sh build/book
	@echo "Open build/book/index.html"

docs:
	@mkdir -p build
	@scripts/with-tool.sh doxygen doxygen docs/Doxyfile
	@echo "Open build/docs/index.html"

package: commands book
	@scripts/package.sh

lint:
	@scripts/lint.sh

clean:
	rm -rf "$(BUILD)"

# A mistyped target gets the list of the right ones.
help check-chapter hint-chapter reset-chapter trace-chapter sweep-chapter asm-chapter .DEFAULT:
	@echo "The targets are: watch, list, doctor, book, check-all, package, test, bench, mutants, docs, lint, clean"
	@echo "With a chapter's number, and no space: check-chapter1, hint-chapter1, reset-chapter1,"
	@echo "trace-chapter1, sweep-chapter1, asm-chapter1"
	@echo "With a practice problem's name: check-argmax, hint-argmax, and so on"
	@$(if $(filter help,$@),true,false)

# Practice problems go by name.
check-%: checker
	@"$(BUILD)/warpwise" check $*

hint-%: checker
	@"$(BUILD)/warpwise" hint $*

reset-%: checker
	@"$(BUILD)/warpwise" reset $*

trace-%: checker
	@"$(BUILD)/warpwise" trace $*

sweep-%: checker
	@"$(BUILD)/warpwise" sweep $*

asm-%: checker
	@"$(BUILD)/warpwise" asm $*
