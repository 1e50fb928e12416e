file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(ranklane_widgets STATIC ${sources})
compile_by_folder(ranklane_widgets)
set_target_properties(ranklane_widgets PROPERTIES AUTOMOC ON)
target_link_libraries(ranklane_widgets PUBLIC ranklane_core Qt6::Widgets PRIVATE Qt6::Svg)
target_precompile_headers(ranklane_widgets PRIVATE <QApplication> <QBoxLayout> <QPainter> <QWidget>
  <filesystem> <functional> <map> <set> <span> <unordered_map> <fmt/format.h>)
