#include <QApplication>
#include <QIcon>
#include <QPainter>
#include <QSvgRenderer>

#include <clocale>

#include "app/commands/command.h"
#include "app/window/main_window.h"

namespace ranklane::commands {
namespace {

/// Drawn here, since Qt's SVG icon plugin is a separate package on some systems.
QIcon makeIcon() {
    QPixmap pixmap(128, 128);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    QSvgRenderer(QStringLiteral(":/ranklane.svg")).render(&painter);
    painter.end();
    return pixmap;
}

}  // namespace

int openWindow(const Options& options, bool withDemo) {
#ifdef __linux__
    // Qt would abort, with a message about plugins.
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw UsageError(
            "there is no display to open a window on; \"ranklane screenshot\" and \"ranklane "
            "diagnose\" need none");
    }
#endif
    const auto memory = memoryOf(options);
    int count = 1;
    std::string name = "ranklane";
    char* arguments = name.data();
    const QApplication application(count, &arguments);
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setApplicationName("ranklane");
    QApplication::setOrganizationName("ranklane");
    QApplication::setDesktopFileName("org.ranklane.Ranklane");
    QApplication::setWindowIcon(makeIcon());

    int status = Done;
    {
        MainWindow window(memory);
        window.show();
        if (withDemo)
            window.opener().openDemo();
        else if (!options.paths.empty())
            window.opener().open({options.paths.begin(), options.paths.end()},
                                 JobOpener::Mode::Replace);
        status = QApplication::exec();
    }
    Background::waitForAll();
    return status;
}

}  // namespace ranklane::commands
