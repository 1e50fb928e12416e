# Compiled in every configuration, so that it cannot rot. Only clang can link it with libFuzzer.
add_library(fuzz_targets OBJECT exercise.cpp mutator.cpp targets.cpp)
find_package(SQLite3 REQUIRED)
target_link_libraries(fuzz_targets PUBLIC ranklane_core SQLite::SQLite3)
if(RANKLANE_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
