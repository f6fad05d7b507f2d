// Takes a JPEG file on stdin. Prints its size, and its colours near the top and near the foot.
#include <stdio.h>
#include <turbojpeg.h>

enum { SIDE_LIMIT = 320 };

int main(void) {
    static unsigned char file[1 << 20], pixels[SIDE_LIMIT * SIDE_LIMIT * 3];
    size_t size = fread(file, 1, sizeof file, stdin);
    int width, height, subsampling, colors;
    tjhandle decoder = tjInitDecompress();
    if (tjDecompressHeader3(decoder, file, size, &width, &height, &subsampling, &colors) ||
        width > SIDE_LIMIT || height > SIDE_LIMIT ||
        tjDecompress2(decoder, file, size, pixels, width, 0, height, TJPF_RGB, 0))
        return 1;
    const unsigned char *top = pixels + (size_t)(width - 1) * 3;
    const unsigned char *foot = pixels + (size_t)(height - 1) * (size_t)width * 3;
    printf("{\"width\": %d, \"height\": %d, \"top\": [%d, %d, %d], \"foot\": [%d, %d, %d]}\n",
           width, height, top[0], top[1], top[2], foot[0], foot[1], foot[2]);
    return tjDestroy(decoder);
}
