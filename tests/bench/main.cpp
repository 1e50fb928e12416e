#include <benchmark/benchmark.h>

#include <QApplication>

int main(int count, char** arguments) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    int ownCount = 1;
    const QApplication application(ownCount, arguments);
    benchmark::Initialize(&count, arguments);
    benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
