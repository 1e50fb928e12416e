#include "core/load/loader.h"

#include <mutex>
#include <set>

#include "core/base/heap.h"
#include "core/io/archive.h"
#include "core/io/own_files.h"
#include "core/load/archive_members.h"
#include "core/load/copies.h"
#include "core/load/evidence_files.h"
#include "core/load/growing_logs.h"
#include "core/load/index_sources.h"
#include "core/load/joint_kernels.h"
#include "core/load/log_parts.h"
#include "core/load/read_input.h"
#include "core/readers/host_list.h"
#include "core/text/secrets.h"
#include "core/text/strings.h"

namespace ranklane {
namespace fs = std::filesystem;
namespace {

constexpr int kDeepestArchive = 3;
constexpr const char* kExportReason = "it is a trace that Ranklane exported";

class Loader {
public:
    Loader(const std::vector<fs::path>& paths, const LoadOptions& options)
        : paths_(paths),
          options_(options),
          cores_((options.threads > 0 ? options.threads : availableCores()) - 1),
          tracesOfRoot_(paths.size()),
          rootExplained_(paths.size()) {}

    LoadResult run() {
        EvidenceFiles found = findEvidence(paths_);
        skipped_ = std::move(found.skipped);
        std::vector<FoundFile> files;
        std::vector<FoundFile> unwanted;
        for (const FoundFile& file : found.files)
            (!options_.wanted || options_.wanted(file.path) ? files : unwanted).push_back(file);
        expect(files);
        parallelFor(cores_, files.size(), [&](std::size_t i) { load(files[i]); });
        loadSourcesOfIndexes(found.files);
        settleExports(unwanted);
        // What is passed over may well be a trace, so its folder is not empty.
        for (const FoundFile& file : unwanted) ++tracesOfRoot_[file.root];

        bool everyPathRead = true;
        for (std::size_t root = 0; root < paths_.size(); ++root) {
            // A path that was not seen lies inside an earlier one.
            if (tracesOfRoot_[root] > 0 || !found.isRootSeen[root]) continue;
            everyPathRead = false;
            if (!rootExplained_[root])
                failed_.push_back(
                    {paths_[root].string(), "it holds no file that Ranklane can read"});
        }
        releaseFreeMemory();
        dropCopies(traces_, skipped_);
        settleLogs(traces_, skipped_, options_.logs);
        settleJointKernels(traces_, options_);
        return {Job(std::move(traces_), std::move(failed_), std::move(skipped_), options_.hosts),
                everyPathRead};
    }

private:
    using Input = LoadInput;
    using Cause = LoadInput::Cause;

    /// An export repeats the job beside it, so it counts only where there is nothing else.
    struct Export {
        Input input;
        std::function<void()> accept;
    };

    void expect(const std::vector<FoundFile>& files) {
        progress_.filesInAll += files.size();
        for (const FoundFile& file : files) progress_.bytesInAll += file.size;
    }

    void load(const FoundFile& file, Cause cause = Cause::Asked) {
        Input input{file.path.string(), file.root, file.named, cause};
        input.isSmallPart = isSmallPart(file.size, progress_.bytesInAll);
        std::uint64_t bytesRead = 0;
        std::uint64_t reported = 0;
        const auto count = [&](std::size_t bytes) {
            options_.cancel.check();
            bytesRead += bytes;
            const std::uint64_t counted = std::min<std::uint64_t>(bytes, file.size - reported);
            reported += counted;
            advance(counted, 0);
        };
        attempt(input, [&] {
            if (const auto log = options_.growing
                                     ? options_.growing->snapshot(file.path, options_.cancel)
                                     : nullptr) {
                MemoryBudget::admit(*log);
                return accept(input, log);
            }
            const DecodedStream stream = decode(open(file, count));
            if (isArchive(stream.bytes->peek(512))) return readMembers(input, *stream.bytes);
            if (isIndex(stream.bytes->peek(512)) && isOutdatedIndex(file)) return;
            if (!isUnaskedExport(input, stream))
                return accept(input, read(input, stream, &bytesRead));
            defer({input,
                   [this, input] { accept(input, read(input, decode(openFile(input.path)))); }});
        });
        advance(file.size - reported, 1);
    }

    static std::unique_ptr<ByteSource> open(const FoundFile& file, OnBytesRead onRead) {
        try {
            if (!file.problem.empty()) throw ReadError(file.problem);
            return openFile(file.path, std::move(onRead));
        } catch (const ReadError& error) {
            if (isNotMissed(file.path.native())) throw NotATrace(error.what());
            throw;
        }
    }

