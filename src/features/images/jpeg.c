#include "features/images/jpeg.h"

#include <string.h>
#include <turbojpeg.h>

#include "base/bytes.h"
#include "base/macros.h"

enum { JPEG_QUALITY = 70 };

static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static char *to_base64(const uint8_t *bytes, size_t size) {
    char *text = jd_alloc((size + 2) / 3 * 4 + 1, 1), *out = text;
    for (size_t at = 0; at < size; at += 3, out += 4) {
        size_t count = LESSER(size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++) group |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        memset(out, '=', 4);
        for (size_t i = 0; i <= count; i++) out[i] = base64_digits[group >> (18 - 6 * i) & 63];
    }
    return text;
}

static bool from_base64(const char *text, jd_buffer *bytes) {
    size_t digits = strspn(text, base64_digits), padding = strspn(text + digits, "=");
    if (text[digits + padding] || padding > 2 || (digits + padding) % 4) return false;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < digits; i++) {
        bits = (bits & 0xff) << 6 | (uint32_t)(strchr(base64_digits, text[i]) - base64_digits);
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        ARRAY_PUSH(*bytes, (uint8_t)(bits >> bit_count));
    }
    return true;
}

// With a size that is not empty, the library fails only for lack of memory.
char *encode_jpeg(const uint8_t *pixels, image_size size, uint64_t *bytes) {
    unsigned char *file = NULL;
    unsigned long file_size = 0;
    tjhandle encoder = tjInitCompress();
    if (!encoder || tjCompress2(encoder, pixels, (int)size.width, 0, (int)size.height, TJPF_RGB,
                                &file, &file_size, TJSAMP_420, JPEG_QUALITY, 0) != 0)
        jd_out_of_memory();
    char *text = to_base64(file, file_size);
    *bytes = file_size;
    tjFree(file);
    tjDestroy(encoder);
    return text;
}

static bool has_size(const jd_buffer *file, image_size size) {
    tjhandle decoder = tjInitDecompress();
    if (!decoder) jd_out_of_memory();
    int width = 0, height = 0, subsampling, colors;
    int result = tjDecompressHeader3(decoder, file->items, file->count, &width, &height,
                                     &subsampling, &colors);
    tjDestroy(decoder);
    return result == 0 && width == (int)size.width && height == (int)size.height;
}

bool is_small_jpeg(const char *text, image_size size) {
    if (!size.width || GREATER(size.width, size.height) > IMAGE_SIDE_LIMIT) return false;
    jd_buffer file = {0};
    bool is_sound = from_base64(text, &file) && has_size(&file, size);
    ARRAY_FREE(file);
    return is_sound;
}
