#include "hooks/opengl/screenshots.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "base/macros.h"
#include "hooks/marks/screenshots.h"

// The hooks are built without the headers of OpenGL.
enum {
    GL_MAP_READ_BIT = 1,
    GL_BACK_LEFT = 0x0402,
    GL_BACK = 0x0405,
    GL_READ_BUFFER = 0x0C02,
    GL_SCISSOR_TEST = 0x0C11,
    GL_DOUBLEBUFFER = 0x0C32,
    GL_PACK_ROW_LENGTH = 0x0D02,
    GL_PACK_SKIP_ROWS = 0x0D03,
    GL_PACK_SKIP_PIXELS = 0x0D04,
    GL_PACK_ALIGNMENT = 0x0D05,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_RGBA = 0x1908,
    GL_VERSION = 0x1F02,
    GL_NEAREST = 0x2600,
    GL_LINEAR = 0x2601,
    GL_COLOR_BUFFER_BIT = 0x4000,
    GL_RGB8 = 0x8051,
    GL_RGBA8 = 0x8058,
    GL_RGB10_A2 = 0x8059,
    GL_SAMPLE_BUFFERS = 0x80A8,
    GL_ATTACHMENT_COLOR_ENCODING = 0x8210,
    GL_ATTACHMENT_RED_SIZE = 0x8212,
    GL_ATTACHMENT_ALPHA_SIZE = 0x8215,
    GL_MAX_RENDERBUFFER_SIZE = 0x84E8,
    GL_STREAM_READ = 0x88E1,
    GL_PIXEL_PACK_BUFFER = 0x88EB,
    GL_PIXEL_PACK_BUFFER_BINDING = 0x88ED,
    GL_SRGB = 0x8C40,
    GL_SRGB8_ALPHA8 = 0x8C43,
    GL_RASTERIZER_DISCARD = 0x8C89,
    GL_DRAW_FRAMEBUFFER_BINDING = 0x8CA6,
    GL_RENDERBUFFER_BINDING = 0x8CA7,
    GL_READ_FRAMEBUFFER = 0x8CA8,
    GL_DRAW_FRAMEBUFFER = 0x8CA9,
    GL_READ_FRAMEBUFFER_BINDING = 0x8CAA,
    GL_FRAMEBUFFER_COMPLETE = 0x8CD5,
    GL_COLOR_ATTACHMENT0 = 0x8CE0,
    GL_RENDERBUFFER = 0x8D41,
    GL_RGB565 = 0x8D62,
    GL_FRAMEBUFFER_SRGB = 0x8DB9,
    GL_SYNC_GPU_COMMANDS_COMPLETE = 0x9117,
    GL_TIMEOUT_EXPIRED = 0x911B,
    GLX_WIDTH = 0x801D,
    GLX_HEIGHT = 0x801E,
    EGL_HEIGHT = 0x3056,
    EGL_WIDTH = 0x3057,
    EGL_DRAW = 0x3059,
    EGL_READ = 0x305A
};

typedef void name_maker(int count, unsigned *names);
typedef void name_deleter(int count, const unsigned *names);

// clang-format off
#define GL_FUNCTIONS(each)                                                                         \
    each(void, BindBuffer, (unsigned, unsigned))                                                   \
    each(void, BindFramebuffer, (unsigned, unsigned))                                              \
    each(void, BindRenderbuffer, (unsigned, unsigned))                                             \
    each(void, BlitFramebuffer, (int, int, int, int, int, int, int, int, unsigned, unsigned))      \
    each(void, BufferData, (unsigned, ptrdiff_t, const void *, unsigned))                          \
    each(unsigned, CheckFramebufferStatus, (unsigned))                                             \
    each(unsigned, ClientWaitSync, (void *, unsigned, uint64_t))                                   \
    each(void, DeleteBuffers, (int, const unsigned *))                                             \
    each(void, DeleteFramebuffers, (int, const unsigned *))                                        \
    each(void, DeleteRenderbuffers, (int, const unsigned *))                                       \
    each(void, DeleteSync, (void *))                                                               \
    each(void, Disable, (unsigned))                                                                \
    each(void, Enable, (unsigned))                                                                 \
    each(void *, FenceSync, (unsigned, unsigned))                                                  \
    each(void, FramebufferRenderbuffer, (unsigned, unsigned, unsigned, unsigned))                  \
    each(void, GenBuffers, (int, unsigned *))                                                      \
    each(void, GenFramebuffers, (int, unsigned *))                                                 \
    each(void, GenRenderbuffers, (int, unsigned *))                                                \
    each(void, GetFramebufferAttachmentParameteriv, (unsigned, unsigned, unsigned, int *))         \
    each(void, GetIntegerv, (unsigned, int *))                                                     \
    each(const char *, GetString, (unsigned))                                                      \
    each(unsigned char, IsEnabled, (unsigned))                                                     \
    each(void *, MapBufferRange, (unsigned, ptrdiff_t, ptrdiff_t, unsigned))                       \
    each(void, PixelStorei, (unsigned, int))                                                       \
    each(void, ReadBuffer, (unsigned))                                                             \
    each(void, ReadPixels, (int, int, int, int, unsigned, unsigned, void *))                       \
    each(void, RenderbufferStorage, (unsigned, unsigned, int, int))                                \
    each(unsigned char, UnmapBuffer, (unsigned))
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define DECLARE_FUNCTION(result, name, parameters) result(*name) parameters;

