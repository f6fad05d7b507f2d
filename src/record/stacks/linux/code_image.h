// What the recorder reads of an ELF file itself. Any program can map any file, so every size is
// checked, and the file is read with pread: a mapping would fault if a rebuild cut it.
#ifndef JUDDER_RECORD_STACKS_LINUX_CODE_IMAGE_H
#define JUDDER_RECORD_STACKS_LINUX_CODE_IMAGE_H

#include "unwind/unwind.h"

typedef struct code_image code_image;

// Reads the program headers, and does not take over the file. NULL if it is no ELF file of this
// machine.
code_image *code_image_read(int file);
// The kernel gives every process the same one. NULL if there is none.
code_image *code_image_of_vdso(void);
void code_image_free(code_image *image);

// The linker's address of an offset in the file. That of a mapping is rounded down to a page, so it
// may lie before its segment. Where two segments share a page, the one with code counts.
bool code_image_address(const code_image *image, uint64_t offset, uint64_t *address);
// It is read into memory on the first call, and lasts as long as the image. NULL if there is none.
// The vDSO needs no file.
unwind_table *code_image_table(code_image *image, int file);
// In hexadecimal, or "".
const char *code_image_build_id(const code_image *image);
// An executable, also a static PIE. Not libc.so.6, though that has an interpreter.
bool code_image_is_program(const code_image *image);

#endif
