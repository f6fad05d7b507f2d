# A front for CMake. Each target installs what it lacks first; see scripts/setup.

BUILD ?= build

.PHONY: all demo clean

all:
	@scripts/setup build
	@scripts/build $(BUILD)

demo: all
	$(BUILD)/judder record -o $(BUILD)/demo.judder -- $(BUILD)/examples/game
	$(BUILD)/judder report $(BUILD)/demo.judder
	@if [ -t 0 ] && [ -t 1 ]; then $(BUILD)/judder view $(BUILD)/demo.judder; fi

clean:
	rm -rf $(BUILD)
