#include "formats/export/destination.h"

#include <errno.h>
#include <string.h>

#include <zlib.h>

#include "os/files.h"
#include "store/file/replacement.h"
#include "store/file/write_lock.h"

struct destination {
    const char *name;
    char *path; // past any link; NULL if it is written as it goes
    int file, error;
    gzFile stream;
};

static int open_file(destination *self, const char *path) {
    if (strcmp(path, "-") == 0) return file_duplicate(STANDARD_OUTPUT);
    file_facts facts = facts_of_path(path);
    if (facts.exists && !facts.is_regular) return file_open(path, OPEN_TO_WRITE);
    self->path = facts.exists ? path_resolve(path) : jd_copy_text(path);
    return self->path ? replacement_open(self->path) : -1;
}

// Keeps other writers from the regular file that `path` names. `held` is -1 if there is none.
static bool reserve_path(const char *path, int *held, jd_error *error) {
    bool exists = strcmp(path, "-") != 0 && facts_of_path(path).is_regular;
    *held = exists ? open_reserved(path, false, error) : -1;
    return !exists || *held >= 0;
}

destination *destination_open(const char *path, bool is_gzipped, jd_error *error) {
    // To hold it all the while would make a viewer wait for a recording.
    int held;
    if (!reserve_path(path, &held, error)) return NULL;
    file_close(held);

    destination *self = jd_alloc(1, sizeof *self);
    self->name = strcmp(path, "-") == 0 ? "stdout" : path;
    self->file = open_file(self, path);
    if (self->file >= 0)
        self->stream = gzdopen(file_duplicate(self->file), is_gzipped ? "w" : "wT");
    if (self->stream) {
        gzbuffer(self->stream, 256 << 10);
        return self;
    }
    jd_fail(error, "cannot write %s: %s", self->name, strerror(errno));
    destination_abandon(self);
    return NULL;
}

void destination_write(destination *self, const void *data, size_t size) {
    if (!self->error && gzfwrite(data, 1, size, self->stream) != size)
        self->error = errno ? errno : EIO;
}

void destination_line(void *self, const char *line) {
    destination_write(self, line, strlen(line));
    destination_write(self, "\n", 1);
}

bool destination_has_failed(const destination *self) { return self->error; }

static bool write_to_disk(int file) { return file_sync(file) == 0; }

// A recording into the path may have begun since it was opened.
static bool put_in_place(destination *self, jd_error *error) {
    int held;
    if (!reserve_path(self->name, &held, error)) return false;
    int named = replacement_install(self->file, self->path, write_to_disk);
    if (named < 0) jd_fail(error, "cannot write %s: %s", self->name, strerror(errno));
    else file_close(named);
    file_close(held);
    return named >= 0;
}

bool destination_commit(destination *self, jd_error *error) {
    if (gzclose(self->stream) != Z_OK && !self->error) self->error = errno ? errno : EIO;
    self->stream = NULL;
    // Signals wait while it is being put in place, so the long part of this comes first.
    if (!self->error && self->path && !write_to_disk(self->file)) self->error = errno;
    if (self->error) jd_fail(error, "cannot write %s: %s", self->name, strerror(self->error));
    bool is_written = !self->error && (!self->path || put_in_place(self, error));
    destination_abandon(self);
    return is_written;
}

void destination_abandon(destination *self) {
    if (self->stream) gzclose(self->stream);
    file_close(self->file);
    free(self->path);
    free(self);
}
