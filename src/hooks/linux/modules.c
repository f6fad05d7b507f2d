#include "hooks/linux/modules.h"

#include "hooks/linux/machine.h"

void for_each_module(module_visitor *visit, void *context) {
    static _Atomic(any_function *) iterate;
    if (!iterate) iterate = find_in_c_library("dl_iterate_phdr", FIRST_GLIBC_VERSION);
    ((__typeof__(&dl_iterate_phdr))iterate)(visit, context);
}
