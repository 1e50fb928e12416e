#pragma once

#include <filesystem>
#include <functional>

#include "core/io/output_file.h"

namespace ranklane {

/// Inputs are made once for each run of the program, and removed at its end.
class Inputs {
public:
    using Path = std::filesystem::path;

    ~Inputs() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    static Path get(const std::string& name, const std::function<void(const Path&)>& make) {
        static const Inputs inputs;
        makeFolder(inputs.folder_);
        if (!std::filesystem::exists(inputs.folder_ / name)) make(inputs.folder_ / name);
        return inputs.folder_ / name;
    }

private:
    Path folder_ = std::filesystem::temp_directory_path() / "ranklane-bench";
};

}  // namespace ranklane
