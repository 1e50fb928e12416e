find_package(Catch2 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(LibArchive REQUIRED)
include(Catch)

add_library(test_support STATIC support/fixtures.cpp support/logs.cpp support/catch_runner.cpp)
target_link_libraries(test_support PUBLIC ranklane_core Catch2::Catch2)
target_compile_definitions(test_support PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# Tests spend their time in the product, and compile several times as fast unoptimised.
function(add_test_program name)
  add_executable(${name} ${ARGN})
  compile_by_folder(${name})
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} PRIVATE support/fixtures.h)
  catch_discover_tests(${name} PROPERTIES TIMEOUT 1500)
endfunction()
target_compile_options(test_support PRIVATE -O0)

# Optimised, since it writes thousands of jobs.
add_library(simulation STATIC simulation/mesh_job.cpp simulation/mesh_files.cpp simulation/timed_job.cpp)
target_link_libraries(simulation PUBLIC ranklane_core)

file(GLOB_RECURSE core_tests CONFIGURE_DEPENDS core/*.cpp)
add_test_program(core_tests ${core_tests})
target_link_libraries(core_tests PRIVATE simulation SQLite::SQLite3 LibArchive::LibArchive)
if(RANKLANE_SANITIZE OR NOT CMAKE_BUILD_TYPE STREQUAL "Release")
  target_compile_definitions(core_tests PRIVATE SLOW_BUILD)
endif()

if(RANKLANE_GUI)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  file(GLOB_RECURSE window_tests CONFIGURE_DEPENDS widgets/*.cpp app/*.cpp)
  add_test_program(window_tests support/window_fixture.cpp support/window_main.cpp ${window_tests})
  target_link_libraries(window_tests PRIVATE ranklane_window Qt6::Test)
  target_precompile_headers(window_tests PRIVATE support/window_fixture.h)
  target_compile_definitions(window_tests PRIVATE PROGRAM="$<TARGET_FILE:ranklane>")
  add_dependencies(window_tests ranklane)
endif()

if(RANKLANE_GUI AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  foreach(script usual-use decimal-comma system-calls stalled-read)
    add_test(NAME "The real window under Xvfb: ${script}"
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/${script} $<TARGET_FILE:ranklane>)
    # xvfb-run can give two tests one display.
    set_tests_properties("The real window under Xvfb: ${script}"
                         PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK display TIMEOUT 600)
  endforeach()
endif()

if(RANKLANE_BENCH)
  find_package(benchmark REQUIRED)
  file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
  add_executable(benchmarks ${benchmarks})
  target_link_libraries(benchmarks PRIVATE ranklane_window benchmark::benchmark)
endif()
