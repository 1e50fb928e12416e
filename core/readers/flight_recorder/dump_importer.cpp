#include "core/readers/flight_recorder/dump_importer.h"

#include <fmt/format.h>

#include <unordered_map>

#include "core/text/json_fields.h"
#include "core/text/strings.h"

namespace ranklane::recorder {
namespace {

constexpr std::size_t kDeepestStack = 1000;

/// The global rank at the other end of `send 0->1` or `recv 1<-0`, which name group-local ranks.
std::optional<int> peerOf(std::string_view name, const ProcessGroup& group) {
    const std::size_t arrow = std::min(name.find("->"), name.find("<-"));
    const auto local =
        arrow == std::string_view::npos ? std::nullopt : parseNumber<int>(name.substr(arrow + 2));
    if (!local || *local < 0) return std::nullopt;
    if (*local < std::ssize(group.members)) return group.members[static_cast<std::size_t>(*local)];
    return group.isDefault() ? local : std::nullopt;
}

class DumpImporter {
public:
    DumpImporter(TraceBuilder& builder, std::optional<int> rank)
        : builder_(builder),
          process_(builder.addProcess(
              {.id = "Flight Recorder", .name = "Flight Recorder", .rank = rank})),
          lanes_(builder.trace().processGroups.size(), kNone) {}

    /// `upTo` ends with the entry to add; the members of its batch stand before it.
    void add(std::span<const Entry> upTo) {
        const Entry& entry = upTo.back();
        const Nanos start = entry.created.value_or(0);
        const bool finished = entry.state == CallState::Finished;
        const bool measured = finished && entry.duration;
        const Nanos end = finished ? start + entry.duration.value_or(0) : kOpenEnd;
        const LaneId lane = laneOf(entry.group);
        const Form form = finished && !measured ? Form::Mark : Form::Span;
        const auto [known, isNew] = labels_.try_emplace({entry.name, form});
        if (isNew)
            known->second =
                builder_.label(validUtf8(entry.name), "collective", Kind::Communication, form);
        const LabelId label = known->second;
        builder_.addSlice(lane, {start, end, label, argsOf(entry)});
        measuredCount_ += measured ? 1 : 0;
        if (!entry.isCall) return;
        const std::span<const Entry> members =
            upTo.last(entry.batchSize + 1).first(std::max<std::size_t>(entry.batchSize, 1));
        builder_.trace().calls.push_back(
            {start, end, entry.isP2p && entry.p2pSeq != kNoSeq ? entry.p2pSeq : entry.seq,
             shapeOf(members), stackOf(*members.front().frames), lane, entry.state, measured});
    }

    std::int64_t measuredCount() const { return measuredCount_; }

private:
    struct Written {
        using Identity =
            std::tuple<std::uint64_t, std::uint64_t, Value::Type, Value::Type, std::uint32_t>;
        Identity identity;
        std::string json;
    };

    LaneId laneOf(std::uint32_t group) {
        if (lanes_[group] == kNone) {
            const ProcessGroup& each = builder_.trace().processGroups[group];
            lanes_[group] =
                builder_.addLane({.process = process_, .id = each.name, .name = each.title()});
        }
        return lanes_[group];
    }

    /// Most fields of an entry are the very values of the same field a step earlier, shared through
    /// the pickle's memo. Their JSON is kept, by the key's place and the value's bits.
    ArgsId argsOf(const Entry& entry) {
        text_.clear();
        entry.fields->forEachMember([&](const Value& key, const Value& value) {
            if (&value == entry.frames || value.type == Value::Type::None ||
                text_.size() > (1U << 16))
                return;
            const bool isInteger = value.type == Value::Type::Integer;
            const Written::Identity identity{key.bits(), isInteger ? 0 : value.bits(), key.type,
                                             value.type, value.length};
            Written& written = written_[(std::get<0>(identity) * 31 + std::get<1>(identity)) *
                                            0x9E3779B97F4A7C15 >>
                                        55];
            if (written.identity != identity || written.json.empty()) {
                written.identity = identity;
                written.json.assign(1, ',');
                appendJsonString(written.json, key.string().substr(0, 256));
                written.json += ':';
                if (!isInteger) appendJson(written.json, value);
            }
            text_ += written.json;
            if (!isInteger) return;
            const fmt::format_int digits(value.whole);
            text_.append(digits.data(), digits.size());
        });
        text_.front() = '{';
        return builder_.args().add(text_ += '}');
    }

