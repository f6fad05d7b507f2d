// stalls COUNT MS FILE [KIND]: frames in which code with no zone of its own stalls for MS to 2 MS,
// in each of eight ways in turn or in one of them. FILE is a path at which to make a file. It
// prints the number of each such frame, and the function that stalled it.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <judder/judder.h>

#define APART __attribute__((noinline))

namespace {

using Clock = std::chrono::steady_clock;
using Moment = Clock::time_point;

const size_t SAVE_BYTES = 16 << 20, PAGES_BYTES = 8 << 20;
const int FRAMES_BETWEEN = 24;

volatile size_t result;
const char *save_path;
std::vector<char> save(SAVE_BYTES, 's');
std::mutex world_lock, job_lock;
std::condition_variable job_done;
bool is_job_done;
int channel[2];

void require(bool is_so) {
    if (!is_so) std::abort();
}

// It is inlined, so that the time is its caller's own.
#define COMPUTE_UNTIL(end)                                                                         \
    while (Clock::now() < (end))                                                                   \
        for (int step = 0; step < 20000; step++) result = result * 31 + 1

// Runs a function on a thread of its own, which has begun once this has been made.
class Helper {
  public:
    Helper(void (*run)(Moment, std::atomic<bool> &), Moment end)
        : thread_([this, run, end] {
              pthread_setname_np(pthread_self(), "Helper");
              run(end, has_begun_);
          }) {
        while (!has_begun_) std::this_thread::yield();
    }
    ~Helper() { thread_.join(); }

  private:
    std::atomic<bool> has_begun_{false};
    std::thread thread_;
};

} // namespace

APART void rebuild_world(Moment end, std::atomic<bool> &has_begun) {
    std::lock_guard<std::mutex> held(world_lock);
    has_begun = true;
    COMPUTE_UNTIL(end);
}

APART void decode_texture(Moment end, std::atomic<bool> &has_begun) {
    has_begun = true;
    COMPUTE_UNTIL(end);
    std::lock_guard<std::mutex> held(job_lock);
    is_job_done = true;
    job_done.notify_one();
}

APART void answer_late(Moment end, std::atomic<bool> &has_begun) {
    has_begun = true;
    std::this_thread::sleep_until(end);
    require(write(channel[1], "", 1) == 1);
}

APART void sort_particles(Moment end) {
    std::vector<unsigned> depths(5000);
    while (Clock::now() < end) {
        for (unsigned &depth : depths) depth = (unsigned)(result = result * 2654435761u + 1);
        std::sort(depths.begin(), depths.end());
    }
}

APART void retry_later(Moment end) {
    std::this_thread::sleep_until(end);
    result = 0;
}

APART void read_world(Moment end) {
    Helper other(rebuild_world, end);
    std::lock_guard<std::mutex> held(world_lock);
}

APART void await_texture(Moment end) {
    is_job_done = false;
    Helper other(decode_texture, end);
    std::unique_lock<std::mutex> held(job_lock);
    job_done.wait(held, [] { return is_job_done; });
}

APART void ask_server(Moment end) {
    Helper other(answer_late, end);
    char answer;
    require(read(channel[0], &answer, 1) == 1);
}

APART void load_save(Moment end) {
    int file = open(save_path, O_RDONLY);
    while (Clock::now() < end) {
        posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
        require(pread(file, save.data(), SAVE_BYTES, 0) == (ssize_t)SAVE_BYTES);
    }
    close(file);
}

APART void clear_pages(Moment end) {
    while (Clock::now() < end) {
        void *pages =
            mmap(nullptr, PAGES_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(pages != MAP_FAILED);
        madvise(pages, PAGES_BYTES, MADV_NOHUGEPAGE);
        std::memset(pages, 1, PAGES_BYTES);
        munmap(pages, PAGES_BYTES);
    }
}

APART void index_names(Moment end) {
    while (Clock::now() < end) {
        std::map<std::string, std::vector<int>> names;
        for (size_t i = 0; i < 2000; i++)
            names[std::string(40, 'n') + std::to_string(i)].resize(i % 50);
        result = names.size();
    }
}

APART void simulate() {
    Moment end = Clock::now() + std::chrono::milliseconds(1);
    COMPUTE_UNTIL(end);
}

int main(int argc, char **argv) {
    static const struct {
        const char *kind, *name;
        void (*run)(Moment end);
    } stalls[] = {
        {"work", "sort_particles", sort_particles}, {"sleep", "retry_later", retry_later},
        {"lock", "read_world", read_world},         {"condition", "await_texture", await_texture},
        {"pipe", "ask_server", ask_server},         {"file", "load_save", load_save},
        {"faults", "clear_pages", clear_pages},     {"allocation", "index_names", index_names}};
    const int kinds = sizeof stalls / sizeof *stalls;
    if (argc < 4) return 2;
    long count = std::strtol(argv[1], nullptr, 10), ms = std::strtol(argv[2], nullptr, 10);
    save_path = argv[3];
    int file = open(save_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    require(write(file, save.data(), SAVE_BYTES) == (ssize_t)SAVE_BYTES && fsync(file) == 0);
    require(close(file) == 0 && pipe(channel) == 0);

    JUDDER_FRAME();
    for (long frame = 0; frame < (count + 1) * FRAMES_BETWEEN; frame++) {
        {
            JUDDER_ZONE("update");
            simulate();
            long number = frame / FRAMES_BETWEEN - 1, which = number % kinds;
            while (number >= 0 && argc > 4 && std::strcmp(stalls[which].kind, argv[4]) != 0)
                which = (which + 1) % kinds;
            if (number >= 0 && frame % FRAMES_BETWEEN == 0) {
                auto length = std::chrono::microseconds(ms * (1000 + number * 379 % 1000));
                stalls[which].run(Clock::now() + length);
                std::printf("%ld %s\n", frame, stalls[which].name);
            }
        }
        JUDDER_FRAME();
    }
    unlink(save_path);
}