// A framebuffer with one renderbuffer.
typedef struct {
    unsigned framebuffer, renderbuffer, format;
    image_size size;
} render_target;

struct gl_screenshots {
    context_identity context;
    bool has_tried, is_able, has_complained;
    bool is_current; // in the swap that is going on
    bool is_embedded;

    gl_driver driver;
    GL_FUNCTIONS(DECLARE_FUNCTION)
    void (*Enablei)(unsigned, unsigned); // NULL unless each viewport has a scissor test
    void (*Disablei)(unsigned, unsigned);
    void (*GetFloatv)(unsigned, float *); // these two may be NULL too
    void (*PixelTransferf)(unsigned, float);
    void *(*egl_current_surface)(int which);
    unsigned (*egl_query)(void *display, void *surface, int question, int *answer);
    unsigned long (*glx_current_drawable)(void);
    unsigned long (*glx_current_read_drawable)(void);
    void (*glx_query)(void *display, unsigned long drawable, int question, int *answer);

    render_target resolved, scaled;
    unsigned buffer;
    void *fence; // NULL unless a picture is under way
    given_image image;
};

gl_screenshots *screenshots_create_for(context_identity context) {
    gl_screenshots *self = calloc(1, sizeof *self);
    if (self) self->context = context;
    return self;
}

void screenshots_free(gl_screenshots *self) { free(self); }

static void complain(gl_screenshots *self) {
    if (!self->has_complained) jd_write_image_problem(IMAGE_UNREADABLE_CONTEXT);
    self->has_complained = true;
}

// ---- Starting

static bool load_window_functions(gl_screenshots *self) {
    judder_gl_loader find = self->driver.find_function;
    if (self->context.is_of_egl)
        return FUNCTION_AS(self->egl_current_surface, find("eglGetCurrentSurface")) &&
               FUNCTION_AS(self->egl_query, find("eglQuerySurface"));
    return FUNCTION_AS(self->glx_current_drawable, find("glXGetCurrentDrawable")) &&
           FUNCTION_AS(self->glx_current_read_drawable, find("glXGetCurrentReadDrawable")) &&
           FUNCTION_AS(self->glx_query, find("glXQueryDrawable"));
}

