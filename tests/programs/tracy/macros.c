// Every macro of TracyC.h. It records what macros.cpp does, as far as C has the same macros.
#include <stdio.h>

#include <tracy/TracyC.h>

static void unnamed(void) {
    TracyCZone(plain, 1);
    TracyCZoneC(colored, 0x0000ff, 1);
    TracyCZoneS(stacked, 5, 1);
    TracyCZoneCS(both, 0x0000ff, 5, 1);
    TracyCZoneEnd(both);
    TracyCZoneEnd(stacked);
    TracyCZoneEnd(colored);
    TracyCZoneEnd(plain);
}

static void named(void) {
    TracyCZoneN(plain, "N", 1);
    TracyCZoneNC(colored, "NC", 0x0000ff, 1);
    TracyCZoneNS(stacked, "NS", 5, 1);
    TracyCZoneNCS(both, "NCS", 0x0000ff, 5, 1);
    TracyCZoneN(inactive, "inactive", 0);
    TracyCZoneText(inactive, "lost", 4);
    TracyCZoneEnd(inactive);
    TracyCZoneEnd(both);
    TracyCZoneEnd(stacked);
    TracyCZoneEnd(colored);
    TracyCZoneEnd(plain);
}

// These need no semicolon.
// clang-format off
static void details(void) {
    TracyCZone(outer, 1)
    TracyCZone(inner, 1)
    TracyCZoneName(outer, "outer!", 5)
    TracyCZoneNameF(inner, "inner %d", 1)
    TracyCZoneText(outer, "text!", 4)
    TracyCZoneTextF(inner, "%0300d", 7)
    TracyCZoneColor(outer, 0x00ff00)
    TracyCZoneValue(outer, 42)
    TracyCZoneEnd(inner)
    TracyCZoneEnd(outer)
}
// clang-format on

static void frames(void) {
    static const unsigned char pixels[8 * 4 * 4] = {0};
    (void)pixels;
    for (int i = 0; i < 3; i++) {
        TracyCFrameMark;
        TracyCFrameMarkNamed("physics");
        TracyCFrameMarkStart("audio");
        TracyCFrameMarkEnd("audio");
        if (i == 0) {
            TracyCFrameImage(pixels, 8, 4, 0, 0);
        }
    }
}

static void plots(void) {
    TracyCPlotConfig("heap", TracyPlotFormatMemory, 1, 1, 0);
    TracyCPlotConfig("load", TracyPlotFormatPercentage, 1, 1, 0);
    TracyCPlotI("heap", 1024);
    TracyCPlotF("load", 0.5f);
    TracyCPlot("plain", -2.5);
}

static void messages(void) {
    TracyCMessage("plain!", 5);
    TracyCMessageL("L");
    TracyCMessageC("C!", 1, 0xff);
    TracyCMessageLC("LC", 0xff);
    TracyCMessageS("S!", 1, 5);
    TracyCMessageLS("LS", 5);
    TracyCMessageCS("CS!", 2, 0xff, 5);
    TracyCMessageLCS("LCS", 0xff, 5);
    TracyCAppInfo("first!", 5);
    TracyCAppInfo("second", 6);
}

static void memory(void) {
    static char bytes[8];
    (void)bytes;
    TracyCAlloc(&bytes[0], 1);
    TracyCFree(&bytes[0]);
    TracyCAllocS(&bytes[1], 2, 5);
    TracyCFreeS(&bytes[1], 5);
    TracyCAllocN(&bytes[2], 3, "pool");
    TracyCFreeN(&bytes[2], "pool");
    TracyCAllocNS(&bytes[3], 4, 5, "pool");
    TracyCFreeNS(&bytes[3], 5, "pool");
    TracyCSecureAlloc(&bytes[4], 5);
    TracyCSecureFree(&bytes[4]);
    TracyCSecureAllocS(&bytes[5], 6, 5);
    TracyCSecureFreeS(&bytes[5], 5);
    TracyCSecureAllocN(&bytes[6], 7, "pool");
    TracyCSecureFreeN(&bytes[6], "pool");
    TracyCSecureAllocNS(&bytes[7], 8, 5, "pool");
    TracyCSecureFreeNS(&bytes[7], 5, "pool");
    TracyCAllocN(bytes, 9, "arena 9");
    TracyCMemoryDiscard("arena 9");
    TracyCAllocN(bytes, 10, "arena 10");
    TracyCMemoryDiscardS("arena 10", 5);
    TracyCAllocN(bytes, 11, "arena 11");
    TracyCSecureMemoryDiscard("arena 11");
    TracyCAllocN(bytes, 12, "arena 12");
    TracyCSecureMemoryDiscardS("arena 12", 5);
    TracyCAlloc(bytes, 13);
}

static void locks(void) {
    TracyCLockCtx mutex = NULL;
    (void)mutex;
    TracyCLockAnnounce(mutex);
    TracyCLockBeforeLock(mutex);
    TracyCLockAfterLock(mutex);
    TracyCLockMark(mutex);
    TracyCLockAfterUnlock(mutex);
    TracyCLockCustomName(mutex, "renamed!", 7);
    TracyCLockAfterTryLock(mutex, 0);
    TracyCLockAfterTryLock(mutex, 1);
    TracyCLockAfterUnlock(mutex);
    TracyCLockTerminate(mutex);
}

static void shared_locks(void) {
    TracyCSharedLockCtx shared = NULL;
    (void)shared;
    TracyCSharedLockAnnounce(shared);
    TracyCSharedLockCustomName(shared, "table", 5);
    TracyCSharedLockBeforeLock(shared);
    TracyCSharedLockAfterLock(shared);
    TracyCSharedLockMark(shared);
    TracyCSharedLockAfterUnlock(shared);
    TracyCSharedLockAfterTryLock(shared, 1);
    TracyCSharedLockAfterUnlock(shared);
    TracyCSharedLockBeforeSharedLock(shared);
    TracyCSharedLockAfterSharedLock(shared);
    TracyCSharedLockAfterSharedUnlock(shared);
    TracyCSharedLockAfterTrySharedLock(shared, 1);
    TracyCSharedLockAfterSharedUnlock(shared);
    TracyCSharedLockTerminate(shared);
}

static void fibers(void) {
    static const char first[] = "first", second[] = "second";
    (void)first;
    (void)second;
    TracyCFiberEnter(first);
    TracyCZoneN(in_first, "in first", 1);
    TracyCFiberEnter(second);
    TracyCZoneN(in_second, "in second", 1);
    TracyCFiberEnter(first);
    TracyCZoneEnd(in_first);
    TracyCFiberEnter(second);
    TracyCZoneEnd(in_second);
    TracyCFiberLeave;
}

int main(void) {
    TracyCSetThreadName("Main");
    printf("connected %d, started %d, sampling %d\n", TracyCIsConnected, TracyCIsStarted,
           TracyCBeginSamplingProfiling());
    TracyCEndSamplingProfiling();
    unnamed();
    named();
    details();
    frames();
    plots();
    messages();
    memory();
    locks();
    shared_locks();
    fibers();
    return 0;
}
