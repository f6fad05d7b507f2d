// The version of Tracy whose interface this is.
#ifndef JUDDER_COMPAT_TRACY_VERSION_HPP
#define JUDDER_COMPAT_TRACY_VERSION_HPP

namespace tracy {
namespace Version {
constexpr int Major = 0, Minor = 14, Patch = 0;
} // namespace Version
} // namespace tracy

#endif
