#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ranklane {

struct FoundFile {
    std::filesystem::path path;
    std::uint64_t size = 0;
    /// Which of the given paths led here.
    std::size_t root = 0;
    /// Whether it is that path itself, rather than something inside it.
    bool named = false;
    /// Why it cannot be read. Empty if it can be tried.
    std::string problem;
};

/// The files that `paths` name or hold, at any depth. Links are followed, and a file or folder
/// that is reached twice is listed once. Hidden folders inside a folder are not entered.
std::vector<FoundFile> findFiles(const std::vector<std::filesystem::path>& paths);

}  // namespace ranklane
