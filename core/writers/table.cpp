#include "core/writers/table.h"

#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "core/text/strings.h"
#include "core/text/units.h"

namespace ranklane {
namespace {

constexpr std::size_t kWidestText = 90;

bool startsCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
}
std::size_t widthOf(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, startsCharacter));
}

std::string forTerminal(std::string text) {
    std::ranges::replace_if(
        text, [](char c) { return static_cast<unsigned char>(c) < 0x20; }, ' ');
    if (widthOf(text) <= kWidestText) return text;
    std::size_t end = kWidestText - 1;
    while (!startsCharacter(text[end])) --end;
    return text.substr(0, end) + "…";
}

/// Numbers, lists and truth values, as JSON and CSV both write them.
std::string plainValue(const Cell& cell, std::string_view unknown) {
    if (const auto* whole = std::get_if<std::int64_t>(&cell)) return std::to_string(*whole);
    if (const auto* real = std::get_if<double>(&cell); real != nullptr && std::isfinite(*real))
        return fmt::to_string(*real);
    if (const auto* truth = std::get_if<bool>(&cell)) return *truth ? "true" : "false";
    if (const auto* list = std::get_if<std::vector<int>>(&cell))
        return fmt::format("[{}]", fmt::join(*list, ", "));
    return std::string(unknown);
}

std::string csvField(const Cell& cell) {
    const auto* text = std::get_if<std::string>(&cell);
    std::string field = text != nullptr ? validUtf8(*text) : plainValue(cell, "");
    if (text != nullptr && !field.empty() && contains("=+-@\t\r", field.substr(0, 1)))
        field.insert(0, 1, '\'');
    if (field.find_first_of("\",;\n\r\t") == std::string::npos) return field;
    std::string quoted = "\"";
    for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

std::vector<const Column*> columnsWith(const Table& table, std::string Column::*name) {
    std::vector<const Column*> columns;
    for (const Column& column : table.columns) {
        if (!(column.*name).empty()) columns.push_back(&column);
    }
    return columns;
}

std::string formatCell(const Cell& cell, Unit unit) {
    if (const auto* text = std::get_if<std::string>(&cell)) return *text;
    if (const auto* truth = std::get_if<bool>(&cell)) return *truth ? "yes" : "";
    if (const auto* ranks = std::get_if<std::vector<int>>(&cell))
        return ranks->empty() ? "–" : formatRanks(*ranks);
    if (const auto* real = std::get_if<double>(&cell))
        return unit == Unit::Bandwidth ? formatBandwidth(*real) : fmt::format("{:+.1f}%", *real);
    const auto* whole = std::get_if<std::int64_t>(&cell);
    if (whole == nullptr) return "–";
    switch (unit) {
        case Unit::Count: return formatCount(*whole);
        case Unit::Duration: return formatDuration(*whole);
        case Unit::Difference: return (*whole > 0 ? "+" : "") + formatDuration(*whole);
        case Unit::Moment: {
            const bool late = std::abs(*whole) >= 10 * kSecond;
            return fmt::format("{:.3f} {}", static_cast<double>(*whole) / (late ? 1e9 : 1e6),
                               late ? "s" : "ms");
        }
        case Unit::Bytes: return formatBytes(*whole);
        default: return std::to_string(*whole);
    }
}

}  // namespace

std::string Column::text(std::size_t row) const {
    return (isAtLeast && isAtLeast(row) ? "≥ " : "") + formatCell(cell(row), unit);
}

std::string tableAsText(const Table& table, std::size_t mostRows) {
    const std::size_t rows = std::min(table.rowCount, mostRows);
    std::vector<std::string> lines(rows + 1);
    for (const Column* column : columnsWith(table, &Column::title)) {
        std::vector<std::string> texts = {column->title};
        for (std::size_t row = 0; row < rows; ++row)
            texts.push_back(forTerminal(column->text(row)));
        const std::size_t width = widthOf(*std::ranges::max_element(texts, {}, widthOf));
        for (std::size_t i = 0; i <= rows; ++i) {
            const std::string padding(width - widthOf(texts[i]), ' ');
            lines[i] +=
                (column->unit == Unit::Text ? texts[i] + padding : padding + texts[i]) + "  ";
        }
    }
    std::string text;
    for (const std::string& line : lines) text.append(trimmedRight(line)).append("\n");
    if (rows < table.rowCount)
        text += fmt::format("… and {} more; --json and --csv list all\n",
                            formatCount(static_cast<std::int64_t>(table.rowCount - rows)));
    return text;
}

std::string tableAsCsv(const Table& table) {
    const std::vector<const Column*> columns = columnsWith(table, &Column::key);
    std::string csv;
    for (const Column* column : columns)
        csv += column->key + (column == columns.back() ? "\r\n" : ",");
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        for (const Column* column : columns)
            csv += csvField(column->cell(row)) + (column == columns.back() ? "\r\n" : ",");
    }
    return csv;
}

std::string tableAsJson(const Table& table) {
    const std::vector<const Column*> columns = columnsWith(table, &Column::key);
    std::string json = "[";
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        json += row == 0 ? "\n    {" : ",\n    {";
        for (const Column* column : columns) {
            const Cell cell = column->cell(row);
            const auto* text = std::get_if<std::string>(&cell);
            json += fmt::format("{}\"{}\": ", column == columns.front() ? "" : ", ", column->key);
            if (text == nullptr)
                json += plainValue(cell, "null");
            else
                json += column->unit == Unit::Json ? *text : jsonString(*text);
        }
        json += '}';
    }
    return json + (table.rowCount > 0 ? "\n  ]" : "]");
}

std::vector<std::size_t> arrangeRows(const Table& table, std::string_view filter,
                                     const Column* column, bool descending) {
    const std::string wanted = lowercase(trimmed(filter));
    const std::vector<const Column*> visible = columnsWith(table, &Column::title);
    std::vector<std::pair<Cell, std::size_t>> keyed;
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        const auto shows = [&](const Column* each) {
            return contains(lowercase(each->text(row)), wanted);
        };
        if (wanted.empty() || std::ranges::any_of(visible, shows))
            keyed.emplace_back(column != nullptr ? column->cell(row) : Cell(), row);
    }
    if (column != nullptr) {
        std::ranges::stable_sort(keyed, [descending](const auto& a, const auto& b) {
            if (a.first.index() == 0 || b.first.index() == 0)
                return a.first.index() > b.first.index();
            const Cell& first = descending ? b.first : a.first;
            const Cell& second = descending ? a.first : b.first;
            const auto* left = std::get_if<std::string>(&first);
            const auto* right = std::get_if<std::string>(&second);
            return left != nullptr && right != nullptr ? naturalLess(*left, *right)
                                                       : first < second;
        });
    }
    std::vector<std::size_t> rows(keyed.size());
    std::ranges::transform(keyed, rows.begin(), [](const auto& each) { return each.second; });
    return rows;
}

Table selectRows(Table table, std::vector<std::size_t> rows) {
    const auto shared = std::make_shared<const std::vector<std::size_t>>(std::move(rows));
    table.rowCount = shared->size();
    for (Column& column : table.columns) {
        column.cell = [shared, inner = std::move(column.cell)](std::size_t row) {
            return inner((*shared)[row]);
        };
        if (column.isAtLeast)
            column.isAtLeast = [shared, inner = std::move(column.isAtLeast)](std::size_t row) {
                return inner((*shared)[row]);
            };
    }
    return table;
}

}  // namespace ranklane
