// stalls COUNT LEAST_MS MOST_MS SAVE TRUTH: frames in which code with no zone of its own stalls, in
// each of eight ways and those of its stage in turn. It makes and removes the file SAVE. TRUTH gets
// a line for each stall, with the number of its frame and its function.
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

#include "stage.h"

namespace {

const size_t SAVE_BYTES = 16 << 20, PAGES_BYTES = 8 << 20;
const int FRAMES_BETWEEN = 24;

volatile size_t result;
const char *save_path;
std::vector<char> save(SAVE_BYTES, 's'); // NOLINT(cert-err58-cpp)
std::mutex world_lock, job_lock;
std::condition_variable job_done;
bool is_job_done;
int channel[2];

void require(bool is_so) {
    if (!is_so) std::abort();
}

long number_in(const char *text) { return std::strtol(text, nullptr, 10); }

// It is a macro, so that the time is its caller's own.
#define COMPUTE_UNTIL(end)                                                                         \
    while (Clock::now() < (end))                                                                   \
        for (int step = 0; step < 20000; step++) (result = result * 31 + 1)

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
    std::this_thread::sleep_until(end); // of its own
    result = 0;
}

APART void read_world(Moment end) {
    Helper other(rebuild_world, end);
    std::lock_guard<std::mutex> reading(world_lock);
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
    if (argc != 6) return 2;
    std::vector<Stall> stalls = {STALL(sort_particles), STALL(retry_later), STALL(read_world),
                                 STALL(await_texture),  STALL(ask_server),  STALL(load_save),
                                 STALL(clear_pages),    STALL(index_names)};
    for (const Stall &stall : open_stage()) stalls.push_back(stall);
    long count = number_in(argv[1]), least = number_in(argv[2]), most = number_in(argv[3]);
    save_path = argv[4];
    std::FILE *truth = std::fopen(argv[5], "w");
    int file = open(save_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    require(write(file, save.data(), SAVE_BYTES) == (ssize_t)SAVE_BYTES && fsync(file) == 0);
    require(truth && close(file) == 0 && pipe(channel) == 0);

    end_frame();
    for (long frame = 0; frame < (count + 1) * FRAMES_BETWEEN; frame++) {
        {
            JUDDER_ZONE("update");
            simulate();
            long number = frame / FRAMES_BETWEEN - 1;
            if (number >= 0 && frame % FRAMES_BETWEEN == 0) {
                const auto &stall = stalls[(size_t)number % stalls.size()];
                long length = 1000 * least + (most - least) * (number * 379 % 1000);
                stall.run(Clock::now() + std::chrono::microseconds(length));
                std::fprintf(truth, "%ld %s\n", frame, stall.name);
            }
        }
        end_frame();
    }
    return std::fclose(truth) != 0 || unlink(save_path) != 0;
}
