// The way of each compiler to have a function run when its module is loaded.
#ifndef JUDDER_CLIENT_OS_CONSTRUCTOR_H
#define JUDDER_CLIENT_OS_CONSTRUCTOR_H

// Declares a static function that runs before the program's own constructors. There can be only
// one.
#ifdef _MSC_VER
#pragma section(".CRT$XCB", read)
#pragma comment(linker, "/include:jd_constructor")
#define RUN_AT_LOAD(function)                                                                      \
    static void function(void);                                                                    \
    __declspec(allocate(".CRT$XCB")) void (*const jd_constructor)(void) = function
#else
// 101 is the lowest priority that a program may use.
#define RUN_AT_LOAD(function) __attribute__((constructor(101))) static void function(void)
#endif

#endif
