#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <array>

#include "core/base/errors.h"
#include "core/io/sources.h"
#include "core/text/strings.h"

namespace ranklane {
namespace {

void throwIfFailed(UErrorCode status) {
    if (U_FAILURE(status) != 0)
        throw ReadError(fmt::format("its text cannot be converted: {}", u_errorName(status)));
}

class ConvertedText final : public ByteSource {
public:
    ConvertedText(std::unique_ptr<ByteSource> text, const std::string& encoding)
        : text_(std::move(text)), family_(encoding.substr(0, 6)) {
        UErrorCode status = U_ZERO_ERROR;
        from_.adoptInstead(ucnv_open(encoding.c_str(), &status));
        to_.adoptInstead(ucnv_open("UTF-8", &status));
        ucnv_setToUCallBack(from_.getAlias(), replace, &replaced_, nullptr, nullptr, &status);
        throwIfFailed(status);
    }

    std::size_t read(std::span<char> into) override {
        char* out = into.data();
        while (!done_ && out == into.data() && !into.empty()) {
            if (next_ == end_ && !exhausted_) {
                next_ = buffer_.data();
                end_ = next_ + text_->read(buffer_);
                exhausted_ = next_ == end_;
            }
            UErrorCode status = U_ZERO_ERROR;
            ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, into.data() + into.size(),
                           &next_, end_, pivot_.data(), &pivotFrom_, &pivotTo_,
                           pivot_.data() + pivot_.size(), 0, static_cast<UBool>(exhausted_),
                           &status);
            if (status == U_BUFFER_OVERFLOW_ERROR) break;
            throwIfFailed(status);
            done_ = exhausted_;
        }
        return static_cast<std::size_t>(out - into.data());
    }

    void report(ImportNotes& notes) const override {
        text_->report(notes);
        notes.add(lowercase(family_),
                  fmt::format("The file is {} text, and was converted.", family_));
        notes.add("bad-" + lowercase(family_),
                  fmt::format("Bytes that are no {} character were replaced by U+FFFD.", family_),
                  {}, replaced_);
    }

private:
    static void replace(const void* count, UConverterToUnicodeArgs* arguments, const char* units,
                        std::int32_t length, UConverterCallbackReason reason, UErrorCode* status) {
        if (reason <= UCNV_IRREGULAR) ++*static_cast<std::int64_t*>(const_cast<void*>(count));
        UCNV_TO_U_CALLBACK_SUBSTITUTE(nullptr, arguments, units, length, reason, status);
    }

    std::unique_ptr<ByteSource> text_;
    std::string family_;
    std::int64_t replaced_ = 0;
    icu::LocalUConverterPointer from_;
    icu::LocalUConverterPointer to_;
    std::string buffer_ = std::string(std::size_t{64} << 10, '\0');
    const char* next_ = buffer_.data();
    const char* end_ = next_;
    std::array<UChar, 4096> pivot_{};
    UChar* pivotFrom_ = pivot_.data();
    UChar* pivotTo_ = pivot_.data();
    bool exhausted_ = false;
    bool done_ = false;
};

}  // namespace

std::optional<std::string> wideEncodingOf(std::string_view head) {
    constexpr int kLeastConfidence = 50;
    UErrorCode status = U_ZERO_ERROR;
    thread_local const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), head.data(), static_cast<std::int32_t>(head.size()),
                   &status);
    const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
    if (match == nullptr || ucsdet_getConfidence(match, &status) < kLeastConfidence)
        return std::nullopt;
    const std::string name = ucsdet_getName(match, &status);
    return name.starts_with("UTF-16") || name.starts_with("UTF-32") ? std::optional(name)
                                                                    : std::nullopt;
}

std::unique_ptr<ByteSource> openText(std::unique_ptr<ByteSource> text,
                                     const std::string& encoding) {
    return std::make_unique<ConvertedText>(std::move(text), encoding);
}

}  // namespace ranklane
