#include "record/unhooked.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "record/stacks/linux/proc.h"

#define LONGEST_PAUSE (2 * SECONDS)

enum { MOST_PROCESSES = 64 }; // in one look, which must not hold up the recorder

// ---- One process

// Each line has the real id, and then the effective one.
static bool has_two_ids(const char *status, const char *label) {
    const char *line = strstr(status, label);
    if (!line) return false;
    char *rest;
    unsigned long real = strtoul(line + strlen(label), &rest, 10);
    return strtoul(rest, NULL, 10) != real;
}

static bool is_set_uid(thread_id process) {
    char status[1024];
    return read_thread_file(process, "status", status, sizeof status) &&
           (has_two_ids(status, "\nUid:") || has_two_ids(status, "\nGid:"));
}

static bool has_loader(int file, const Elf64_Ehdr *header) {
    Elf64_Phdr part;
    for (uint64_t i = 0; i < header->e_phnum; i++) {
        off_t at = (off_t)(header->e_phoff + i * sizeof part);
        if (pread(file, &part, sizeof part, at) != sizeof part) return true;
        if (part.p_type == PT_INTERP) return true;
    }
    return false;
}

static const char *obstacle_in_file(int file, const char *name) {
    Elf64_Ehdr header;
    if (pread(file, &header, sizeof header, 0) != sizeof header) return NULL;
    if (header.e_ident[EI_CLASS] == ELFCLASS32) return "a 32-bit program";
    // The loader has none itself, and some launchers run it by name.
    bool is_loader = strncmp(name, "ld-", 3) == 0 || strncmp(name, "ld.so", 5) == 0;
    return is_loader || has_loader(file, &header) ? NULL : "linked statically";
}

static const char *obstacle_of(thread_id process, const char *name) {
    if (is_set_uid(process)) return "set-uid or set-gid";
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/exe", process.pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return NULL;
    const char *obstacle = obstacle_in_file(file, name);
    close(file);
    return obstacle;
}

// ---- The tree

static void add_children(thread_id parent, id_list *pids) {
    id_list children = {0};
    list_children(parent, &children);
    for (size_t i = 0; i < children.count && pids->count < MOST_PROCESSES; i++)
        ARRAY_PUSH(*pids, children.items[i]);
    ARRAY_FREE(children);
}

void look_for_unhooked(unhooked_watch *watch, int64_t time) {
    if (time < watch->next_look) return;
    id_list pids = {0};
    add_children((thread_id){(uint32_t)getpid(), (uint32_t)gettid()}, &pids);
    const char *obstacle = NULL;
    thread_status status;
    for (size_t i = 0; i < pids.count && !obstacle; i++) {
        thread_id process = {pids.items[i], pids.items[i]};
        if (read_thread_status(process, &status)) obstacle = obstacle_of(process, status.name);
        add_children(process, &pids);
    }
    ARRAY_FREE(pids);
    if (obstacle)
        jd_fail(&watch->remark,
                "%s is %s, which keeps the hook library out; so it gets no frames, no zones for "
                "its calls and no stack of a crash",
                status.name, obstacle);
    watch->lead += obstacle ? time - watch->looked_at : watch->looked_at - time;
    watch->looked_at = time;
    watch->next_look = time + LESSER(time / 4, LONGEST_PAUSE);
}

const char *unhooked_remark(const unhooked_watch *watch) {
    return watch->lead > 0 ? watch->remark.message : NULL;
}
