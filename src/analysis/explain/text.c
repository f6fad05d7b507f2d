// Explanations as a few lines for a terminal.
#include <inttypes.h>

#include "analysis/explain/inquiry.h"
#include "store/events/builtin.h"

enum {
    GROUPS_IN_TEXT = 5,
    FELLOWS_IN_TEXT = 6,
    MESSAGES_IN_TEXT = 3,
    VARIANTS_IN_TEXT = 3, // fellows with other arguments
    INDENT = 12,
    QUOTE_WIDTH = 120 // of a message, or of arguments
};

// ---- Sentences about whole frames

void put_heading(jd_buffer *text, const rated_frame *frame) {
    int64_t length = length_of_range(frame->time);
    jd_put_format(text, "Frame %" PRIu64 " %s %s", frame->number,
                  frame->is_unfinished ? "never ended, and had taken" : "took", DURATION(length));
    if (frame->is_hitch) jd_put_format(text, " instead of %s.", DURATION(frame->typical));
    else if (frame->is_unfinished)
        jd_put_format(text, "; those before it take %s.", DURATION(frame->typical));
    else
        jd_put_format(text, ", which is no hitch: those around it take %s.",
                      DURATION(frame->typical));
}

static size_t count_groups(const explanations *found) {
    size_t groups = 0;
    for (size_t i = 0; i < found->answers.count; i++)
        if (found->answers.items[i].group == i) groups++;
    return groups;
}

void put_summary(jd_buffer *text, const explanations *found) {
    size_t groups = count_groups(found);
    const char *frames = found->frames == 1 ? "frame" : "frames";
    if (!found->hitches) {
        jd_put_format(text, "No hitches in %s %s.%s", COUNT(found->frames), frames,
                      found->frames > 1 && groups ? " The longest is shown." : "");
        return;
    }
    jd_put_format(text, "%s %s in %s %s", COUNT(found->hitches),
                  found->hitches == 1 ? "hitch" : "hitches", COUNT(found->frames), frames);
    if (groups && found->hitches > found->answers.count)
        jd_put_format(text, ". The worst %s %s", COUNT(found->answers.count),
                      found->answers.count == 1 ? "has" : "have");
    else if (groups && found->hitches > 1) jd_put_format(text, ", with");
    if (groups && found->hitches > 1)
        jd_put_format(text, " %zu %s", groups, groups == 1 ? "cause" : "causes");
    jd_put_format(text, ".");
}

static int by_number(const void *a, const void *b) {
    return ORDER(((const rated_frame *)a)->number, ((const rated_frame *)b)->number);
}

// The frames from one to the next, if that is always the same; or 0.
static uint64_t period_of(rated_frames *frames) {
    ARRAY_SORT(*frames, by_number);
    uint64_t period = UINT64_MAX;
    for (size_t i = 1; i < frames->count; i++)
        period = LESSER(period, frames->items[i].number - frames->items[i - 1].number);
    for (size_t i = 1; i < frames->count; i++)
        if (frames->items[i].number - frames->items[i - 1].number != period) return 0;
    return frames->count >= 3 && period > 1 ? period : 0;
}

// Empty if no other frame has the cause.
static void put_fellows(jd_buffer *text, const explanations *found, size_t self) {
    rated_frames frames = {0};
    for (size_t i = 0; i < found->answers.count; i++)
        if (i != self && found->answers.items[i].group == found->answers.items[self].group)
            ARRAY_PUSH(frames, found->answers.items[i].frame);
    if (!frames.count) return;
    size_t named = frames.count > FELLOWS_IN_TEXT ? FELLOWS_IN_TEXT - 1 : frames.count;
    jd_put_format(text, frames.count == 1 ? "Frame" : "Frames");
    for (size_t i = 0; i < named; i++)
        jd_put_format(text, "%s %" PRIu64 " (%s)",
                      !i                      ? ""
                      : i + 1 == frames.count ? " and"
                                              : ",",
                      frames.items[i].number, DURATION(length_of_range(frames.items[i].time)));
    if (named < frames.count) jd_put_format(text, " and %zu more", frames.count - named);
    jd_put_format(text, " %s the same cause", frames.count == 1 ? "has" : "have");
    ARRAY_PUSH(frames, found->answers.items[self].frame);
    uint64_t period = period_of(&frames);
    if (period) jd_put_format(text, ", which comes every %" PRIu64 " frames", period);
    jd_put_format(text, ".");
    ARRAY_FREE(frames);
}

