# A front for CMake. Each target installs what it lacks first; see scripts/setup.
#
#   BUILD    the build directory
#   OPTIONS  for CMake, such as -DJUDDER_WERROR=ON or -DJUDDER_SANITIZE=thread
#   TESTS    for CTest, such as '-L unit' or '-R crash'
#   BENCH    for the benchmark
#   FILES    the C files to lint or format, in place of everything
#   FUZZ     the fuzz targets, in place of all
#   TIME     seconds for each fuzz target
#   PREFIX   where to install, under DESTDIR if that is set

# Only `test` builds with asserts, so going from it to another target compiles everything again.
BUILD ?= build
PREFIX ?= /usr/local
TIME = 600

.PHONY: all install uninstall package demo test bench fuzz lint format reference clean

all:
	@scripts/setup build
	@scripts/build $(BUILD) -DJUDDER_ASSERTS=OFF $(OPTIONS)

install: all
	@scripts/install $(BUILD) "$(PREFIX)"

uninstall: all
	@scripts/install $(BUILD) "$(PREFIX)" --remove

package: all
	@scripts/package $(BUILD)

demo: all
	@scripts/setup demo
	$(BUILD)/judder record -o $(BUILD)/comets.judder -- $(BUILD)/examples/comets
	$(BUILD)/judder explain $(BUILD)/comets.judder
	$(BUILD)/judder record -o $(BUILD)/demo.judder -- $(BUILD)/examples/game
	$(BUILD)/judder report $(BUILD)/demo.judder
	$(BUILD)/judder explain $(BUILD)/demo.judder
	@if [ -t 0 ] && [ -t 1 ]; then $(BUILD)/judder view $(BUILD)/demo.judder; fi

test:
	@scripts/setup build test
	@scripts/build $(BUILD) -DJUDDER_TESTS=ON -DJUDDER_ASSERTS=ON $(OPTIONS)
	cd $(BUILD) && ctest --output-on-failure --no-tests=error -j $$(($$(nproc) + 1)) $(TESTS)

bench:
	@scripts/setup build bench
	@scripts/build $(BUILD) -DJUDDER_BENCH=ON -DJUDDER_ASSERTS=OFF $(OPTIONS)
	$(BUILD)/bench/bench $(BENCH)

fuzz:
	@scripts/setup build test fuzz
	@scripts/fuzz $(BUILD)/fuzz $(TIME) $(FUZZ)

lint:
	@scripts/setup build test lint
	@scripts/lint $(BUILD)/lint $(FILES)

format:
	@scripts/setup lint
	@scripts/lint --format $(FILES)

reference: all
	cmake --build $(BUILD) --target reference

clean:
	rm -rf $(BUILD)
