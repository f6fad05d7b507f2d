#include <fstream>

extern "C" bool copy_by_streams(const char *from, const char *to, char *room, long size) {
    std::ifstream input(from, std::ios::binary);
    std::ofstream output(to, std::ios::binary);
    return input.read(room, size) && output.write(room, size);
}
