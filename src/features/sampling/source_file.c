#include "features/sampling/source_file.h"

#include <errno.h>
#include <string.h>

#include "base/utf8.h"
#include "os/files.h"

enum { TAB_STOP = 4 };

static char *directory; // absolute, and past all links; NULL until one is chosen

bool choose_source_directory(const char *path, jd_error *error) {
    free(directory);
    directory = path_resolve(path ? path : ".");
    if (directory && facts_of_path(directory).is_directory) return true;
    int failure = directory ? ENOTDIR : errno;
    free(directory);
    directory = NULL;
    // The current directory may have been removed, which must not keep a trace from being shown.
    return !path || jd_fail(error, "cannot read sources from %s: %s", path, strerror(failure));
}

// ---- Paths

// Writes the names of a path with a slash before each, and with no "." or "..". A build on Windows
// has backslashes. A path that is too long for any file becomes empty.
static void normalise(const char *path, char out[PATH_SIZE]) {
    size_t size = 0;
    *out = 0;
    if (strlen(path) + 2 > PATH_SIZE) return;
    while (*(path += strspn(path, "/\\"))) {
        size_t length = strcspn(path, "/\\");
        if (length == 2 && memcmp(path, "..", 2) == 0) {
            size = size ? (size_t)(strrchr(out, '/') - out) : 0;
        } else if (length != 1 || *path != '.') {
            out[size] = '/';
            memcpy(out + size + 1, path, length);
            size += 1 + length;
        }
        out[size] = 0;
        path += length;
    }
}

bool paths_agree(const char *first, const char *second) {
    char a[PATH_SIZE];
    char b[PATH_SIZE];
    normalise(first, a);
    normalise(second, b);
    size_t common = LESSER(strlen(a), strlen(b));
    return common && strcmp(a + strlen(a) - common, b + strlen(b) - common) == 0;
}

static size_t count_names(const char *tail) {
    size_t count = 0;
    for (; tail; tail = strchr(tail + 1, '/')) count++;
    return count;
}

// Returns false if nothing is there, so that a shorter tail may be tried.
static bool try_tail(source_file *found, const char *tail, int *file) {
    *file = file_open_under(directory, tail + 1);
    int failure = errno;
    if (*file < 0 && (failure == ENOENT || failure == ENOTDIR || failure == ENAMETOOLONG))
        return false;
    found->path = jd_copy_text(tail + 1);
    if (*file >= 0) return true;
    if (failure == EXDEV)
        found->problem = jd_make_text("%s leads out of %s.", found->path, directory);
    else if (failure == ESPIPE)
        found->problem = jd_make_text("%s is not a regular file.", found->path);
    else found->problem = jd_make_text("%s cannot be read: %s.", found->path, strerror(failure));
    return true;
}

// Returns -1 if there is a problem.
static int open_by_tail(source_file *found, const char *named, size_t least_names) {
    char path[PATH_SIZE];
    normalise(named, path);
    int file = -1;
    // What was built in the directory itself is there, even if a longer tail exists too.
    size_t prefix = strlen(directory);
    bool is_inside = *named == '/' && strncmp(path, directory, prefix) == 0 && path[prefix] == '/';
    if (is_inside && try_tail(found, path + prefix, &file)) return file;
    const char *tail = *path ? path : NULL;
    for (size_t names = count_names(tail); tail && names >= least_names; names--) {
        if (try_tail(found, tail, &file)) return file;
        tail = strchr(tail + 1, '/');
    }
    found->problem = jd_make_text(
        "%s is not under %s; --source names the directory of the sources.", named, directory);
    return -1;
}

// ---- Text

// A byte that is not UTF-8 is taken for Latin-1.
static void add_line(source_file *file, const char *at, const char *end) {
    ARRAY_PUSH(file->starts, (uint32_t)file->text.count);
    size_t column = 0;
    while (at < end && column < SOURCE_LINE_LIMIT) {
        uint32_t character;
        size_t size = jd_utf8_decode(at, (size_t)(end - at), &character);
        uint8_t byte = (uint8_t)*at;
        size_t width = byte == '\t' ? TAB_STOP - column % TAB_STOP : 1;
        if (byte == '\t') jd_put_bytes(&file->text, "    ", width);
        else if (size > 1 || byte < 0x80) jd_put_bytes(&file->text, at, size);
        else jd_put_bytes(&file->text, (uint8_t[]){0xc0 | byte >> 6, 0x80 | (byte & 0x3f)}, 2);
        column += width;
        at += size;
    }
    if (at < end) jd_put_bytes(&file->text, "...", 3);
    ARRAY_PUSH(file->text, 0);
}

// As for a compiler, a line ends with CR, LF or both. `text` has a zero byte at its end only.
static void split_lines(source_file *file, const char *text) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, 3) == 0) text += 3;
    while (*text) {
        const char *end = text + strcspn(text, "\r\n");
        add_line(file, text, end);
        text = end;
        if (*text == '\r') text++;
        if (*text == '\n') text++;
    }
}

static void read_lines(source_file *found, int file) {
    file_facts facts = facts_of_file(file);
    found->modified = facts.modified;
    if (facts.size > SOURCE_FILE_LIMIT) {
        found->problem = jd_make_text("%s has over %d MB.", found->path, SOURCE_FILE_LIMIT >> 20);
        return;
    }
    char *bytes = jd_alloc((size_t)facts.size + 1, 1);
    size_t size = read_at(file, bytes, (size_t)facts.size, 0);
    if (size < facts.size && errno)
        found->problem = jd_make_text("%s cannot be read: %s.", found->path, strerror(errno));
    else if (memchr(bytes, 0, size)) found->problem = jd_make_text("%s is not text.", found->path);
    else split_lines(found, bytes);
    free(bytes);
}

source_file source_file_read(const char *named, size_t least_names) {
    source_file found = {0};
    if (!directory) {
        found.problem = jd_copy_text("There is no directory of sources; --source names one.");
        return found;
    }
    int file = open_by_tail(&found, named, least_names);
    if (file >= 0) read_lines(&found, file);
    file_close(file);
    return found;
}

const char *source_line(const source_file *file, uint32_t line) {
    if (!line || line > file->starts.count) return NULL;
    return (const char *)file->text.items + file->starts.items[line - 1];
}

void source_file_free(source_file *file) {
    free(file->path);
    free(file->problem);
    ARRAY_FREE(file->text);
    ARRAY_FREE(file->starts);
}
