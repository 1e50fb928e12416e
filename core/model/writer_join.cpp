#include "core/model/writer_join.h"

#include <map>
#include <memory_resource>
#include <set>
#include <unordered_map>

#include "core/base/sort_unique.h"
#include "core/base/string_pool.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

/// A value for as long as all who state one state the same.
template <class T>
class Agreed {
public:
    void hear(const T& stated) {
        isDisputed_ = isDisputed_ || (stated != T() && value_ != T() && value_ != stated);
        if (value_ == T()) value_ = stated;
    }
    bool isDisputed() const { return isDisputed_; }
    T value() const { return isDisputed_ ? T() : value_; }
    void fill(T& field) const {
        if (field == T()) field = value();
    }

private:
    T value_{};
    bool isDisputed_ = false;
};

/// An index into a pool of the names of hosts, launchers, addresses and buses. 0 is the empty name.
using Name = std::uint32_t;

/// A Writer whose names are quick to compare.
struct Person {
    Person(const Writer& writer, StringPool& names)
        : rank(writer.rank),
          localRank(writer.localRank),
          gpu(writer.gpu),
          pid(writer.pid),
          host(nameOf(writer.host, names)),
          launcher(nameOf(writer.launcher, names)),
          address(nameOf(writer.address, names)),
          busId(nameOf(writer.busId, names)) {}

    static Name nameOf(std::string_view text, StringPool& names) {
        return text.empty() ? 0 : names.intern(text);
    }
    void tell(Writer& writer, const StringPool& names) const {
        std::tie(writer.rank, writer.gpu, writer.pid) = std::tie(rank, gpu, pid);
        if (writer.host.empty() && host != 0) writer.host = names[host];
        if (writer.busId.empty() && busId != 0) writer.busId = names[busId];
    }

    std::optional<int> rank, localRank, gpu;
    std::optional<std::int64_t> pid;
    Name host, launcher, address, busId;
};

struct Heard {
    Agreed<std::optional<int>> rank, firstRank, gpu;
    Agreed<std::optional<std::int64_t>> pid;
    Agreed<Name> host, busId;

    void hear(const Person& person) {
        rank.hear(person.rank);
        host.hear(person.host);
        pid.hear(person.pid);
        gpu.hear(person.gpu);
        busId.hear(person.busId);
        if (person.rank && person.localRank) firstRank.hear(*person.rank - *person.localRank);
    }
};

/// Those up to Pid tell a process, and the others a host.
enum class By : std::uint8_t {
    Rank,
    HostPid,
    LauncherPid,
    AddressPid,
    Bus,
    Pid,
    Launcher,
    Host,
    Address,
    Job
};
/// What two writers may have in common, such as a host and a pid.
struct Clue {
    By by = By::Job;
    Name name = 0;
    std::int64_t number = 0;

    bool operator==(const Clue&) const = default;
};

struct ClueHash {
    std::size_t operator()(const Clue& clue) const noexcept {
        return (std::size_t{clue.name} * 1'000'003 + static_cast<std::size_t>(clue.number)) * 16 +
               static_cast<std::size_t>(clue.by);
    }
};

template <class Visit>
void forEachClue(const Person& person, Visit visit) {
    if (person.rank) visit(Clue{By::Rank, 0, *person.rank});
    if (person.host != 0) {
        if (person.busId != 0) visit(Clue{By::Bus, person.host, person.busId});
        if (person.pid) visit(Clue{By::HostPid, person.host, *person.pid});
        visit(Clue{By::Host, person.host});
    }
    if (person.launcher != 0) {
        if (person.pid) visit(Clue{By::LauncherPid, person.launcher, *person.pid});
        visit(Clue{By::Launcher, person.launcher});
    }
    if (person.pid && person.address != 0) visit(Clue{By::AddressPid, person.address, *person.pid});
    if (person.pid) visit(Clue{By::Pid, 0, *person.pid});
    if (person.address != 0) visit(Clue{By::Address, person.address});
    visit(Clue{By::Job});
}

/// What may be concluded with no host given. Hosts that run one image have the same pids.
struct Liberties {
    bool pidIsEnough = false;
    bool localRankIsEnough = false;
};

Liberties libertiesOf(const std::vector<Person>& known) {
    Agreed<Name> host;
    Agreed<Name> launcher;
    std::vector<int> withPid;
    int ranks = 0;
    for (const Person& person : known) {
        host.hear(person.host);
        if (person.localRank) launcher.hear(person.launcher);
        if (person.rank && person.pid) withPid.push_back(*person.rank);
        ranks = std::max(ranks, person.rank.value_or(-1) + 1);
    }
    sortUnique(withPid);
    return {!host.isDisputed() || std::ssize(withPid) == ranks,
            !host.isDisputed() && !launcher.isDisputed()};
}

void conclude(Person& writer, By by, const Heard& heard, Liberties liberties) {
    if (by == By::Pid && (!liberties.pidIsEnough || writer.host != 0)) return;
    if (by == By::Job && !liberties.localRankIsEnough) return;
    if (by != By::Job) heard.host.fill(writer.host);
    if (by <= By::Pid) heard.rank.fill(writer.rank);
    if (by == By::Rank) {
        heard.pid.fill(writer.pid);
        heard.gpu.fill(writer.gpu);
        heard.busId.fill(writer.busId);
    }
    const std::optional<int> first = heard.firstRank.value();
    if (by > By::Pid && !writer.rank && writer.localRank && first >= 0 &&
        isValidRank(*first + *writer.localRank))
        writer.rank = *first + *writer.localRank;
}

