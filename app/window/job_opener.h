#pragma once

#include <QObject>

#include "app/window/paths.h"
#include "core/load/loader.h"
#include "widgets/workspace.h"

namespace ranklane {

/// Loads jobs in the background and puts them into the Workspace, rank by rank as they come.
/// A load that is cancelled, or finds nothing, leaves what was open as it was.
class JobOpener : public QObject {
    Q_OBJECT

public:
    enum class Mode : std::uint8_t { Replace, Add, Baseline };

    JobOpener(Workspace& workspace, std::shared_ptr<MemoryBudget> budget);

    /// One path may be a saved view. Adding during a load takes in that load's paths as well.
    void open(Paths paths, Mode mode, HostList hosts = {});
    /// Gives the open job a Slurm node list or a hostfile.
    void addHosts(const std::filesystem::path& file);
    void openDemo();
    void cancel();
    void close();
    bool busy() const { return loading_.busy(); }
    /// Of the open job.
    const Paths& paths() const { return paths_; }
    const Paths& baselinePaths() const { return baselinePaths_; }

signals:
    void busyChanged(bool busy);
    void progressed(int permille, const QString& text);
    /// `asked` is what the user chose: the paths, or the saved view.
    void opened(const ranklane::Paths& asked);
    void baselineOpened(ranklane::StudyPointer baseline, const QString& name);

private:
    struct Request {
        Paths paths;
        Mode mode = Mode::Replace;
        HostList hosts;
    };
    struct Outcome {
        StudyPointer study;
        std::optional<SavedView> view;
        std::vector<PathProblem> problems;
        Paths paths;
    };
    struct Earlier {
        StudyPointer study;
        SavedView view;
    };

    void start(const Request& request, const std::function<void()>& prepare);
    LoadOptions optionsFor(const CancelToken& token, const std::shared_ptr<const Job>& base,
                           bool withPreviews);
    void preview(StudyPointer study);
    void finish(const Outcome& outcome);
    void showJob(const Outcome& outcome);
    void putBack();

    Workspace& workspace_;
    std::shared_ptr<MemoryBudget> budget_;
    Background loading_;
    Paths paths_;
    Paths baselinePaths_;
    Request request_;
    /// What was open, while a preview stands in its place.
    std::optional<Earlier> earlier_;
};

}  // namespace ranklane
