// The fuzz targets. A target is a row in targets.c and a directory in tests/data/fuzz, which holds
// its seeds and findings. Those of traces and rules are plain files that judder can be given.
#ifndef JUDDER_TESTS_FUZZ_H
#define JUDDER_TESTS_FUZZ_H

#include "base/bytes.h"
#include "store/trace.h"

// Alters an input in place, to at most `room` bytes. Returns its new size.
typedef size_t mutator(uint8_t *data, size_t size, size_t room);

// ---- libFuzzer's interface. In the ordinary build, replay.c stands in for libFuzzer.

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
mutator LLVMFuzzerMutate;

// ---- mutators.c: these keep an input's checksums and lengths right, so that it gets past them.

void seed_mutators(unsigned seed);
mutator mutate_chunks, mutate_packets, mutate_ring, mutate_protobuf, mutate_text;

// ---- unwinding.c

void run_unwind(const uint8_t *data, size_t size);

// ---- user.c: what a user would do. A broken expectation ends the process, as a finding.

// All of it takes a hundred times as long as a parser, so while fuzzing each input gets a share.
extern bool does_everything;

void expect(bool holds, const char *what, const char *detail);
// Runs commands, and asks what the viewer would. `luck` picks the share.
void use_trace(trace *file, uint64_t luck);
// Answers "PATH?QUERY" as the server would. Returns false if that is refused.
bool ask_server(trace *file, const char *request, jd_error *error);

#endif
