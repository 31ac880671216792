#include "table/byte_source.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "table/scan.hpp"

namespace pathmine {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

std::string system_message() {
    return std::generic_category().message(errno);
}

class FileBytes final : public ByteSource {
public:
    FileBytes(const std::filesystem::path& path, std::uint64_t begin, std::uint64_t end)
        : name_(path.string()), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), left_(end - begin) {
        if (descriptor_ < 0) throw InputError("cannot open {}: {}. Check the path.", name_, system_message());
        if (begin > 0) ::lseek(descriptor_, static_cast<off_t>(begin), SEEK_SET);
    }
    ~FileBytes() override { ::close(descriptor_); }

    std::size_t read(std::span<char> out) override {
        while (true) {
            const ssize_t count = ::read(descriptor_, out.data(), std::min<std::uint64_t>(out.size(), left_));
            if (count >= 0) {
                left_ -= static_cast<std::uint64_t>(count);
                return static_cast<std::size_t>(count);
            }
            if (errno != EINTR) throw InputError("cannot read {}: {}. Check the path.", name_, system_message());
        }
    }

private:
    std::string name_;
    int descriptor_;
    std::uint64_t left_;
};

class PrefixedBytes final : public ByteSource {
public:
    PrefixedBytes(std::string head, Bytes rest) : head_(std::move(head)), rest_(std::move(rest)) {}

    std::size_t read(std::span<char> out) override {
        if (used_ == head_.size()) return rest_ ? rest_->read(out) : 0;
        const std::size_t count = head_.copy(out.data(), out.size(), used_);
        used_ += count;
        return count;
    }

private:
    std::string head_;
    Bytes rest_;
    std::size_t used_ = 0;
};

/// Feeds a decompressor, and refuses input that stops inside a frame.
class Unpacker : public ByteSource {
public:
    explicit Unpacker(Bytes packed) : packed_(std::move(packed)) {}

    std::size_t read(std::span<char> out) final {
        while (true) {
            if (input_.empty()) input_ = std::span(buffer_).first(packed_->read(buffer_));
            if (input_.empty() && whole_) return 0;
            const Step step = unpack(input_, out);
            whole_ = step.frame_ended;
            if (step.written > 0) {
                input_ = input_.subspan(step.used);
                return step.written;
            }
            if (input_.empty() && !whole_) throw StreamError("the compressed file is truncated. Copy it again.");
            input_ = input_.subspan(step.used);
        }
    }

protected:
    struct Step {
        std::size_t used;
        std::size_t written;
        bool frame_ended;
    };
    virtual Step unpack(std::span<char> in, std::span<char> out) = 0;

    [[noreturn]] static void fail(const char* cause) {
        throw StreamError(fmt::format("the compressed file is damaged ({}). Copy it again.", cause));
    }

private:
    Bytes packed_;
    std::string buffer_ = std::string(chunk_bytes, '\0');
    std::span<char> input_;
    bool whole_ = false;
};

class GzipBytes final : public Unpacker {
public:
    explicit GzipBytes(Bytes packed) : Unpacker(std::move(packed)) {
        constexpr int gzip_wrapper = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
    }
    ~GzipBytes() override { inflateEnd(&stream_); }

private:
    Step unpack(std::span<char> in, std::span<char> out) override {
        stream_.next_in = reinterpret_cast<Bytef*>(in.data());
        stream_.avail_in = static_cast<uInt>(in.size());
        stream_.next_out = reinterpret_cast<Bytef*>(out.data());
        stream_.avail_out = static_cast<uInt>(out.size());
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) fail(zError(status));
        const Step step{in.size() - stream_.avail_in, out.size() - stream_.avail_out, status == Z_STREAM_END};
        if (step.frame_ended) inflateReset(&stream_);  // Another member may follow.
        return step;
    }

    z_stream stream_{};
};

class ZstdBytes final : public Unpacker {
public:
    explicit ZstdBytes(Bytes packed) : Unpacker(std::move(packed)) {
        if (!context_) throw std::bad_alloc();
    }

private:
    Step unpack(std::span<char> in, std::span<char> out) override {
        ZSTD_inBuffer from{in.data(), in.size(), 0};
        ZSTD_outBuffer to{out.data(), out.size(), 0};
        const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
        if (ZSTD_isError(status) != 0) fail(ZSTD_getErrorName(status));
        return {from.pos, to.pos, status == 0};
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class DecodedBytes final : public ByteSource {
public:
    DecodedBytes(Bytes text, const std::string& encoding)
        : text_(std::move(text)),
          encoding_(encoding),
          utf8_(is_utf8(encoding)),
          converter_(iconv_open("UTF-8", encoding.c_str())) {
        if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
            throw InputError("--encoding {} is not known. `iconv --list` prints the names.", encoding);
        }
    }
    ~DecodedBytes() override { iconv_close(converter_); }

    std::size_t read(std::span<char> out) override {
        if (utf8_ && pending_.empty()) {
            const std::size_t count = text_->read(out);
            if (is_ascii({out.data(), count})) return count;
            pending_.assign(out.data(), count);
        }
        while (true) {
            if (const std::size_t count = convert(out); count > 0) return count;
            const std::string more = read_bytes(*text_, chunk_bytes);
            if (more.empty() && pending_.empty()) return 0;
            if (more.empty()) fail();
            pending_ += more;
        }
    }

private:
    std::size_t convert(std::span<char> out) {
        char* from = pending_.data();
        char* to = out.data();
        std::size_t unread = pending_.size();
        std::size_t room = out.size();
        const bool stopped = iconv(converter_, &from, &unread, &to, &room) == static_cast<std::size_t>(-1);
        if (stopped && errno == EILSEQ && room == out.size()) fail();
        pending_.erase(0, pending_.size() - unread);
        return out.size() - room;
    }

    [[noreturn]] void fail() const {
        throw StreamError(
            fmt::format("the text is not valid {}. Name the file's encoding with --encoding, such as WINDOWS-1252, "
                        "SHIFT_JIS or UTF-16.",
                        encoding_));
    }

    Bytes text_;
    std::string encoding_;
    bool utf8_;
    iconv_t converter_;
    std::string pending_;
};

}  // namespace

Bytes open_bytes(const std::filesystem::path& path, std::uint64_t begin, std::uint64_t end) {
    return std::make_unique<FileBytes>(path, begin, end);
}

std::string read_bytes(ByteSource& source, std::size_t count) {
    std::string bytes(count, '\0');
    std::size_t size = 0;
    while (size < count) {
        const std::size_t more = source.read(std::span(bytes).subspan(size));
        if (more == 0) break;
        size += more;
    }
    bytes.resize(size);
    return bytes;
}

Bytes prepend(std::string head, Bytes rest) {
    return std::make_unique<PrefixedBytes>(std::move(head), std::move(rest));
}

Bytes gunzip(Bytes packed) {
    return std::make_unique<GzipBytes>(std::move(packed));
}

Bytes unzstd(Bytes packed) {
    return std::make_unique<ZstdBytes>(std::move(packed));
}

bool is_utf8(const std::string& encoding) {
    const std::string name = lower_case(encoding);
    return name == "utf-8" || name == "utf8";
}

Bytes decode(Bytes text, const std::string& encoding) {
    return std::make_unique<DecodedBytes>(std::move(text), encoding);
}

}  // namespace pathmine