// ---- Text

// A number keeps its unit.
static char *end_of_word(char *word) {
    char *end = strchr(word, ' ');
    if (!end || end == word || end[-1] < '0' || end[-1] > '9') return end;
    size_t letters = strspn(end + 1, "nums");
    return letters && letters <= 2 && strchr(" ,.)", end[1 + letters]) ? strchr(end + 1, ' ') : end;
}

// Prints the paragraph, broken at spaces, with a label in the margin before it.
static void end_paragraph(page *sheet, const char *label) {
    size_t indent = label ? INDENT : 0, column = 0;
    for (char *word = (char *)sheet->text.items, *end; sheet->text.count && word; word = end) {
        end = end_of_word(word);
        if (end) *end++ = 0;
        size_t cells = jd_plain_width(word);
        if (column && column + 1 + cells > sheet->width) {
            jd_print(sheet->out, "\n");
            column = 0;
        }
        if (column) jd_print(sheet->out, " ");
        else if (label) jd_print(sheet->out, "%*s  ", INDENT - 2, label);
        column += (column ? 1 : indent) + cells;
        label = label ? "" : NULL;
        jd_print_plain(sheet->out, word);
    }
    if (sheet->text.count) jd_print(sheet->out, "\n");
    sheet->text.count = 0;
}

static void print_line(page *sheet, const char *label, const jd_buffer *text) {
    jd_put_format(&sheet->text, "%s", text_of(text));
    end_paragraph(sheet, label);
}

static void print_excess(page *sheet, int64_t excess, const jd_buffer *text) {
    char label[UNIT_TEXT_SIZE + 1] = {excess < 0 ? '-' : '+'};
    jd_format_duration(label + 1, (double)llabs(excess));
    print_line(sheet, label, text);
}

// A query or a script reads better on one line, without its indentation.
static void put_quote(jd_buffer *text, const jd_buffer *quote) {
    static const char blanks[] = " \t\r\n";
    const char *at = text_of(quote);
    for (size_t room = QUOTE_WIDTH; *at && room;) {
        size_t gap = strspn(at, blanks), word = strcspn(at, blanks), size = LESSER(word, room);
        while (size && size < word && (at[size] & 0xc0) == 0x80) size--;
        jd_put_format(text, "%.*s%s", (int)size, at, gap && at[gap] ? " " : "");
        at += gap + size;
        room = size < word ? 0 : room - (gap ? 1 : size);
    }
    if (*at) jd_put_format(text, "...");
}

// Whether another call of the note's zone has come before it.
static bool is_of_namesake(const frame_notes *arguments, const frame_note *note) {
    for (const frame_note *earlier = arguments->items; earlier < note; earlier++)
        if (earlier->zone == note->zone && earlier->time != note->time) return true;
    return false;
}

// Those of other zones are told only if the causes have none.
static void put_arguments(page *sheet, const frame_notes *arguments) {
    for (size_t i = 0; i < arguments->count; i++) {
        const frame_note *note = &arguments->items[i];
        if (note->rank == RANK_OF_BYSTANDER && arguments->items[0].rank != note->rank) break;
        bool is_same_zone = i && note->time == note[-1].time && note->zone == note[-1].zone;
        if (is_of_namesake(arguments, note)) continue;
        if (sheet->text.count > QUOTE_WIDTH) {
            jd_put_format(&sheet->text, ", ...");
            break;
        }
        if (is_same_zone) jd_put_format(&sheet->text, ", ");
        else
            jd_put_format(&sheet->text, "%s%s: ", i ? "; " : "",
                          catalog_site_name(sheet->catalog, note->zone));
        jd_put_format(&sheet->text, "%s = ", catalog_string(sheet->catalog, note->key));
        put_quote(&sheet->text, &note->text);
    }
}

// The argument that bears most on a frame's causes, or NULL.
static const char *first_argument(const explanation *answer) {
    const frame_notes *all = &answer->arguments;
    return all->count && all->items[0].rank != RANK_OF_BYSTANDER ? text_of(&all->items[0].text)
                                                                 : NULL;
}

