// Replacing a file without harm. The new one has no name until it is put in place, so nothing is
// left of it if the process dies first, and whoever has the old one open keeps it as it was.
#ifndef JUDDER_STORE_FILE_REPLACEMENT_H
#define JUDDER_STORE_FILE_REPLACEMENT_H

#include <stdbool.h>

// These return a descriptor, or -1 and set errno. `path` has to be past any symbolic link.

// A file without a name, which is meant for `path`.
int replacement_open(const char *path);
// Gives it that path, and the permissions of the file that had it. The result is the file under its
// name, which is a copy if it lay on another file system. `prepare`, unless NULL, gets that file
// before anyone can open it, and may call the whole off by returning false and setting errno.
int replacement_install(int file, const char *path, bool (*prepare)(int file));

// Writes all of `from` to `to`, at the position that `to` has. Returns 0 or an errno.
int copy_contents(int from, int to);

#endif
