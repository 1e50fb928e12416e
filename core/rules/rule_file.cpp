#include "core/rules/rule_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include "core/base/errors.h"
#include "core/rules/any_digits.h"
#include "core/rules/matches.h"

namespace ranklane::rules {
namespace {

template <class Value>
using Names = std::vector<std::pair<std::string_view, Value>>;

const Names<EventKind>& kindNames() {
    using enum EventKind;
    static const Names<EventKind> kNames = {{"ignore", Other},
                                            {"exception", Exception},
                                            {"unknown-error", UnknownError},
                                            {"gpu-out-of-memory", GpuOutOfMemory},
                                            {"host-out-of-memory", HostOutOfMemory},
                                            {"gpu-error", GpuError},
                                            {"gpu-fault", GpuFault},
                                            {"link-fault", LinkDown},
                                            {"host-lost", HostLost},
                                            {"died", Died},
                                            {"bad-command", BadCommand},
                                            {"shared-memory", SharedMemoryFull},
                                            {"locked-memory", LockedMemoryLimit},
                                            {"port-in-use", PortInUse},
                                            {"unresolved-address", UnresolvedAddress},
                                            {"duplicate-gpu", DuplicateGpu},
                                            {"gpu-in-use", GpuInUse},
                                            {"socket-fallback", SocketFallback},
                                            {"timeout", Timeout},
                                            {"missing-rank", Awaited},
                                            {"mismatch", Fingerprint},
                                            {"stall", Stall},
                                            {"stopped", Stopped},
                                            {"time-limit", TimeLimit},
                                            {"finished", Finished},
                                            {"closing", Closing},
                                            {"link-error", LinkError},
                                            {"fatal-signal", FatalSignal},
                                            {"exit", Exit},
                                            {"peer-lost", PeerLost},
                                            {"terminated", Terminated},
                                            {"teardown", Teardown},
                                            {"last-calls", Progress},
                                            {"joined", Joined},
                                            {"warning", Other}};
    return kNames;
}

const Names<Role>& roleNames() {
    using enum Role;
    static const Names<Role> kNames = {{"thrown", Thrown},
                                       {"dying", Dying},
                                       {"aftermath", Aftermath},
                                       {"traceback-start", TracebackStart},
                                       {"traceback-frame", TracebackFrame},
                                       {"chained", Chained},
                                       {"harmless", Harmless},
                                       {"in-thread", InThread},
                                       {"uncaught", Uncaught},
                                       {"wrapper", Wrapper},
                                       {"child-raised", ChildRaised},
                                       {"dump-start", DumpStart},
                                       {"thread-start", ThreadStart},
                                       {"inner-frame", InnerFrame},
                                       {"call-stack-start", CallStackStart},
                                       {"call-frame", CallFrame},
                                       {"group-tag", GroupTag},
                                       {"call-status", CallStatus},
                                       {"summary-field", SummaryField},
                                       {"launcher", Launcher},
                                       {"start", Start},
                                       {"server", Server},
                                       {"member", Member},
                                       {"address", Address},
                                       {"folded", Folded},
                                       {"stall-start", StallStart},
                                       {"stall-entry", StallEntry},
                                       {"counts-world", CountsWorld},
                                       {"counts-start", CountsStart},
                                       {"counts-entry", CountsEntry},
                                       {"plan", Plan},
                                       {"recovered", Recovered},
                                       {"names-rank", NamesRank},
                                       {"saving", Saving},
                                       {"evaluating", Evaluating},
                                       {"looks-fatal", LooksFatal},
                                       {"looks-like-error", LooksLikeError},
                                       {"looks-like-warning", LooksLikeWarning},
                                       {"may-be-step", MayBeStep}};
    return kNames;
}

class RuleParser {
public:
    explicit RuleParser(std::string_view name) : name_(name) {}

    std::vector<Rule> parse(std::string_view text) const {
        toml::table file;
        try {
            file = toml::parse(text);
        } catch (const toml::parse_error& error) {
            fail(error.source(), error.description());
        }
        std::vector<Rule> rules;
        for (const auto& [key, list] : file) {
            if (!isOneOf(key.str(), {"event", "marker"}) || !list.is_array_of_tables())
                fail(key.source(),
                     fmt::format("“{}” is unknown; a rule starts with [[event]]", key.str()));
            for (const toml::node& each : *list.as_array())
                rules.push_back(ruleOf(*each.as_table(), key.str() == "event"));
        }
        return rules;
    }

private:
    [[noreturn]] void fail(const toml::source_region& at, std::string_view cause) const {
        throw ReadError(validUtf8(fmt::format("{}:{}: {}", name_, at.begin.line, cause)));
    }

    template <class Value>
    Value valueOf(const toml::node& node, std::string_view key) const {
        const std::optional<Value> value = node.value_exact<Value>();
        if (!value)
            fail(node.source(),
                 fmt::format("“{}” must be {}", key,
                             std::is_same_v<Value, bool> ? "true or false" : "a string"));
        return *value;
    }

    const toml::node& required(const toml::table& table, std::string_view key) const {
        const toml::node* node = table.get(key);
        if (node == nullptr) fail(table.source(), fmt::format("“{}” is missing", key));
        return *node;
    }

