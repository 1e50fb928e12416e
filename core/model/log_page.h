#pragma once

#include <charconv>

#include "core/model/log_event.h"

/// The text of a LogPage. Each line is its level (I, W or E), its writer's index in decimal, a
/// space and its text. It ends in a line feed, or in a carriage return if the next has its number.
namespace ranklane {

struct PageLine {
    LogLevel level = LogLevel::Info;
    std::uint32_t writer = 0;
    std::string_view text;
    bool endsLine = true;
};

inline void appendToPage(std::string& page, const PageLine& line) {
    page += "IWE"[static_cast<std::size_t>(line.level)];
    page.append(std::to_string(line.writer)).append(1, ' ').append(line.text);
    page += line.endsLine ? '\n' : '\r';
}

/// Takes the first line off `page`, which must not be empty.
inline PageLine takeFromPage(std::string_view& page) {
    std::string_view whole = page.substr(0, std::min(page.find('\n'), std::size_t{1} << 14));
    whole = whole.substr(0, whole.find('\r'));
    PageLine line{.endsLine = page.substr(whole.size(), 1) != "\r"};
    page.remove_prefix(std::min(page.size(), whole.size() + 1));
    if (whole.empty()) return line;
    if (whole.front() != 'I')
        line.level = whole.front() == 'W' ? LogLevel::Warning : LogLevel::Error;
    std::from_chars(whole.data() + 1, whole.data() + whole.size(), line.writer);
    line.text = whole.substr(whole.find(' ') + 1);
    return line;
}

}  // namespace ranklane
