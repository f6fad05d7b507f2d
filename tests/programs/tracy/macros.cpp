// Every macro of Tracy.hpp.
#include <stdio.h>

// As the headers of engines do it.
namespace tracy {
struct SourceLocationData;
class ScopedZone;
class LockableCtx;
class SharedLockableCtx;
} // namespace tracy

#include <Tracy.hpp>
#include <common/TracySystem.hpp>
#include <common/TracyVersion.hpp>
#include <tracy/TracyC.h>

static_assert(tracy::Version::Minor == 14 && tracy::Color::Blue4 == 0x00008b &&
                  tracy::Color::Grey50 == 0x7f7f7f,
              "");

#ifdef TRACY_ENABLE
static_assert(sizeof(std::condition_variable_any) < std::numeric_limits<size_t>::max(),
              "Tracy.hpp brings standard headers with it");
#endif

namespace {

// clang-format off
void unnamed() { ZoneScoped; { ZoneScopedC(tracy::Color::Blue); { ZoneScopedS(5); { ZoneScopedCS(0x0000ff, 5) } } } }

void named() {
    ZoneScopedN("N");
    { ZoneScopedNC("NC", 0x0000ff); { ZoneScopedNS("NS", 5); { ZoneScopedNCS("NCS", 0x0000ff, 5); } } }
    ZoneNamedN(inactive, "inactive", false);
    ZoneTextV(inactive, "lost", 4);
    if (ZoneIsActiveV(inactive)) puts("wrong");
}
// clang-format on

struct Forms {
    static void variables() {
        ZoneNamed(a, true);
        ZoneNamedC(b, 0x0000ff, true);
        ZoneNamedS(c, 5, true);
        ZoneNamedCS(d, 0x0000ff, 5, true);
        ZoneNamedN(e, "e", true);
        ZoneNamedNC(f, "f", 0x0000ff, true);
        ZoneNamedNS(g, "g", 5, true);
        ZoneNamedNCS(h, "h", 0x0000ff, 5, true);
        ZoneNameV(e, "E!", 1);
        ZoneNameVF(f, "F");
        ZoneColorV(e, 0x00ff00);
        ZoneValueV(e, UINT64_MAX);
        ZoneTextVF(f, "%d", 2);
    }

    static void transient(const char *name) {
        (void)name;
        ZoneTransient(a, true);
        ZoneTransientS(b, 5, true);
        ZoneTransientN(c, name, true);
        ZoneTransientNC(d, name + 1, 0x0000ff, true);
        ZoneTransientNS(e, name + 2, 5, true);
        ZoneTransientN(f, name, false);
    }