    template <class Value>
    Value oneOf(const toml::node& node, std::string_view key, const Names<Value>& names) const {
        const std::string text = lowercase(valueOf<std::string>(node, key));
        std::vector<std::string_view> known;
        for (const auto& [name, value] : names) {
            if (name == text) return value;
            known.push_back(name);
        }
        fail(node.source(),
             fmt::format("“{}” is no {}; choose one of {}", text, key, fmt::join(known, ", ")));
    }

    void readPattern(const toml::node& node, Rule& rule) const {
        RE2::Options options(RE2::Latin1);
        options.set_log_errors(false);
        rule.pattern = std::make_shared<RE2>(valueOf<std::string>(node, "pattern"), options);
        if (!rule.pattern->ok())
            fail(node.source(), "the pattern is no RE2 expression: " + rule.pattern->error());
        rule.widened = withAnyDigits(rule.pattern->pattern());
        const auto& groups = rule.pattern->NamedCapturingGroups();
        rule.groups.insert(groups.begin(), groups.end());
    }

    void readKeyOfEvent(const toml::key& name, const toml::node& node, Rule& rule) const {
        const std::string_view key = name.str();
        if (key == "kind") {
            rule.kind = oneOf(node, key, kindNames());
            rule.isIgnored = lowercase(valueOf<std::string>(node, key)) == "ignore";
        } else if (key == "advice") {
            rule.note.advice = valueOf<std::string>(node, key);
        } else if (key == "action") {
            rule.note.action = oneOf<Action>(node, key,
                                             {{"retry", Action::Retry},
                                              {"replace-hosts", Action::ReplaceHosts},
                                              {"fix-job", Action::FixJob},
                                              {"investigate", Action::Investigate}});
        } else if (key == "ends") {
            rule.ends = oneOf<Ends>(node, key,
                                    {{"always", Ends::Always},
                                     {"usually", Ends::Usually},
                                     {"if-last", Ends::IfLast},
                                     {"sometimes", Ends::Sometimes}});
        } else if (key == "about") {
            rule.isAboutOthers = oneOf<bool>(node, key, {{"writer", false}, {"others", true}});
        } else if (key == "kernel") {
            rule.isFromKernel = valueOf<bool>(node, key);
        } else if (key == "stuck_itself") {
            rule.isStuckItself = valueOf<bool>(node, key);
        } else if (key == "if_greater") {
            if (!node.is_array() || node.as_array()->size() != 2)
                fail(node.source(), "“if_greater” must list two groups");
            for (const toml::node& group : *node.as_array())
                rule.ifGreater.push_back(valueOf<std::string>(group, key));
        } else {
            fail(name.source(), fmt::format("“{}” is no key of an event", key));
        }
    }

    void checkSample(const toml::node& node, Rule& rule) const {
        const toml::table* fields = node.as_table();
        const std::string line =
            valueOf<std::string>(fields != nullptr ? required(*fields, "line") : node, "line");
        const Match match(rule, trimmed(line));
        if (!match.holds())
            fail(node.source(),
                 fmt::format("the pattern of “{}” does not match this sample", rule.note.id));
        rule.samples.push_back(line);
        if (fields == nullptr) return;
        for (const auto& [key, value] : *fields) {
            const auto number = value.value_exact<std::int64_t>();
            const std::string wanted =
                number ? std::to_string(*number) : valueOf<std::string>(value, key.str());
            if (key.str() != "line" && match[key.str()] != wanted)
                fail(value.source(), fmt::format("this sample gives “{}” for {}, and not “{}”",
                                                 match[key.str()], key.str(), wanted));
        }
    }

    Rule ruleOf(const toml::table& table, bool isEvent) const {
        Rule rule{.note = {valueOf<std::string>(required(table, "id"), "id")}};
        readPattern(required(table, "pattern"), rule);
        for (const char* name : {"host", "hosts", "rank", "ranks", "local", "pid", "tasks", "pci"})
            rule.isAboutOthers = rule.isAboutOthers || rule.groups.contains(name);
        const toml::node& what = required(table, isEvent ? "kind" : "role");
        if (!isEvent) rule.role = oneOf(what, "role", roleNames());
        for (const auto& [key, node] : table) {
            if (isOneOf(key.str(), {"id", "pattern", "samples"})) continue;
            if (isEvent)
                readKeyOfEvent(key, node, rule);
            else if (&node != &what)
                fail(key.source(), fmt::format("“{}” is no key of a marker", key.str()));
        }
        if (rule.isFromKernel && rule.kind == EventKind::GpuFault)
            rule.kind = EventKind::DriverFault;
        const toml::node* samples = table.get("samples");
        if (samples == nullptr) return rule;
        if (!samples->is_array()) fail(samples->source(), "“samples” must be a list");
        for (const toml::node& sample : *samples->as_array()) checkSample(sample, rule);
        return rule;
    }

    std::string_view name_;
};

}  // namespace

std::vector<Rule> parseRules(std::string_view text, std::string_view name) {
    return RuleParser(name).parse(text);
}

}  // namespace ranklane::rules