    /// Throws NotATrace for other files that their content rules out.
    static bool isUnaskedExport(const Input& input, const DecodedStream& stream) {
        if (input.named) return false;
        const std::string_view head = stream.bytes->peek(kOwnFileHeadBytes);
        const std::string_view reason = whyContentIsExcluded(head, input.path);
        if (!reason.empty()) throw NotATrace(std::string(reason));
        return ownFileOf(head) == OwnFile::Export;
    }

    bool isOutdatedIndex(const FoundFile& index) {
        const std::optional<IndexSource> source = readIndexSource(index.path);
        if (!source) return false;
        const fs::path file = findSource(*source, index.path);
        const bool isOutdated = !file.empty() && hasChanged(*source, file);
        const std::scoped_lock lock(mutex_);
        if (!isOutdated) {
            sources_.addCurrent(*source, index);
            return false;
        }
        sources_.addOutdated(*source, index);
        skipped_.push_back(
            {index.path.string(),
             "its source has changed, and is read in its place: " + validUtf8(file.native()),
             file.string()});
        ++tracesOfRoot_[index.root];
        return true;
    }

    void loadSourcesOfIndexes(const std::vector<FoundFile>& loaded) {
        const std::vector<SourceTracker::Extra> extras = sources_.extras(loaded);
        for (const SourceTracker::Extra& extra : extras) expect({extra.file});
        parallelFor(cores_, extras.size(), [&](std::size_t i) {
            load(extras[i].file, extras[i].isNew ? Cause::SourceIsNew : Cause::SourceChanged);
        });
    }

    void readMembers(const Input& input, ByteStream& bytes) {
        if (input.archiveDepth == kDeepestArchive)
            throw ReadError("it is an archive inside three others");
        ArchiveMembers members(input.path);
        std::vector<std::pair<Input, std::shared_ptr<Trace>>> doubtful;
        const auto onMember = [&](const std::string& name, std::unique_ptr<ByteSource> source) {
            const Input member{name.empty() ? input.path : input.path + "/" + name, input.root,
                               input.named && name.empty(), input.cause, input.archiveDepth + 1};
            members.addFile(member.path);
            if (members.excludes(member.path)) return;
            attempt(member, [&] {
                const std::shared_ptr<Trace> trace = readMember(member, std::move(source));
                if (trace && members.isInDoubt(member.path))
                    doubtful.emplace_back(member, trace);
                else if (trace)
                    accept(member, trace);
            });
        };
        attempt(input, [&] {
            readArchive(bytes, onMember, [&](const std::string& name, const std::string& target) {
                members.addLink(input.path + "/" + name, target);
            });
        });
        for (const auto& each : doubtful) {
            if (!members.excludes(each.first.path))
                attempt(each.first, [&] { accept(each.first, each.second); });
        }
        const std::vector<PathProblem> lost = members.settleLinks();
        const std::scoped_lock lock(mutex_);
        // A member that was tried before its folder was known for what it is.
        const auto isExcluded = [&](const PathProblem& problem) {
            return problem.path.starts_with(input.path + "/") && members.excludes(problem.path);
        };
        std::erase_if(failed_, isExcluded);
        std::erase_if(skipped_, isExcluded);
        failed_.insert(failed_.end(), lost.begin(), lost.end());
        skipped_.insert(skipped_.end(), members.skipped().begin(), members.skipped().end());
    }

    /// Null for an archive or an export, which are seen to here.
    std::shared_ptr<Trace> readMember(const Input& member, std::unique_ptr<ByteSource> source) {
        options_.cancel.check();
        const DecodedStream stream = decode(std::move(source));
        if (isArchive(stream.bytes->peek(512))) {
            readMembers(member, *stream.bytes);
            return nullptr;
        }
        if (!isUnaskedExport(member, stream)) return read(member, stream);
        if (hasTraces(member.root)) throw NotATrace(kExportReason);
        // An archive cannot be gone back to.
        defer({member, [this, member, trace = read(member, stream)] { accept(member, trace); }});
        return nullptr;
    }

    std::shared_ptr<Trace> read(const Input& input, const DecodedStream& stream,
                                const std::uint64_t* bytesRead = nullptr) {
        return readInput(input, stream, bytesRead, options_, cores_);
    }

    void accept(const Input& input, const std::shared_ptr<Trace>& trace) {
        if (options_.onTrace) options_.onTrace(trace);
        const std::scoped_lock lock(mutex_);
        if (options_.keepTraces) traces_.push_back(trace);
        ++tracesOfRoot_[input.root];
    }

    bool hasTraces(std::size_t root) {
        const std::scoped_lock lock(mutex_);
        return tracesOfRoot_[root] > 0;
    }

