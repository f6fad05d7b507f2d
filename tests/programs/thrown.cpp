// Exceptions that leave zones which have no destructor, as those in C code have none.
#include <stdexcept>

#include <judder/judder.h>

static void call_back(int number) {
    JUDDER_BEGIN(zone, "library");
    if (number % 2) throw std::runtime_error("odd");
    JUDDER_END(zone);
}

int main() {
    for (int i = 0; i < 10000; i++) {
        try {
            call_back(i);
        } catch (const std::runtime_error &) {
            JUDDER_ZONE("caught");
        }
    }
}