    // As the wrappers of engines do it.
    static void described() {
#ifdef TRACY_ENABLE
        static constexpr tracy::SourceLocationData place{"kept", TracyFunction, TracyFile,
                                                         TracyLine, 0};
        tracy::ScopedZone kept(&place);
        tracy::ScopedZone made(7, "a.cpp!", 5, "made!", 4, nullptr, 0, 0, true);
#endif
    }
};

void details() {
    ZoneScoped;
    ZoneName("outer!", 5);
    ZoneText("text!", 4);
    ZoneColor(0x00ff00);
    ZoneValue(42);
    {
        ZoneScoped;
        if (ZoneIsActive) {
            ZoneNameF("inner %d", 1);
            ZoneTextF("%0300d", 7);
        }
    }
}

void frames() {
    static const unsigned char pixels[8 * 4 * 4] = {0};
    (void)pixels;
    for (int i = 0; i < 3; i++) {
        FrameMark;
        FrameMarkNamed("physics");
        FrameMarkStart("audio");
        FrameMarkEnd("audio");
        if (i == 0) {
            FrameImage(pixels, 8, 4, 0, false);
        }
    }
}

void plots() {
    TracyPlotConfig("heap", tracy::PlotFormatType::Memory, true, true, 0);
    TracyPlotConfig("load", tracy::PlotFormatType::Percentage);
    TracyPlot("heap", int64_t{1024});
    TracyPlot("load", 0.5f);
    TracyPlot("plain", -2.5);
}

void messages() {
    TracyMessage("plain!", 5);
    TracyMessageL("L");
    TracyMessageC("C!", 1, 0xff);
    TracyMessageLC("LC", 0xff);
    TracyMessageS("S!", 1, 5);
    TracyMessageLS("LS", 5);
    TracyMessageCS("CS!", 2, 0xff, 5);
    TracyMessageLCS("LCS", 0xff, 5);
    TracyAppInfo("first!", 5);
    TracyAppInfo("second", 6);
}

void memory() {
    static char bytes[8];
    (void)bytes;
    TracyAlloc(&bytes[0], 1);
    TracyFree(&bytes[0]);
    TracyAllocS(&bytes[1], 2, 5);
    TracyFreeS(&bytes[1], 5);
    TracyAllocN(&bytes[2], 3, "pool");
    TracyFreeN(&bytes[2], "pool");
    TracyAllocNS(&bytes[3], 4, 5, "pool");
    TracyFreeNS(&bytes[3], 5, "pool");
    TracySecureAlloc(&bytes[4], 5);
    TracySecureFree(&bytes[4]);
    TracySecureAllocS(&bytes[5], 6, 5);
    TracySecureFreeS(&bytes[5], 5);
    TracySecureAllocN(&bytes[6], 7, "pool");
    TracySecureFreeN(&bytes[6], "pool");
    TracySecureAllocNS(&bytes[7], 8, 5, "pool");
    TracySecureFreeNS(&bytes[7], 5, "pool");
    TracyAllocN(bytes, 9, "arena 9");
    TracyMemoryDiscard("arena 9");
    TracyAllocN(bytes, 10, "arena 10");
    TracyMemoryDiscardS("arena 10", 5);
    TracyAllocN(bytes, 11, "arena 11");
    TracySecureMemoryDiscard("arena 11");
    TracyAllocN(bytes, 12, "arena 12");
    TracySecureMemoryDiscardS("arena 12", 5);
    TracyAlloc(bytes, 13);
}

// Allocators call what the macros expand to, in the new way and in the old.
void direct_memory() {
#ifdef TRACY_ENABLE
    using tracy::Profiler;
    static char bytes[9];
    Profiler::MemAlloc(&bytes[0], 20);
    Profiler::MemFree(&bytes[0], true);
    Profiler::MemAllocCallstack(&bytes[1], 21, 5, false);
    Profiler::MemFreeCallstack(&bytes[1], 5);
    Profiler::MemAllocNamed(&bytes[2], 22, "new");
    Profiler::MemFreeNamed(&bytes[2], "new");
    Profiler::MemAllocNamed(&bytes[3], 23, false, "old");
    Profiler::MemFreeNamed(&bytes[3], false, "old");
    Profiler::MemAllocCallstackNamed(&bytes[4], 24, 5, "new");
    Profiler::MemFreeCallstackNamed(&bytes[4], 5, "new");
    Profiler::MemAllocCallstackNamed(&bytes[5], 25, 5, true, "old");
    Profiler::MemFreeCallstackNamed(&bytes[5], 5, true, "old");
    Profiler::MemAllocNamed(&bytes[6], 26, "arena 26");
    Profiler::MemDiscard("arena 26");
    Profiler::MemAllocNamed(&bytes[7], 27, "arena 27");
    Profiler::MemDiscardCallstack("arena 27", 5);
    Profiler::MemAllocNamed(&bytes[8], 28, "arena 28");
    Profiler::MemDiscardCallstack("arena 28", false, 5);
#endif
}

void severities() {
    TracyLogString(tracy::MessageSeverity::Trace, 0, 0, "trace");
    TracyLogString(tracy::MessageSeverity::Warning, 0, 0, 4, "warning");
    TracyLogString(tracy::MessageSeverity::Fatal, 0xff, 5, "fatal");
}

void sections() {
    TracySectionSetup(1, "Levels of %s", "mine");
    const uint32_t ids[] = {TracySectionEnter("menu"), TracySectionEnterCategory(1, "level %d", 3),
                            TracySectionEnterCategory(2, "other")};
    for (uint32_t id : ids) {
        (void)id;
        TracySectionLeave(id);
    }
}

// The real ones would add to the time that this takes to compile.
struct Mutex {
    void lock() {}
    bool try_lock() { return true; }
    void unlock() {}
    void lock_shared() {}
    bool try_lock_shared() { return true; }
    void unlock_shared() {}
};

struct Scene {
    TracyLockable(Mutex, plain);
    TracyLockableN(Mutex, described, "described");
    TracySharedLockable(Mutex, shared);
    TracySharedLockableN(Mutex, table, "unnamed");
};

void hold(LockableBase(Mutex) & mutex) {
    mutex.lock();
    LockMark(mutex);
    mutex.unlock();
}

void share(SharedLockableBase(Mutex) & mutex) {
    mutex.lock_shared();
    mutex.unlock_shared();
}

void locks() {
    Scene scene;
    LockableName(scene.table, "table!", 5);
    hold(scene.plain);
    hold(scene.described);
    share(scene.shared);
    share(scene.table);
#ifdef TRACY_ENABLE
    static constexpr tracy::SourceLocationData place{nullptr, "own", TracyFile, TracyLine, 0};
    tracy::LockableCtx own(&place);
    own.AfterTryLock(true);
    own.AfterUnlock();
#endif
}

void fibers() {
    static const char first[] = "first", second[] = "second";
    (void)first;
    (void)second;
    TracyFiberEnter(first);
    TracyCZoneN(in_first, "in first", 1);
    TracyFiberEnterHint(second, 1);
    {
        ZoneScopedN("in second");
        TracyFiberEnter(first);
        TracyCZoneEnd(in_first);
        TracyFiberEnter(second);
    }
    TracyFiberLeave;
}

void without_effect() {
    TracyNoop;
    TracyParameterRegister([](void *, uint32_t, int32_t) { puts("wrong"); }, nullptr);
    TracyParameterRegister([](uint32_t, int32_t) { puts("wrong"); });
    TracyParameterSetup(0, "speed", TracyParamTypeInt, TracyParamTypeBool + TracyParamTypeTrigger);
    TracySourceCallbackRegister(nullptr, nullptr);
#ifdef TRACY_ENABLE
    tracy::GetProfiler().RequestShutdown();
    if (!tracy::GetProfiler().HasShutdownFinished()) puts("wrong");
#endif
}

} // namespace

int main() {
    tracy::SetThreadName("unnamed");
    tracy::SetThreadNameWithHint("Main", 2);
    TracySetProgramName("game");
#ifdef TRACY_ENABLE
    tracy::Profiler::ParameterSetup(tracy::GetProfiler().ConnectionId(), "speed", false, 1);
#endif
    printf("connected %d, started %d\n", TracyIsConnected, TracyIsStarted);
    unnamed();
    named();
    details();
    Forms::variables();
    Forms::transient("xyz");
    Forms::described();
    frames();
    plots();
    messages();
    severities();
    sections();
    memory();
    direct_memory();
    locks();
    fibers();
    without_effect();
}