    void defer(Export found) {
        const std::scoped_lock lock(mutex_);
        exports_.push_back(std::move(found));
    }

    /// Whether a file that this load passes over gives a trace, and is no export.
    bool isOtherEvidence(const FoundFile& file) const {
        try {
            if (!file.problem.empty() || file.path.extension() == kIndexEnding ||
                ownFileOf(decode(openFile(file.path)).bytes->peek(kOwnFileHeadBytes)) !=
                    OwnFile::None)
                return false;
        } catch (const ReadError&) {
            return false;
        }
        return loadJob({file.path},
                       {.cancel = options_.cancel, .budget = options_.budget, .keepTraces = false})
            .everyPathRead;
    }

    void settleExports(const std::vector<FoundFile>& unwanted) {
        std::map<std::size_t, bool> hasOthers;
        for (const Export& each : exports_) {
            const std::size_t root = each.input.root;
            if (hasOthers.contains(root)) continue;
            hasOthers[root] =
                hasTraces(root) || std::ranges::any_of(unwanted, [&](const FoundFile& file) {
                    return file.root == root && isOtherEvidence(file);
                });
        }
        parallelFor(cores_, exports_.size(), [&](std::size_t i) {
            const Export& each = exports_[i];
            if (hasOthers.at(each.input.root)) return record(each.input, kExportReason, false);
            attempt(each.input, each.accept);
        });
    }

    void attempt(const Input& input, const std::function<void()>& work) {
        try {
            work();
        } catch (const Cancelled&) {
            throw;
        } catch (const NotATrace& error) {
            record(input, error.what(),
                   input.named || (input.cause == Cause::SourceChanged && input.archiveDepth == 0));
        } catch (const std::bad_alloc&) {
            record(input, "there is not enough memory to read it", true);
        } catch (const std::exception& error) {
            record(input, error.what(), true);
        }
    }

    void record(const Input& input, std::string_view cause, bool failed) {
        // A parser may quote the text at which it stopped.
        std::string message = validUtf8(cause);
        maskSecrets(message, message);
        const std::scoped_lock lock(mutex_);
        (failed ? failed_ : skipped_).push_back({input.path, std::move(message)});
        if (failed) rootExplained_[input.root] = true;
    }

    void advance(std::uint64_t bytes, std::size_t files) {
        if (!options_.onProgress) return;
        const std::scoped_lock lock(mutex_);
        progress_.bytesRead += bytes;
        progress_.filesDone += files;
        options_.onProgress(progress_);
    }

    const std::vector<fs::path>& paths_;
    const LoadOptions& options_;
    SpareCores cores_;

    std::mutex mutex_;  // Guards all below.
    LoadProgress progress_;
    std::vector<std::shared_ptr<const Trace>> traces_;
    std::vector<PathProblem> failed_;
    std::vector<PathProblem> skipped_;
    std::vector<std::size_t> tracesOfRoot_;
    std::vector<Export> exports_;
    SourceTracker sources_;
    std::vector<bool> rootExplained_;
};

}  // namespace

LoadResult loadJob(const std::vector<fs::path>& paths, const LoadOptions& options) {
    return Loader(paths, options).run();
}

HostList readHostList(const fs::path& path) {
    try {
        return parseHostList(decode(openFile(path)).bytes->readAll(std::size_t{64} << 20));
    } catch (const ReadError& error) {
        throw ReadError(validUtf8(path.string()) + ": " + error.what());
    }
}

Job combine(const Job& base, const Job& more, const LogOptions& logs) {
    std::set<std::string> retried;
    for (const auto& trace : more.allTraces()) retried.insert(trace->path);
    for (const PathProblem& problem : more.failed()) retried.insert(problem.path);
    for (const PathProblem& problem : more.skipped()) retried.insert(problem.path);
    const auto join = [&](std::vector<PathProblem> older, const std::vector<PathProblem>& newer) {
        std::erase_if(older,
                      [&](const PathProblem& problem) { return retried.contains(problem.path); });
        older.insert(older.end(), newer.begin(), newer.end());
        return older;
    };
    auto traces = base.allTraces();
    std::set<std::string> reread;
    for (const auto& trace : more.allTraces()) reread.insert(trace->path);
    std::erase_if(traces, [&](const auto& trace) { return reread.contains(trace->path); });
    std::ranges::copy(more.allTraces(), std::back_inserter(traces));
    std::vector<PathProblem> skipped = join(base.skipped(), more.skipped());
    dropCopies(traces, skipped);
    settleLogs(traces, skipped, logs);
    return Job(std::move(traces), join(base.failed(), more.failed()), std::move(skipped),
               base.hostList());
}

}  // namespace ranklane