static bool has_new_argument(const explanations *found, size_t index) {
    const explanation *answer = &found->answers.items[index];
    const char *own = first_argument(answer);
    for (const explanation *other = found->answers.items; own && other < answer; other++) {
        const char *told = other->group == answer->group ? first_argument(other) : NULL;
        if (told && strcmp(own, told) == 0) return false;
    }
    return own != NULL;
}

// One cause may have been at work on different things: another query, or another file.
static void print_variants(page *sheet, const explanations *found, size_t leader) {
    for (size_t i = leader + 1, told = 0; i < found->answers.count && told < VARIANTS_IN_TEXT;
         i++) {
        const explanation *fellow = &found->answers.items[i];
        if (fellow->group != leader || !has_new_argument(found, i)) continue;
        jd_put_format(&sheet->text, "Frame %" PRIu64 " had ", fellow->frame.number);
        put_arguments(sheet, &fellow->arguments);
        end_paragraph(sheet, "");
        told++;
    }
}

static void print_answer(page *sheet, const explanations *found, size_t index) {
    const explanation *answer = &found->answers.items[index];
    put_heading(&sheet->text, &answer->frame);
    end_paragraph(sheet, NULL);
    for (size_t i = 0; i < answer->causes.count; i++) {
        const cause *each = &answer->causes.items[i];
        if (!is_worth_telling(answer, each)) break;
        print_excess(sheet, each->excess, &each->text);
        for (size_t k = 0; k < each->clues.count; k++)
            if (!repeats_cause(each, &each->clues.items[k]))
                print_line(sheet, "", &each->clues.items[k].text);
        if (!i && !sheet->advice) sheet->advice = each->advice;
    }
    for (size_t i = 0; i < answer->clues.count; i++) {
        const clue *told = &answer->clues.items[i];
        if (told->kind->is_listed_apart) print_excess(sheet, told->excess, &told->text);
        else print_line(sheet, "overall", &told->text);
    }
    put_arguments(sheet, &answer->arguments);
    end_paragraph(sheet, "arguments");
    for (size_t i = 0; i < LESSER(answer->bookmarks.count, MESSAGES_IN_TEXT); i++) {
        put_quote(&sheet->text, &answer->bookmarks.items[i].text);
        end_paragraph(sheet, "bookmark");
    }
    for (size_t i = 0; i < LESSER(answer->messages.count, MESSAGES_IN_TEXT); i++) {
        put_quote(&sheet->text, &answer->messages.items[i].text);
        end_paragraph(sheet, level_name(answer->messages.items[i].level));
    }
    put_fellows(&sheet->text, found, index);
    end_paragraph(sheet, "also");
    print_variants(sheet, found, index);
}

static void print_groups(page *sheet, const explanations *found) {
    size_t groups = count_groups(found), told = 0;
    for (size_t i = 0; i < found->answers.count && told < GROUPS_IN_TEXT; i++) {
        if (found->answers.items[i].group != i) continue;
        if (!found->is_of_one_frame) jd_print(sheet->out, "\n");
        print_answer(sheet, found, i);
        told++;
    }
    if (told == groups) return;
    jd_print(sheet->out, "\n");
    jd_put_format(&sheet->text, "Other causes are behind frame");
    for (size_t i = 0, seen = 0; i < found->answers.count; i++)
        if (found->answers.items[i].group == i && seen++ >= told)
            jd_put_format(&sheet->text, "%s %" PRIu64,
                          seen == told + 1 ? (groups > seen ? "s" : "")
                          : seen == groups ? " and"
                                           : ",",
                          found->answers.items[i].frame.number);
    jd_put_format(&sheet->text, "; --frame N explains any one.");
    end_paragraph(sheet, NULL);
}

void print_as_text(page *sheet, const explanations *found) {
    if (!found->is_of_one_frame) put_summary(&sheet->text, found);
    end_paragraph(sheet, NULL);
    print_line(sheet, NULL, &found->tail);
    print_line(sheet, NULL, &found->elsewhere);
    print_groups(sheet, found);
    if (!sheet->advice) return;
    jd_print(sheet->out, "\n");
    jd_put_format(&sheet->text, "%s", sheet->advice);
    end_paragraph(sheet, NULL);
}
