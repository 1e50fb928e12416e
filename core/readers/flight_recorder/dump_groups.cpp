#include "core/readers/flight_recorder/dump_groups.h"

#include "core/readers/rank_list.h"
#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane::recorder {
namespace {

/// `pg_id` is a counter of one rank's own; names are shared between ranks.
using GroupsById = std::map<std::int64_t, std::uint32_t>;

RankList membersOf(const Value& ranks) {
    if (ranks.type == Value::Type::String) return parseRankList(ranks.string());
    std::vector<int> members;
    for (const Value& each : ranks.items()) {
        const auto rank = each.integer();
        if (!rank || !isValidRank(*rank)) return {};
        members.push_back(static_cast<int>(*rank));
    }
    return RankList(std::move(members));
}

void setMembers(ProcessGroup& group, RankList members, std::optional<int> rank) {
    // A list without the rank itself is group-local, and says nothing about who the members are.
    if (members.empty()) return;
    group.size = static_cast<int>(members.size());
    if (!rank || members.contains(*rank)) group.members = std::move(members);
}

void readConfig(const Value& dump, std::optional<int> rank, TraceBuilder& builder) {
    Trace& trace = builder.trace();
    const bool oneGroup =
        trace.processGroups.size() <= 1 &&
        (!dump["pg_status"].isContainer() || dump["pg_status"].contents->all().size() <= 2);
    std::map<std::pair<Value::Type, std::uint64_t>, RankList> shared;
    dump["pg_config"].forEachMember([&](const Value& key, const Value& config) {
        const Value& ranks = config.type == Value::Type::Dict ? config["ranks"] : config;
        const auto [known, isNew] = shared.try_emplace({ranks.type, ranks.bits()});
        if (isNew) known->second = membersOf(ranks);
        RankList members = known->second;
        if (key.text().empty()) {
            // gloo lists one nameless group, which is right only when the job has no other.
            if (oneGroup && trace.processGroups.size() == 1 &&
                trace.processGroups.front().isDefault()) {
                setMembers(trace.processGroups.front(), std::move(members), rank);
            }
            return;
        }
        const std::uint32_t id = builder.processGroup(key.text());
        ProcessGroup& group = trace.processGroups[id];
        if (group.description.empty()) group.description = config["desc"].text();
        setMembers(group, std::move(members), rank);
    });
}

/// Only entries tie a `pg_id` to a name, and a dump may have none of a group. But ids and numeric
/// names both count up as groups are made, so equally many of each pair off in order.
void completeIds(GroupsById& known, const Value& status, const std::vector<ProcessGroup>& groups) {
    std::map<std::int64_t, std::uint32_t> byName;
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
        const auto number = parseNumber<std::int64_t>(groups[i].name);
        if (!number) return;
        byName[*number] = i;
    }
    GroupsById guessed;
    status.forEachMember(
        [&](const Value& id, const Value&) { guessed[id.integer().value_or(-1)] = kNone; });
    if (guessed.size() != byName.size()) return;
    auto name = byName.begin();
    for (auto& [id, group] : guessed) {
        group = name++->second;
        if (known.contains(id) && known[id] != group) return;
    }
    known.merge(guessed);
}

void readStatus(const Value& status, ProcessGroup& group) {
    const auto count = [&](std::string_view key) {
        const auto last = status[key].integer();
        return last >= 0 ? last : std::nullopt;
    };
    group.lastCompleted = count("last_completed_collective");
    group.lastEnqueued = count("last_enqueued_collective");
    group.timesStarts = group.timesStarts || count("last_started_collective");
}

/// gloo counts sends and receives in its status, but makes no entries of them.
void findHiddenTransfers(const std::vector<Entry>& entries, std::vector<ProcessGroup>& groups) {
    std::vector<std::int64_t> latest(groups.size(), kNoSeq);
    for (const Entry& entry : entries) latest[entry.group] = entry.seq;
    for (std::size_t i = 0; i < groups.size(); ++i) {
        ProcessGroup& group = groups[i];
        group.hidesTransfers =
            group.runsOnHost && !group.hasTransfers && group.lastEnqueued > latest[i];
        group.hasTransfers = group.hasTransfers || group.hidesTransfers;
    }
}

}  // namespace

void readGroups(const Value& dump, std::optional<int> rank, std::vector<Entry>& entries,
                TraceBuilder& builder) {
    Trace& trace = builder.trace();
    GroupsById ids;
    std::map<std::string_view, std::uint32_t> byName;
    auto known = byName.end();
    for (Entry& entry : entries) {
        const std::string_view name = entry.groupName->string();
        if (known == byName.end() || known->first != name)
            known = byName.try_emplace(name.substr(0, 256), kNone).first;
        if (known->second == kNone || name.empty())
            known->second = builder.processGroup(entry.groupName->type != Value::Type::None
                                                     ? entry.groupName->text()
                                                     : std::to_string(entry.groupId.value_or(0)));
        entry.group = known->second;
        ProcessGroup& group = trace.processGroups[entry.group];
        if (group.description.empty()) group.description = entry.groupDescription->text();
        if (entry.groupId) ids.try_emplace(*entry.groupId, entry.group);
        group.runsOnHost = entry.runsOnHost();
        group.hasTransfers = group.hasTransfers || entry.isP2p || entry.p2pSeq > 0;
        group.timesStarts = group.timesStarts || entry.wasSeenToStart;
    }
    readConfig(dump, rank, builder);
    completeIds(ids, dump["pg_status"], trace.processGroups);
    dump["pg_status"].forEachMember([&](const Value& id, const Value& status) {
        const auto group = ids.find(id.integer().value_or(-1));
        if (group != ids.end()) readStatus(status, trace.processGroups[group->second]);
    });
    findHiddenTransfers(entries, trace.processGroups);
    for (const ProcessGroup& group : trace.processGroups) {
        if (group.isDefault() && !group.members.empty()) trace.worldSize = group.size;
    }
}

}  // namespace ranklane::recorder
