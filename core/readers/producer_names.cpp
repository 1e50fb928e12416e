#include "core/readers/producer_names.h"

#include "core/text/json_fields.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

bool savesCheckpoint(std::string_view lower) {
    // Activation checkpointing is part of the model.
    if (containsAny(lower, {"activation", "utils/checkpoint", "checkpoint_wrapper"})) return false;
    const bool saves = containsAny(lower, {"save", "saving", "write"});
    return isOneOf(lower, {"checkpoint", "checkpointing"}) ||
           (saves &&
            containsAny(lower, {"checkpoint", "ckpt", "torch/serialization", "torch.save"}));
}

/// Whether it is a hash, an address, or an id such as "4/1".
bool isPassing(std::string_view word) {
    const bool hasDigit = std::ranges::any_of(word, isDigit);
    const auto isPlain = [](char c) { return isDigit(c) || (c >= 'a' && c <= 'z'); };
    return word.starts_with("0x") ||
           (hasDigit && word.size() >= 24 && std::ranges::all_of(word, isPlain)) ||
           word.find_first_not_of("0123456789/#") == std::string_view::npos;
}

}  // namespace

Purpose purposeOf(const Label& label) {
    const std::string_view name = label.name;
    if (label.kind == Kind::Compute)
        return isOneOf(label.category, {"forward-compute", "backward-compute"})
                   ? Purpose::Microbatch
                   : Purpose::Unknown;
    if (label.kind == Kind::Copy)
        return contains(name, "DtoH") && contains(name, "Pageable") ? Purpose::Blocks
                                                                    : Purpose::Unknown;
    if (label.kind == Kind::Runtime) {
        if (contains(name, "StreamWaitEvent")) return Purpose::OrdersStreams;
        const bool copiesAtOnce = contains(name, "Memcpy") && !contains(name, "Async");
        return copiesAtOnce || contains(name, "Synchronize") ? Purpose::Blocks : Purpose::Unknown;
    }
    if (name.ends_with("::wait_tensor")) return Purpose::Blocks;
    const std::string lower = lowercase(name.substr(0, 200));
    if (lower.starts_with("enumerate(dataloader)") ||
        (contains(lower, "dataloader") && lower.ends_with("__next__")) ||
        isOneOf(lower, {"dataloader", "data_loading", "data loading", "load_batch", "get_batch",
                        "batch-generator"}))
        return Purpose::LoadsData;
    if (isOneOf(lower, {"python gc", "gc", "gc.collect", "<built-in function collect>"}))
        return Purpose::CollectsGarbage;
    return savesCheckpoint(lower) ? Purpose::SavesCheckpoint : Purpose::Unknown;
}

std::string_view lastingName(std::string_view name, std::string& room) {
    room.clear();
    name = name.substr(0, std::min(name.find(", seq = "), name.find(", op_id = ")));
    if (!contains(name, " ")) return name;
    for (const std::string_view word : split(name, " ")) {
        if (!isPassing(word)) room.append(room.empty() ? "" : " ").append(word);
    }
    if (room.ends_with(':')) room.pop_back();
    return room.empty() ? name : room;
}

std::optional<std::int64_t> correlationIn(std::string_view args) {
    return json::scanInteger(args, "\"correlation\"");
}

std::optional<std::int64_t> inputElementsIn(std::string_view args) {
    const json::Value fields = json::parse(args);
    std::optional<std::int64_t> elements;
    for (const char* key : {"Input Dims", "Input dims"}) {
        const json::Value& inputs = json::member(fields, key);
        for (std::size_t i = 0; inputs.is_array() && i < inputs.size(); ++i) {
            const auto own = inputs[i].empty() ? std::nullopt : json::elementCount(inputs[i]);
            if (own > 0) elements = saturatingSum(elements.value_or(0), *own);
        }
    }
    return elements;
}

}  // namespace ranklane
