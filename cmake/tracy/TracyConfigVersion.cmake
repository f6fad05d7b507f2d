# The headers also have the spellings of earlier versions, so a request for any of those is met.
set(PACKAGE_VERSION 0.14.0)
if(NOT PACKAGE_FIND_VERSION VERSION_GREATER_EQUAL 0.15)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
