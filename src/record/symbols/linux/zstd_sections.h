// Before version 0.189, libelf expands only the sections that zlib has compressed.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_ZSTD_SECTIONS_H
#define JUDDER_RECORD_SYMBOLS_LINUX_ZSTD_SECTIONS_H

#include <libelf.h>

// Expands the others in memory, for as long as the process lasts.
void expand_zstd_sections(Elf *file);

#endif