static bool load_functions(gl_screenshots *self) {
    bool has_all = true;
#define LOAD_FUNCTION(result, name, parameters)                                                    \
    has_all &= FUNCTION_AS(self->name, self->driver.find_function("gl" #name)) != NULL;
    GL_FUNCTIONS(LOAD_FUNCTION)
    FUNCTION_AS(self->GetFloatv, self->driver.find_function("glGetFloatv"));
    FUNCTION_AS(self->PixelTransferf, self->driver.find_function("glPixelTransferf"));
    return has_all && load_window_functions(self);
}

// A loader gives functions that the context does not have, so the version decides.
static bool has_version(gl_screenshots *self) {
    static const char embedded[] = "OpenGL ES ";
    const char *text = self->GetString(GL_VERSION);
    if (!text) return false;
    self->is_embedded = strncmp(text, embedded, strlen(embedded)) == 0;
    char *rest;
    long version = 10 * strtol(self->is_embedded ? text + strlen(embedded) : text, &rest, 10);
    if (*rest == '.') version += strtol(rest + 1, NULL, 10);
    if (!self->is_embedded && version >= 41) {
        FUNCTION_AS(self->Enablei, self->driver.find_function("glEnablei"));
        FUNCTION_AS(self->Disablei, self->driver.find_function("glDisablei"));
    }
    return version >= (self->is_embedded ? 30 : 32);
}

// Older programs pick small names without asking for them, so ours come from beyond those.
static unsigned make_high_name(name_maker *make, name_deleter *delete_names) {
    enum { SKIPPED_NAMES = 4096 };
    unsigned *skipped = calloc(SKIPPED_NAMES, sizeof *skipped), name = 0;
    if (skipped) make(SKIPPED_NAMES, skipped);
    make(1, &name);
    if (skipped) delete_names(SKIPPED_NAMES, skipped);
    free(skipped);
    return name;
}

static bool is_current(const gl_screenshots *self) {
    return (uintptr_t)self->driver.current_context() == self->context.handle;
}

static void start(gl_screenshots *self) {
    self->has_tried = true;
    self->is_able = find_driver(&self->context, &self->driver) && is_current(self) &&
                    load_functions(self) && has_version(self);
    dlerror(); // no failure of these lookups is the program's
    if (!self->is_able) complain(self);
}

// ---- The program's state

static int integer_of(const gl_screenshots *self, unsigned question) {
    int answer = 0;
    self->GetIntegerv(question, &answer);
    return answer;
}

static const struct {
    unsigned name;
    int wanted;
} packings[] = {{GL_PACK_ALIGNMENT, 4},
                {GL_PACK_ROW_LENGTH, 0},
                {GL_PACK_SKIP_ROWS, 0},
                {GL_PACK_SKIP_PIXELS, 0}};

// What bears on a blit. OpenGL ES lacks the last.
static const unsigned switches[] = {GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD, GL_FRAMEBUFFER_SRGB};

typedef struct {
    unsigned read_framebuffer, draw_framebuffer, renderbuffer, buffer;
    unsigned read_buffer; // of the window
    int packings[COUNT_OF(packings)];
    bool was_on[COUNT_OF(switches)];
} program_state;

static void set_switch(const gl_screenshots *self, unsigned which, bool is_on) {
    if (which == GL_SCISSOR_TEST && self->Enablei && self->Disablei)
        (is_on ? self->Enablei : self->Disablei)(which, 0);
    else (is_on ? self->Enable : self->Disable)(which);
}

// It leaves the window bound for reading and drawing.
static program_state set_state_aside(const gl_screenshots *self) {
    program_state saved = {(unsigned)integer_of(self, GL_READ_FRAMEBUFFER_BINDING),
                           (unsigned)integer_of(self, GL_DRAW_FRAMEBUFFER_BINDING),
                           (unsigned)integer_of(self, GL_RENDERBUFFER_BINDING),
                           .buffer = (unsigned)integer_of(self, GL_PIXEL_PACK_BUFFER_BINDING)};
    self->BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    self->BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    saved.read_buffer = (unsigned)integer_of(self, GL_READ_BUFFER);
    for (size_t i = 0; i < COUNT_OF(packings); i++) {
        saved.packings[i] = integer_of(self, packings[i].name);
        self->PixelStorei(packings[i].name, packings[i].wanted);
    }
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (switches[i] == GL_FRAMEBUFFER_SRGB && self->is_embedded) continue;
        saved.was_on[i] = self->IsEnabled(switches[i]);
        if (saved.was_on[i]) set_switch(self, switches[i], false);
    }
    return saved;
}

static void put_state_back(const gl_screenshots *self, const program_state *saved) {
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (saved->was_on[i]) set_switch(self, switches[i], true);
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        self->PixelStorei(packings[i].name, saved->packings[i]);
    self->BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    if ((unsigned)integer_of(self, GL_READ_BUFFER) != saved->read_buffer)
        self->ReadBuffer(saved->read_buffer);
    self->BindFramebuffer(GL_READ_FRAMEBUFFER, saved->read_framebuffer);
    self->BindFramebuffer(GL_DRAW_FRAMEBUFFER, saved->draw_framebuffer);
    self->BindRenderbuffer(GL_RENDERBUFFER, saved->renderbuffer);
    self->BindBuffer(GL_PIXEL_PACK_BUFFER, saved->buffer);
}

// ---- Taking a picture

// Returns false unless the context both draws to that window and reads from it.
static bool measure_window(const gl_screenshots *self, const hooked_call *swap, image_size *size) {
    void *display = pointer_in(argument_of(swap, 'D'));
    uint64_t window = argument_of(swap, 'W');
    int width = 0, height = 0;
    if (self->context.is_of_egl) {
        void *surface = pointer_in(window);
        if (!surface || self->egl_current_surface(EGL_DRAW) != surface ||
            self->egl_current_surface(EGL_READ) != surface)
            return false;
        self->egl_query(display, surface, EGL_WIDTH, &width);
        self->egl_query(display, surface, EGL_HEIGHT, &height);
    } else {
        if (!window || self->glx_current_drawable() != window ||
            self->glx_current_read_drawable() != window)
            return false;
        self->glx_query(display, window, GLX_WIDTH, &width);
        self->glx_query(display, window, GLX_HEIGHT, &height);
    }
    *size = (image_size){(uint32_t)width, (uint32_t)height};
    return width > 0 && height > 0;
}

static int back_buffer_fact(const gl_screenshots *self, unsigned question) {
    int answer = 0;
    self->GetFramebufferAttachmentParameteriv(
        GL_READ_FRAMEBUFFER, self->is_embedded ? GL_BACK : GL_BACK_LEFT, question, &answer);
    return answer;
}

// Samples can be resolved only into the format that they have. It is 0 if there is none such.
static unsigned format_of_window(const gl_screenshots *self, bool is_srgb) {
    int red = back_buffer_fact(self, GL_ATTACHMENT_RED_SIZE);
    int alpha = back_buffer_fact(self, GL_ATTACHMENT_ALPHA_SIZE);
    if (red == 8 && alpha == 8) return is_srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8;
    if (is_srgb) return 0;
    if (red == 8 && !alpha) return GL_RGB8;
    if (red == 10 && alpha == 2) return GL_RGB10_A2;
    return red == 5 && !alpha && self->is_embedded ? GL_RGB565 : 0;
}

static bool draw_to(const gl_screenshots *self, render_target *target, unsigned format,
                    image_size size) {
    if (!target->framebuffer) {
        target->framebuffer = make_high_name(self->GenFramebuffers, self->DeleteFramebuffers);
        target->renderbuffer = make_high_name(self->GenRenderbuffers, self->DeleteRenderbuffers);
    }
    if (!target->framebuffer || !target->renderbuffer) return false;
    self->BindFramebuffer(GL_DRAW_FRAMEBUFFER, target->framebuffer);
    if (target->format != format || memcmp(&target->size, &size, sizeof size) != 0) {
        target->format = format;
        target->size = size;
        self->BindRenderbuffer(GL_RENDERBUFFER, target->renderbuffer);
        self->RenderbufferStorage(GL_RENDERBUFFER, format, (int)size.width, (int)size.height);
        self->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                      target->renderbuffer);
    }
    return self->CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

// The target is then the one that is read.
static void blit_to(const gl_screenshots *self, const render_target *target, image_size from,
                    unsigned filter) {
    self->BlitFramebuffer(0, 0, (int)from.width, (int)from.height, 0, 0, (int)target->size.width,
                          (int)target->size.height, GL_COLOR_BUFFER_BIT, filter);
    self->BindFramebuffer(GL_READ_FRAMEBUFFER, target->framebuffer);
}

static bool scale_window(gl_screenshots *self, image_size size) {
    if (self->CheckFramebufferStatus(GL_READ_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE ||
        (!self->is_embedded && !integer_of(self, GL_DOUBLEBUFFER)))
        return false;
    self->ReadBuffer(GL_BACK);
    // OpenGL ES always decodes what a blit reads, so the target has to encode it again.
    bool is_srgb =
        self->is_embedded && back_buffer_fact(self, GL_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
    if (integer_of(self, GL_SAMPLE_BUFFERS)) {
        unsigned format = format_of_window(self, is_srgb);
        uint32_t most = (uint32_t)integer_of(self, GL_MAX_RENDERBUFFER_SIZE);
        if (!format || GREATER(size.width, size.height) > most ||
            !draw_to(self, &self->resolved, format, size))
            return false;
        blit_to(self, &self->resolved, size, GL_NEAREST);
    }
    if (!draw_to(self, &self->scaled, is_srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8,
                 jd_fit_image(size, SCREENSHOT_SIDE_LIMIT)))
        return false;
    blit_to(self, &self->scaled, size, GL_LINEAR);
    return true;
}

// A context with the old functions scales and shifts the colours that are read.
static void read_true_colors(const gl_screenshots *self, image_size size) {
    enum {
        GL_PROFILE_MASK = 0x9126,
        GL_CORE_PROFILE = 1,
        GL_CONTEXT_FLAGS = 0x821E,
        GL_FORWARD = 1
    };
    static const struct {
        unsigned name;
        float neutral;
    } transfers[] = {{0x0D10, 0}, {0x0D14, 1}, {0x0D15, 0}, {0x0D18, 1}, // the map, red, green
                     {0x0D19, 0}, {0x0D1A, 1}, {0x0D1B, 0}};             // and blue
    bool has_transfers = !self->is_embedded && self->GetFloatv && self->PixelTransferf &&
                         !(integer_of(self, GL_PROFILE_MASK) & GL_CORE_PROFILE) &&
                         !(integer_of(self, GL_CONTEXT_FLAGS) & GL_FORWARD);
    float saved[COUNT_OF(transfers)];
    for (size_t i = 0; has_transfers && i < COUNT_OF(transfers); i++) {
        self->GetFloatv(transfers[i].name, &saved[i]);
        self->PixelTransferf(transfers[i].name, transfers[i].neutral);
    }
    self->ReadPixels(0, 0, (int)size.width, (int)size.height, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    for (size_t i = 0; has_transfers && i < COUNT_OF(transfers); i++)
        self->PixelTransferf(transfers[i].name, saved[i]);
}

static void start_reading(gl_screenshots *self) {
    bool is_first = !self->buffer;
    if (is_first) self->buffer = make_high_name(self->GenBuffers, self->DeleteBuffers);
    if (!self->buffer) return;
    self->BindBuffer(GL_PIXEL_PACK_BUFFER, self->buffer);
    if (is_first) self->BufferData(GL_PIXEL_PACK_BUFFER, SCREENSHOT_BYTES, NULL, GL_STREAM_READ);
    image_size size = self->scaled.size;
    read_true_colors(self, size);
    self->fence = self->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    self->image.size = size;
    self->image.is_bottom_up = true;
}

static bool take_picture(gl_screenshots *self, const hooked_call *swap) {
    image_size size;
    if (!measure_window(self, swap, &size)) return false;
    program_state saved = set_state_aside(self);
    if (scale_window(self, size)) start_reading(self);
    put_state_back(self, &saved);
    return self->fence != NULL;
}

static void collect_picture(gl_screenshots *self) {
    if (!self->fence || self->ClientWaitSync(self->fence, 0, 0) == GL_TIMEOUT_EXPIRED) return;
    self->DeleteSync(self->fence);
    self->fence = NULL;
    unsigned programs = (unsigned)integer_of(self, GL_PIXEL_PACK_BUFFER_BINDING);
    self->BindBuffer(GL_PIXEL_PACK_BUFFER, self->buffer);
    self->image.pixels =
        self->MapBufferRange(GL_PIXEL_PACK_BUFFER, 0, SCREENSHOT_BYTES, GL_MAP_READ_BIT);
    if (self->image.pixels) {
        jd_write_image(&self->image);
        self->UnmapBuffer(GL_PIXEL_PACK_BUFFER);
    }
    self->BindBuffer(GL_PIXEL_PACK_BUFFER, programs);
}

// ---- Swaps

void screenshots_before_swap(gl_screenshots *self, const hooked_call *swap, window_id window,
                             judder_zone zone) {
    if (!self) return;
    int saved_errno = errno;
    if (!self->has_tried) start(self);
    self->is_current =
        self->is_able && is_of_egl(swap) == self->context.is_of_egl && is_current(self);
    if (self->is_current) {
        collect_picture(self);
        if (marks_screenshot_is_due(window, !self->fence, &self->image)) {
            if (take_picture(self, swap)) note_screenshot(zone);
            else complain(self);
        }
    }
    errno = saved_errno;
}

void screenshots_after_swap(gl_screenshots *self) {
    if (!self || !self->is_current) return;
    int saved_errno = errno;
    collect_picture(self);
    errno = saved_errno;
}
