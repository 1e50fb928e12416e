#pragma once

#include <atomic>
#include <memory>
#include <stdexcept>

namespace ranklane {

/// A file could not be read. The message gives the cause; the loader adds the file's name.
class ReadError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The file is no trace at all. Inside a folder or an archive that is no error.
class NotATrace : public ReadError {
public:
    using ReadError::ReadError;
};

/// A file could not be written. The message names the file and the cause.
class WriteError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

/// Copies share one flag, so any thread can stop work that runs on another.
class CancelToken {
public:
    void cancel() const { flag_->store(true); }
    bool cancelled() const { return flag_->load(std::memory_order_relaxed); }
    void check() const {
        if (cancelled()) throw Cancelled();
    }

private:
    std::shared_ptr<std::atomic<bool>> flag_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace ranklane
