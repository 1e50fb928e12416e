find_package(CLI11 REQUIRED)

# A library, so that tests can drive the real window.
file(GLOB sources CONFIGURE_DEPENDS window/*.cpp window/*.h)
add_library(ranklane_window STATIC ${sources})
compile_by_folder(ranklane_window)
set_target_properties(ranklane_window PROPERTIES AUTOMOC ON)
target_link_libraries(ranklane_window PUBLIC ranklane_widgets)
target_compile_definitions(ranklane_window PUBLIC RANKLANE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(ranklane_window PRIVATE <QApplication> <QMainWindow> <filesystem> <map>)

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(ranklane main.cpp ${commands} ${PROJECT_SOURCE_DIR}/resources/resources.qrc)
compile_by_folder(ranklane)
set_target_properties(ranklane PROPERTIES AUTORCC ON)
target_link_libraries(ranklane PRIVATE ranklane_window CLI11::CLI11 Qt6::Svg)
# Parsing a command line needs no speed, and CLI11 is slow to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)