    /// Entries repeat with every step. A shape is found by the addresses of its parts where the
    /// pickle shares them, else by their text; only a new one is worked out.
    std::uint32_t shapeOf(std::span<const Entry> members) {
        const Entry& first = members.front();
        const auto identity =
            std::tuple(first.name.data(), first.inputSizes->bits(), first.outputSizes->bits(),
                       first.dtypes->bits(), first.group, first.timeoutMs);
        auto& [recentIdentity, recentShape] =
            recentShapes_[std::get<1>(identity) * 0x9E3779B97F4A7C15 >> 56];
        if (members.size() > 1) return findShape(members);
        if (recentIdentity != identity)
            std::tie(recentIdentity, recentShape) = std::pair(identity, findShape(members));
        return recentShape;
    }

    std::uint32_t findShape(std::span<const Entry> members) {
        const Entry& first = members.front();
        const std::string& inputs = writeSizes(inputs_, members, &Entry::inputSizes);
        const std::string& outputs = writeSizes(outputs_, members, &Entry::outputSizes);
        const std::string_view dtype =
            first.dtypes->items().empty() ? "" : first.dtypes->items().front().string();
        text_.assign(first.name).append(1, '\0').append(inputs).append(outputs).append(dtype);
        text_.append(1, '\0')
            .append(std::to_string(first.group))
            .append(1, ' ')
            .append(std::to_string(first.timeoutMs.value_or(-1)));
        const auto [known, isNew] = shapes_.try_emplace(text_);
        if (!isNew) return known->second;

        CallShape shape{.op = opFromName(first.name),
                        .evidence = Evidence::Recorder,
                        .name = validUtf8(first.name),
                        .group = first.group,
                        .dtype = validUtf8(dtype),
                        .inputElements = json::totalElementCount(json::parse(inputs)),
                        .outputElements = json::totalElementCount(json::parse(outputs)),
                        .timeoutMs = first.timeoutMs};
        shape.inputSizes = inputs;
        shape.outputSizes = outputs;
        shape.peer = peerOf(first.name, builder_.trace().processGroups[first.group]);
        return known->second = builder_.shape(shape);
    }

    const std::string& writeSizes(std::string& text, std::span<const Entry> members,
                                  const Value* Entry::*field) {
        tensors_.clear();
        for (const Entry& member : members) {
            const std::span<const Value> items = (member.*field)->items();
            tensors_.insert(tensors_.end(), items.begin(),
                            items.begin() + std::min<std::ptrdiff_t>(std::ssize(items), 1 << 13));
        }
        text.clear();
        pickle::appendJson(text, {.type = Value::Type::List, .contents = &tensors_});
        return text;
    }

    std::uint32_t stackOf(const Value& frames) {
        // Pickles share frames, so the same addresses mean the same stack.
        const std::span<const Value> items =
            frames.items().first(std::min(frames.items().size(), kDeepestStack));
        text_.clear();
        for (const Value& frame : items) {
            const std::uint64_t address = frame.isContainer() ? frame.bits() : 0;
            text_.append(reinterpret_cast<const char*>(&address), sizeof(address));
        }
        const auto [known, isNew] = stacks_.try_emplace(text_);
        if (!isNew) return known->second;
        Stack stack;
        for (const Value& frame : items) {
            stack.push_back({frame["name"].text(), frame["filename"].text(),
                             static_cast<int>(frame["line"].integer().value_or(0))});
        }
        return known->second = builder_.stack(stack);
    }

    TraceBuilder& builder_;
    ProcessId process_;
    std::vector<LaneId> lanes_;
    std::map<std::pair<std::string_view, Form>, LabelId> labels_;
    using ShapeIdentity = std::tuple<const char*, std::uint64_t, std::uint64_t, std::uint64_t,
                                     std::uint32_t, std::optional<std::int64_t>>;
    std::array<std::pair<ShapeIdentity, std::uint32_t>, 256> recentShapes_{};
    std::unordered_map<std::string, std::uint32_t> shapes_;
    std::unordered_map<std::string, std::uint32_t> stacks_;
    std::vector<Written> written_ = std::vector<Written>(512);
    std::pmr::vector<Value> tensors_;
    std::string inputs_;
    std::string outputs_;
    std::string text_;
    std::int64_t measuredCount_ = 0;
};

}  // namespace

void importEntries(std::span<const Entry> entries, std::optional<int> rank, TraceBuilder& builder) {
    DumpImporter importer(builder, rank);
    for (std::size_t count = 1; count <= entries.size(); ++count)
        importer.add(entries.first(count));
    builder.notes().add("drawn-from-enqueue",
                        "Measured GPU durations are drawn from the time of enqueueing; the GPU may "
                        "have started later.",
                        {}, importer.measuredCount());
}

}  // namespace ranklane::recorder
