// The name of a C++ function, from the signature that GCC, Clang or MSVC gives for it.
//
//     virtual void Physics::update(float)          Physics::update
//     void Box<T>::put(U) [with U = int; T = bool] Box<bool>::put<int>
//     main()::<lambda(int)>                        main::lambda:29
//
// A program only stores the signature. The name is made by whoever reads its events.
#ifndef JUDDER_EVENT_FUNCTION_NAMES_H
#define JUDDER_EVENT_FUNCTION_NAMES_H

#include <stdint.h>

enum { FUNCTION_NAME_SIZE = 4096 };

// Returns `name`, or `signature` if that is not understood. Lambdas are told apart by `line`.
const char *jd_function_name(char name[FUNCTION_NAME_SIZE], const char *signature, uint32_t line);

#endif