/// Fills in what `open` lack from the `known` that must be the same process, or on the same host.
/// The two may be one list.
void joinPersons(std::vector<Person>& open, const std::vector<Person>& known) {
    // A launcher gives the host, the host and pid give the rank, and the rank gives the GPU.
    for (int round = 0; round < 3; ++round) {
        std::pmr::monotonic_buffer_resource arena(256 * open.size() + 1);
        std::pmr::unordered_map<Clue, Heard, ClueHash> asked(2 * open.size(), &arena);
        // For each of `open` in turn. Its last is By::Job.
        std::vector<std::pair<By, const Heard*>> answers;
        answers.reserve(6 * open.size());
        for (const Person& person : open) {
            forEachClue(person, [&](Clue clue) {
                Heard& heard = asked[clue];
                answers.emplace_back(clue.by, &heard);
                if (&open == &known) heard.hear(person);
            });
        }
        for (std::size_t i = 0; i < known.size() && &open != &known; ++i) {
            forEachClue(known[i], [&](Clue clue) {
                if (const auto entry = asked.find(clue); entry != asked.end())
                    entry->second.hear(known[i]);
            });
        }
        const Liberties liberties = libertiesOf(known);
        bool learnt = false;
        auto answer = answers.begin();
        for (Person& person : open) {
            const std::pair before(person.rank, person.host);
            do {
                conclude(person, answer->first, *answer->second, liberties);
            } while ((answer++)->first != By::Job);
            learnt = learnt || before != std::pair(person.rank, person.host);
        }
        if (!learnt) return;
    }
}

void joinOpenToKnown(const std::vector<Writer*>& open,
                     const std::vector<std::shared_ptr<const Trace>>& traces) {
    StringPool names;
    names.intern("");
    std::vector<Person> known;
    for (const auto& trace : traces) {
        for (const Writer& writer : trace->writers) known.emplace_back(writer, names);
    }
    std::vector<Person> asking;
    asking.reserve(open.size());
    for (const Writer* writer : open) asking.emplace_back(*writer, names);
    joinPersons(asking, known);
    for (std::size_t i = 0; i < open.size(); ++i) asking[i].tell(*open[i], names);
}

/// The one known host that a file is named after, as in `dmesg.gpu-138.txt` or `gpu-138/stack.txt`.
std::string hostInPath(std::string_view path, const std::set<std::string_view>& hosts) {
    const std::size_t folder = path.rfind('/', path.rfind('/') - 1);
    path = path.substr(folder + 1).substr(0, 400);
    const auto isEdge = [&](std::size_t at) {
        return at == 0 || at == path.size() || contains("/._- ", path.substr(at - 1, 1)) ||
               contains("/._- ", path.substr(at, 1));
    };
    std::string_view longest;
    for (std::size_t start = 0; start < path.size(); ++start) {
        for (std::size_t end = start + longest.size() + 1; isEdge(start) && end <= path.size();
             ++end) {
            if (isEdge(end) && hosts.contains(path.substr(start, end - start)))
                longest = path.substr(start, end - start);
        }
    }
    return std::string(longest);
}

void applyToLanes(Trace& trace) {
    for (const Writer& writer : trace.writers) {
        if (writer.process == kNone || !writer.rank) continue;
        Process& process = trace.processes[writer.process];
        if (process.rank) continue;
        process.rank = trace.groups[process.group].rank = writer.rank;
        trace.notes.add("rank-from-other-file",
                        "A process states no global rank. Another file gives it, by host, pid, "
                        "GPU or local rank.");
    }
}

}  // namespace

void joinWriters(std::vector<Writer>& writers) {
    StringPool names;
    names.intern("");
    std::vector<Person> all;
    all.reserve(writers.size());
    for (const Writer& writer : writers) all.emplace_back(writer, names);
    joinPersons(all, all);
    for (std::size_t i = 0; i < all.size(); ++i) all[i].tell(writers[i], names);
}

void identifyAcrossFiles(std::vector<std::shared_ptr<const Trace>>& traces) {
    const auto isOpen = [](const Writer& writer) {
        return writer.process != kNone && !writer.rank &&
               (writer.pid || writer.localRank || !writer.busId.empty());
    };
    std::map<std::size_t, std::vector<Writer>> changed;
    for (std::size_t t = 0; t < traces.size(); ++t) {
        const std::vector<Writer>& own = traces[t]->writers;
        if (std::ranges::any_of(own, isOpen)) changed[t] = own;
    }
    if (changed.empty() || traces.size() == 1) return;
    std::set<std::string_view> hosts;
    for (const auto& trace : traces) {
        for (const Writer& writer : trace->writers) {
            if (!writer.host.empty()) hosts.insert(writer.host);
        }
    }
    std::vector<Writer*> open;
    for (auto& [t, writers] : changed) {
        const Trace& trace = *traces[t];
        const bool namesNoHost =
            std::ranges::all_of(writers, [](const Writer& writer) { return writer.host.empty(); });
        const std::string host =
            namesNoHost
                ? hostInPath(trace.indexedFrom.empty() ? trace.path : trace.indexedFrom, hosts)
                : "";
        for (Writer& writer : writers) {
            if (!isOpen(writer)) continue;
            if (namesNoHost) writer.host = host;
            open.push_back(&writer);
        }
    }
    joinOpenToKnown(open, traces);
    for (auto& [t, writers] : changed) {
        if (writers == traces[t]->writers) continue;
        const auto copy = std::make_shared<Trace>(*traces[t]);
        copy->writers = std::move(writers);
        applyToLanes(*copy);
        traces[t] = copy;
    }
}

}  // namespace ranklane
